/* One call of the sort: its plan, its threads and their private memory. */
#pragma once

#include <pthread.h>

#include "../kernels/kernel.h"
#include "digit.h"
#include "each.h"

enum {
    LEAF_SIZE = 16 << 10, /* bytes that the last pass aims to sort at once */
    MOST_PARTS = 2048,
    SAMPLE_SIZE = 16384,
};

/* A key that found its column of the grid full. */
struct spill {
    uint64_t key;
    uint32_t column, row;
};

struct job;

struct worker {
    struct grid grid;
    struct spill spills[LARGEST_LEAF];
    uint64_t stand_ins[LARGEST_LEAF]; /* for the pairs in a leaf */
    struct job *job;
    unsigned index;
    char *scratch;
    size_t scratch_used;
    /* What the last piece and the last leaf were like, since the next are likely to be the same. */
    bool uneven, spilling;
    pthread_t thread;
};

struct job {
    const struct kernel *kernel;
    vms_key_type type;
    unsigned threads;
    size_t bucket_size;
    size_t scratch_size; /* each worker's, and so the largest piece */
    vms_progress *progress;
    struct worker *workers;
    uint64_t sample[SAMPLE_SIZE];
    vms_progress unwatched;
    void (*work)(struct worker *, void *);
    void *work_argument;
};

int job_open(struct job **job, size_t size, const vms_sort_settings *settings);
void job_close(struct job *job);

/* For a zeroed worker. It can then sort parts, but has no scratch for a piece. */
INLINE void prepare_worker(struct worker *worker, struct job *job) {
    worker->job = job;
    /* A masked load from a page that was never touched takes hundreds of cycles, every time. */
    memset(&worker->grid, 0, sizeof worker->grid);
    worker->grid.coming = (const char *)worker;
}

/* How many buckets `size` bytes are distributed into, or 0 if they are too few to be worth it. */
size_t job_bucket_count(const struct job *job, size_t size);

/* Runs `work` on every worker and waits. A thread may fail to start, so workers must claim their work. */
void job_run(struct job *job, void (*work)(struct worker *, void *), void *argument);

/* Sorts keys that fit the first worker's scratch, whatever the job's items are. */
void sort_in_scratch(struct job *job, uint64_t *keys, size_t count);

/* Notes for the progress report that the first `size` bytes of scratch are now committed. */
void note_scratch(struct worker *worker, size_t size);

/* A well-mixed function of `x`. The sort keeps no random state, so a run can be repeated. */
INLINE uint64_t scramble(uint64_t x) {
    x = (x + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
    return x ^ x >> 32;
}
