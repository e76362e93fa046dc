#include <time.h>

#include "../pages.h"
#include "stream.h"

uint64_t mapping_begins(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

int mapping_ends(vms_stream *stream, uint64_t began, int error) {
    counter_add(&stream->mapping_ns, mapping_begins() - began);
    return error;
}

int view_seal_behind(const vms_stream *stream, const struct view *view) {
    /* The kernel frees a page table only when one call covers all of it. Sealing just the last block would
     * leave 128 MiB of them behind a stream of 64 GiB. */
    return pages_seal(view->start, view->low * stream->block_size);
}

int stream_fill_pool(vms_stream *stream) {
    size_t count = stream->block_count;
    counter_set(&stream->committed, count * stream->block_size);
    return pool_open(&stream->pool, stream->block_size, count, count);
}
