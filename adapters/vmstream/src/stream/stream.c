/* The entry points, and what a fault in a stream means. */
#include "stream.h"

#include <signal.h>

#include "../pages.h"

enum { USUAL_BLOCK_COUNT = 8, FEWEST_BLOCKS = 4, MAPPINGS_BESIDE_BLOCKS = 16 };
#define LARGEST ((size_t)1 << 56)

static const struct model *const MODELS[] = {
    [VMS_SINGLE_BUFFER] = &single_buffer_model,
    [VMS_PRODUCER_CONSUMER] = &producer_consumer_model,
    [VMS_COMMIT] = &commit_model,
};

static const char PAST_THE_END[] = "an access past the end of a stream";

static const char *objection(const vms_stream *stream, const struct view *view, size_t block, enum access access) {
    bool writable = view == stream->writer;
    if (block < counter_get(&view->low)) return "an access to a recycled block: streams only move forwards";
    if (block < counter_get(&view->high) || (access == ACCESS_WRITE && !writable))
        return "a write to the read-only view of a stream";
    if (block * stream->block_size >= counter_get(&stream->length)) return PAST_THE_END;
    if (writable && counter_get(&stream->finished)) return PAST_THE_END;
    if (writable && view == stream->reader && access == ACCESS_READ) return "a read of a block that was not written";
    return NULL;
}

static const char *explain(const vms_stream *stream, int error) {
    if (error != ENODATA) return "the kernel refused to map a block: memory or mappings have run out";
    if (stream->ends != FROM_FILE) return PAST_THE_END;
    fault_report("a stream's file could not be read, or has shrunk");
    raise(SIGBUS);
    return "SIGBUS was ignored";
}

static const char *resolve(struct region *region, char *address, enum access access) {
    vms_stream *stream = (vms_stream *)region;
    struct view *view = &stream->views[stream->model->views == 2 && address >= stream->views[1].start];
    size_t block = (size_t)(address - view->start) / stream->block_size;
    const char *cause = objection(stream, view, block, access);
    if (cause) return cause;
    counter_add(&stream->faults, 1);
    while (view->high <= block) {
        /* A block may be lost halfway through a failure, so the view goes no further after one. */
        if (!view->error) view->error = stream->model->advance(stream, view);
        if (view->error) return explain(stream, view->error);
    }
    return NULL;
}

static int plan(vms_stream *stream, const vms_stream_settings *given) {
    vms_stream_settings settings = given ? *given : (vms_stream_settings){0};
    size_t size = settings.block_size ? settings.block_size : HUGE_PAGE;
    size_t count = settings.block_count ? settings.block_count : USUAL_BLOCK_COUNT;
    if ((size_t)settings.model >= sizeof MODELS / sizeof *MODELS || size % page_size() || count < FEWEST_BLOCKS)
        return EINVAL;
    if (size > LARGEST || stream->length > LARGEST) return ENOMEM;
    stream->model = MODELS[settings.model];
    stream->block_size = size;
    stream->block_count = clamp(divide_up(stream->length, size), 1, count);
    return 0;
}

static int reserve(vms_stream *stream) {
    /* Each block can be a mapping in a view and leave one behind in each view. */
    size_t mappings = (stream->model->views + 1) * stream->block_count + MAPPINGS_BESIDE_BLOCKS;
    if (!mappings_claim(mappings)) return ENOMEM;
    stream->mappings = mappings;
    /* A block more than is needed, so that running off the end is a fault of ours. */
    size_t span = round_up(round_up(stream->length, stream->block_size) + stream->block_size, HUGE_PAGE);
    size_t size = stream->model->views * span;
    char *start = pages_reserve(size);
    if (!start) return ENOMEM;
    stream->region = (struct region){.start = start, .size = size, .resolve = resolve};
    for (unsigned index = 0; index < stream->model->views; index++) stream->views[index].start = start + index * span;
    stream->writer = stream->ends == FROM_FILE ? NULL : &stream->views[0];
    stream->reader = stream->ends == TO_FILE ? NULL : &stream->views[stream->model->views - 1];
    return 0;
}

static vms_stream *open_stream(enum ends ends, int fd, size_t length, const vms_stream_settings *settings) {
    vms_stream *stream = malloc(sizeof *stream);
    if (!stream) return NULL;
    *stream = (vms_stream){.ends = ends, .fd = fd, .length = length};
    int error = plan(stream, settings);
    if (!error) error = reserve(stream);
    if (!error) error = stream->model->open(stream);
    if (!error) error = fault_watch(&stream->region);
    if (!error) return stream;
    vms_stream_close(stream);
    return fail_with(error);
}

vms_stream *vms_stream_open(size_t length, const vms_stream_settings *settings) {
    return open_stream(MEMORY, -1, length, settings);
}

vms_stream *vms_stream_from_file(int fd, const vms_stream_settings *settings) {
    size_t size;
    int error = file_check(fd, FROM_FILE, &size);
    return error ? fail_with(error) : open_stream(FROM_FILE, fd, size, settings);
}

vms_stream *vms_stream_to_file(int fd, size_t length, const vms_stream_settings *settings) {
    size_t size;
    int error = file_check(fd, TO_FILE, &size);
    return error ? fail_with(error) : open_stream(TO_FILE, fd, length, settings);
}

void *vms_stream_writer(vms_stream *stream) { return stream->writer ? stream->writer->start : NULL; }

const void *vms_stream_reader(vms_stream *stream) { return stream->reader ? stream->reader->start : NULL; }

int vms_stream_finish(vms_stream *stream, size_t length) {
    if (!stream->writer || stream->finished) return EINVAL;
    if (length > min(stream->length, stream->writer->high * stream->block_size)) return EINVAL;
    counter_set(&stream->length, length);
    counter_set(&stream->finished, true);
    int error = stream->model->finish(stream);
    return error || stream->ends != TO_FILE ? error : file_finish(stream);
}

size_t vms_stream_available(vms_stream *stream, size_t offset) {
    size_t block = offset / stream->block_size;
    if (!stream->reader || offset >= counter_get(&stream->length)) return 0;
    if (stream->ends == MEMORY && !stream->model->await(stream, block)) return 0;
    size_t end = min(counter_get(&stream->length), (block + 1) * stream->block_size);
    if (offset >= end) return 0;
    (void)*(volatile const char *)(stream->reader->start + offset);
    return end - offset;
}

vms_stream_stats vms_stream_statistics(const vms_stream *stream) {
    const struct view *front = stream->writer ? stream->writer : stream->reader;
    const struct view *back = stream->reader ? stream->reader : stream->writer;
    return (vms_stream_stats){
        .faults = counter_get(&stream->faults),
        .mapping_ns = counter_get(&stream->mapping_ns),
        .committed = counter_get(&stream->committed),
        .reserved = stream->region.size,
        .held_from = counter_get(&back->low) * stream->block_size,
        .held_to = counter_get(&front->high) * stream->block_size,
    };
}

void vms_stream_close(vms_stream *stream) {
    if (!stream) return;
    fault_forget(&stream->region);
    if (stream->model && stream->model->close) stream->model->close(stream);
    pool_close(&stream->pool);
    pages_release(stream->region.start, stream->region.size);
    mappings_return(stream->mappings);
    free(stream);
}
