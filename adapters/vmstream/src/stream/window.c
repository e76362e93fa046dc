/* One view, in which the latest block_count blocks are mapped. */
#include <sys/mman.h>

#include "../pages.h"
#include "stream.h"

int window_advance(vms_stream *stream, struct view *view) {
    char *oldest = NULL, *fresh = block_at(stream, view, view->high);
    if (view->high - view->low == stream->block_count) {
        oldest = block_at(stream, view, view->low);
        if (stream->ends == TO_FILE) file_write_block(stream, view->low, oldest);
        counter_add(&view->low, 1);
    }
    uint64_t began = mapping_begins();
    int error = mapping_ends(stream, began, stream->model->slide(stream, oldest, fresh));
    if (!error && stream->ends == FROM_FILE) {
        bool whole = file_read_block(stream, view->high, fresh);
        began = mapping_begins();
        error = mapping_ends(stream, began, pages_protect(fresh, stream->block_size, whole ? PROT_READ : PROT_NONE));
        if (!whole) error = ENODATA;
    }
    if (!error) counter_add(&view->high, 1);
    return error;
}

int window_finish(vms_stream *stream) {
    const struct view *view = stream->views;
    for (size_t block = view->low; stream->ends == TO_FILE && block < view->high; block++)
        file_write_block(stream, block, block_at(stream, view, block));
    return 0;
}

bool window_await(vms_stream *stream, size_t block) { return block < counter_get(&stream->views->high); }
