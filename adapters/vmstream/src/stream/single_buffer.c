/* The single buffer: a fault queues the least recently mapped block, and maps the head of the queue. */
#include <sys/mman.h>

#include "../pages.h"
#include "stream.h"

static int slide(vms_stream *stream, char *oldest, char *fresh) {
    size_t size = stream->block_size;
    int error = 0;
    if (oldest) {
        /* A move leaves zeros behind until they are sealed, which a late reader's thread must not see. */
        if ((error = pages_protect(oldest, size, PROT_NONE))) return error;
        pool_give(&stream->pool, oldest);
    }
    error = pages_move(pool_oldest(&stream->pool), fresh, size);
    if (error || !oldest) return error;
    error = pages_protect(fresh, size, PROT_READ | PROT_WRITE);
    return error ? error : view_seal_behind(stream, stream->views);
}

const struct model single_buffer_model = {
    .views = 1,
    .open = stream_fill_pool,
    .advance = window_advance,
    .slide = slide,
    .finish = window_finish,
    .await = window_await,
};
