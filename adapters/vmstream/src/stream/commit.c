/* Virtual data streaming: a fault decommits the oldest block and commits a new one. The kernel is the pool. */
#include <sys/mman.h>

#include "../pages.h"
#include "stream.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

static int prefer_huge_pages(vms_stream *stream) {
    if (stream->block_size % HUGE_PAGE == 0) madvise(stream->region.start, stream->region.size, MADV_HUGEPAGE);
    return 0;
}

static int slide(vms_stream *stream, char *oldest, char *fresh) {
    if (!oldest) counter_add(&stream->committed, stream->block_size);
    int error = oldest ? view_seal_behind(stream, stream->views) : 0;
    if (!error) error = pages_protect(fresh, stream->block_size, PROT_READ | PROT_WRITE);
    if (!error) madvise(fresh, stream->block_size, MADV_POPULATE_WRITE); /* before 5.14, each comes when touched */
    return error;
}

const struct model commit_model = {
    .views = 1,
    .open = prefer_huge_pages,
    .advance = window_advance,
    .slide = slide,
    .finish = window_finish,
    .await = window_await,
};
