#include "buckets.h"

#include <sched.h>

#include "../pages.h"

#define CHUNK_SIZE (16 * KIB)
#define LOCK_TRIES 1000

size_t buckets_spare_blocks(size_t count, unsigned threads, size_t block_size) {
    /* A part-filled block in each bucket; for each thread, a block at each end and its part-filled chunks. */
    return count + 2 * threads + divide_up(count * (threads - 1) * min(CHUNK_SIZE, block_size), block_size);
}

static void discard(struct buckets *buckets) {
    pool_close(&buckets->pool);
    pages_release(buckets->range, buckets->count * buckets->stride);
    mappings_return(buckets->mappings);
    free(buckets->chunks);
    free(buckets->drained);
    free(buckets);
}

/* Those empty mappings hold no pages, but count against RLIMIT_DATA and under strict overcommit. */
static bool may_promise(size_t size) {
    char *probe = pages_allocate(size);
    pages_release(probe, size);
    return probe;
}

static bool acquire(struct buckets *buckets) {
    size_t threads = buckets->job->threads, blocks = buckets->buffer->size / buckets->block_size;
    size_t spare = buckets_spare_blocks(buckets->count, buckets->job->threads, buckets->block_size);
    /* Each block moves twice, and leaves an empty mapping behind in its bucket. */
    size_t mappings = 2 * (buckets->size / buckets->block_size + 2 * spare);
    if (!pages_can_move() || !may_promise(buckets->size + spare * buckets->block_size)) return false;
    if (!mappings_claim(mappings)) return false;
    buckets->mappings = mappings;
    buckets->stride =
        round_up(buckets->size + threads * buckets->chunk_size, max(buckets->block_size, HUGE_PAGE));
    /* Buckets fill in step, so at a round distance their pages would compete for a few sets of the TLB. */
    if (buckets->block_size < HUGE_PAGE) buckets->stride += 3 * buckets->chunk_size;
    return (buckets->range = pages_reserve(buckets->count * buckets->stride)) &&
           (buckets->chunks = calloc(buckets->count * threads, sizeof *buckets->chunks)) &&
           (buckets->drained = calloc(blocks, sizeof *buckets->drained)) &&
           pool_open(&buckets->pool, buckets->block_size, 0, 2 * (blocks + spare)) == 0;
}

struct buckets *buckets_open(struct job *job, char *data, size_t size) {
    const struct buffer *buffer = buffer_holding(data, size);
    size_t count = job_bucket_count(job, size);
    struct buckets *buckets = buffer && count ? calloc(1, sizeof *buckets) : NULL;
    if (!buckets) return NULL;
    buckets->job = job;
    buckets->buffer = buffer;
    buckets->data = data;
    buckets->size = size;
    buckets->count = count;
    buckets->block_size = buffer->block_size;
    buckets->chunk_size = min(CHUNK_SIZE, buffer->block_size);
    if (!acquire(buckets)) {
        discard(buckets);
        return NULL;
    }
    pthread_mutex_init(&buckets->mapping, NULL);
    pages_keep_small(buffer->start, buffer->size);
    for (size_t index = 0; index < count; index++) {
        buckets->each[index].start = buckets->range + index * buckets->stride;
        buckets->each[index].chunks = buckets->chunks + index * job->threads;
    }
    counter_add(&job->progress->reserved, count * buckets->stride);
    counter_set(&job->progress->first_bucket, (uintptr_t)buckets->range);
    counter_set(&job->progress->bucket_stride, buckets->stride);
    counter_set(&job->progress->bucket_count, count);
    return buckets;
}

int buckets_close(struct buckets *buckets) {
    vms_progress *progress = buckets->job->progress;
    bool failed = buckets->failed;
    counter_add(&progress->committed, -buckets->fresh);
    counter_add(&progress->reserved, -(buckets->count * buckets->stride));
    counter_set(&progress->bucket_count, 0);
    pthread_mutex_destroy(&buckets->mapping);
    discard(buckets);
    return failed ? EIO : 0;
}

/* In a virtual machine, waking a thread takes longer than the move that it waits for. */
static void lock_mapping(struct buckets *buckets) {
    for (unsigned tries = 0; tries < LOCK_TRIES; tries++) {
        if (pthread_mutex_trylock(&buckets->mapping) == 0) return;
        sched_yield();
    }
    pthread_mutex_lock(&buckets->mapping);
}

static void note_committed(struct buckets *buckets, uint64_t change) {
    buckets->fresh += change;
    counter_add(&buckets->job->progress->committed, change);
}

/* Call with the mapping lock. */
static bool map_block(struct buckets *buckets, char *at) {
    if (counter_get(&buckets->failed)) return false;
    size_t size = buckets->block_size;
    char *block = pool_newest(&buckets->pool);
    int error = block ? pages_move(block, at, size) : pages_commit(at, size);
    if (!block) note_committed(buckets, size);
    counter_add(&buckets->job->progress->blocks_mapped, 1);
    if (error) counter_set(&buckets->failed, 1);
    return !error;
}

static uint64_t *shown_size(struct buckets *buckets, struct bucket *bucket) {
    return &buckets->job->progress->buckets[bucket - buckets->each];
}

