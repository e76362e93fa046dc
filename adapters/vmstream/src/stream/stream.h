/* What the three models share. All but a model's `open`, `finish` and `close` runs in the fault handler. */
#pragma once

#include <pthread.h>

#include "../pool.h"
#include "fault.h"
#include "vmstream_streams.h"

/* Blocks `low` up to `high` are mapped. Those below were recycled. */
struct view {
    char *start;
    uint64_t low, high;
    int error;
};

enum ends { MEMORY, FROM_FILE, TO_FILE };

struct model {
    unsigned views;
    int (*open)(vms_stream *stream);
    /* Maps block `view->high`, and recycles to make room. ENODATA if the stream ends before that block. */
    int (*advance)(vms_stream *stream, struct view *view);
    /* For window_advance: maps a block at `fresh`, after taking the one at `oldest` unless that is NULL. */
    int (*slide)(vms_stream *stream, char *oldest, char *fresh);
    /* Hands on the blocks that the writer still has. */
    int (*finish)(vms_stream *stream);
    /* Whether the writer has written a block. Waits for it, if the model's sides wait. */
    bool (*await)(vms_stream *stream, size_t block);
    void (*close)(vms_stream *stream);
};

extern const struct model single_buffer_model, producer_consumer_model, commit_model;

/* How the two sides of VMS_PRODUCER_CONSUMER tell each other of blocks. */
struct exchange {
    uint64_t written, freed; /* blocks that the reader, and the writer, has been offered so far */
    uint64_t ended;          /* no more will be written, or the stream is closing */
    uint32_t changes;        /* the futex */
    uint32_t sleepers;
    pthread_t file_thread;
    bool has_thread;
};

struct vms_stream {
    struct region region; /* first, so that a region is its stream */
    const struct model *model;
    size_t block_size, block_count, mappings;
    uint64_t length, finished;
    struct view views[2], *writer, *reader;
    struct pool pool; /* the empty blocks */
    struct exchange exchange;
    enum ends ends;
    int fd;
    uint64_t file_error;
    uint64_t faults, mapping_ns, committed;
};

INLINE char *block_at(const vms_stream *stream, const struct view *view, size_t block) {
    return view->start + block * stream->block_size;
}

/* view.c */
uint64_t mapping_begins(void);
/* Adds the time since `began` to the statistics, and returns `error`. */
int mapping_ends(vms_stream *stream, uint64_t began, int error);
/* Makes all before block `view->low` one inaccessible mapping with no pages and no page tables. */
int view_seal_behind(const vms_stream *stream, const struct view *view);
/* Commits the whole pool. */
int stream_fill_pool(vms_stream *stream);

/* window.c: the models with one view. */
int window_advance(vms_stream *stream, struct view *view);
int window_finish(vms_stream *stream);
bool window_await(vms_stream *stream, size_t block);

/* file.c. The first failure stays in `file_error`, and nothing is read or written after it. */
int file_check(int fd, enum ends ends, size_t *size);
bool file_read_block(vms_stream *stream, size_t block, char *to);
void file_write_block(vms_stream *stream, size_t block, const char *from);
int file_finish(vms_stream *stream);
