/* Virtual data streaming: a fault decommits the oldest block and commits a new one. The kernel is the pool. */
#include "../pages.h"
#include "stream.h"

static int slide(vms_stream *stream, char *oldest, char *fresh) {
    if (!oldest) counter_add(&stream->committed, stream->block_size);
    int error = oldest ? view_seal_behind(stream, stream->views) : 0;
    return error ? error : pages_commit(fresh, stream->block_size);
}

static int advance(vms_stream *stream, struct view *view) {
    (void)view;
    return window_advance(stream, slide);
}

const struct model commit_model = {.views = 1, .advance = advance, .finish = window_finish, .await = window_await};