void *buckets_claim(struct buckets *buckets, size_t index) {
    struct bucket *bucket = &buckets->each[index];
    size_t start = counter_add(&bucket->size, buckets->chunk_size), end = start + buckets->chunk_size;
    if (end <= __atomic_load_n(&bucket->mapped, __ATOMIC_ACQUIRE)) return bucket->start + start;
    lock_mapping(buckets);
    size_t mapped = bucket->mapped;
    while (mapped < end && map_block(buckets, bucket->start + mapped)) mapped += buckets->block_size;
    __atomic_store_n(&bucket->mapped, mapped, __ATOMIC_RELEASE);
    counter_set(shown_size(buckets, bucket), mapped);
    pthread_mutex_unlock(&buckets->mapping);
    return end <= mapped ? bucket->start + start : NULL;
}

void buckets_leave(struct buckets *buckets, size_t index, unsigned thread, void *next) {
    char *end = (char *)round_up((uintptr_t)next, buckets->chunk_size);
    buckets->each[index].chunks[thread] = (struct chunk){next, end};
}

static size_t block_index(const struct buckets *buckets, const char *at) {
    return (size_t)(at - buckets->buffer->start) / buckets->block_size;
}

void buckets_consumed(struct buckets *buckets, char *from, char *to) {
    counter_add(&buckets->job->progress->consumed, (size_t)(to - from));
    /* A block at either end may also hold bytes that are not being sorted. It stays. */
    if ((size_t)(to - from) < buckets->block_size) return;
    buckets->drained[block_index(buckets, from)] = true;
    pool_give(&buckets->pool, from);
}

static int last_first(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const struct chunk *)a)->end,
              second = (uintptr_t)((const struct chunk *)b)->end;
    return (first < second) - (first > second);
}

/* Each thread's last chunk is part empty. */
static void close_gaps(const struct buckets *buckets, struct bucket *bucket) {
    struct chunk *gaps = bucket->chunks, *last = gaps + buckets->job->threads;
    qsort(gaps, buckets->job->threads, sizeof *gaps, last_first);
    char *end = gaps->end; /* the last chunk claimed is some thread's current one */
    for (struct chunk *gap = gaps; gap < last && gap->end; gap++) {
        size_t size = (size_t)(gap->end - gap->next), moved = min(size, (size_t)(end - gap->end));
        memcpy(gap->next, end - moved, moved);
        end -= size;
    }
}

/* Call with the mapping lock, or with one thread. */
static void drop_idle_blocks(struct buckets *buckets) {
    for (char *block; (block = pool_newest(&buckets->pool));) {
        if (pages_seal(block, buckets->block_size)) counter_set(&buckets->failed, 1);
        note_committed(buckets, -buckets->block_size);
    }
}

static size_t empty_tail(const struct bucket *bucket) {
    return bucket->mapped - round_up(bucket->size, page_size());
}

void buckets_settle(struct buckets *buckets) {
    drop_idle_blocks(buckets);
    char *output = buckets->data;
    for (struct bucket *bucket = buckets->each; bucket < buckets->each + buckets->count; bucket++) {
        for (unsigned thread = 0; thread < buckets->job->threads; thread++)
            bucket->size -= (uintptr_t)bucket->chunks[thread].end - (uintptr_t)bucket->chunks[thread].next;
        if (bucket->size) close_gaps(buckets, bucket);
        pages_empty(bucket->start + bucket->mapped - empty_tail(bucket), empty_tail(bucket));
        note_committed(buckets, -empty_tail(bucket));
        bucket->output = output;
        output += bucket->size;
    }
}

/* Gives up the bucket's blocks from offset `from` to `to`, and maps `size` bytes at `output`. That gets the very
 * blocks that were just read, while they are still cached. */
static bool trade_blocks(struct buckets *buckets, struct bucket *bucket, size_t from, size_t to, char *output,
                         size_t size) {
    lock_mapping(buckets);
    if (from < to && to == bucket->mapped) note_committed(buckets, empty_tail(bucket));
    counter_add(shown_size(buckets, bucket), from - to);
    for (; from < to; to -= buckets->block_size)
        pool_give(&buckets->pool, bucket->start + to - buckets->block_size);
    for (char *at = output; at < output + size;) {
        size_t index = block_index(buckets, at);
        at = buckets->buffer->start + index * buckets->block_size;
        if (buckets->drained[index]) buckets->drained[index] = !map_block(buckets, at);
        at += buckets->block_size;
    }
    drop_idle_blocks(buckets);
    pthread_mutex_unlock(&buckets->mapping);
    return !counter_get(&buckets->failed);
}

bool bucket_to_output(struct buckets *buckets, struct bucket *bucket) {
    return trade_blocks(buckets, bucket, 0, bucket->mapped, bucket->output, bucket->size);
}

bool bucket_copy_to_output(struct buckets *buckets, struct bucket *bucket) {
    size_t given = 0;
    for (size_t done = 0; done < bucket->size; given = done, done += buckets->block_size) {
        size_t size = min(buckets->block_size, bucket->size - done);
        if (!trade_blocks(buckets, bucket, given, done, bucket->output + done, size)) return false;
        memcpy(bucket->output + done, bucket->start + done, size);
    }
    return trade_blocks(buckets, bucket, given, bucket->mapped, bucket->output, 0);
}
