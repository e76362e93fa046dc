/* The streaming bucket sort. First the threads drain the input into the buckets. Then they sort one bucket
 * each at a time, back into the input's addresses. */
#include "buckets.h"
#include "item.h"

struct distribution {
    struct buckets *buckets;
    struct first_digit digit;
    uint64_t next_block, next_bucket, oversized_count;
    struct piece oversized[VMS_MAX_BUCKETS];
};

/* One thread's view: where its next item goes in each bucket. NULL or a chunk's edge means no room. */
struct scatter {
    struct distribution *shared;
    item *next[VMS_MAX_BUCKETS];
};

INLINE size_t bucket_of(const struct first_digit *digit, struct span sampled, struct scale scale,
                        uint64_t key, bool skewed) {
    if (unlikely(key - sampled.low > sampled.high - sampled.low)) {
        key = clamp(key, sampled.low, sampled.high);
        __asm__ volatile(""); /* keeps this a branch, which is cheaper than clamping every key */
    }
    return skewed ? digit->bucket_of_cell[cell_of(key - sampled.low)] : scale_digit(scale, key);
}

INLINE bool scatter_items(struct scatter *scatter, const item *items, size_t count, bool skewed) {
    struct buckets *buckets = scatter->shared->buckets;
    const struct first_digit *digit = &scatter->shared->digit;
    const struct span sampled = digit->sampled;
    const struct scale scale = digit->scale;
    const uintptr_t within_chunk = buckets->chunk_size - 1;
    FOR_EACH(i, items, count, {
        item next = items[i];
        size_t bucket = bucket_of(digit, sampled, scale, KEY(next), skewed);
        item *place = scatter->next[bucket];
        if (unlikely(!((uintptr_t)place & within_chunk)) && !(place = buckets_claim(buckets, bucket)))
            return false;
        scatter->next[bucket] = place + 1;
        append(place, next);
    });
    return true;
}

/* Where the data enters its nth block, or its end. */
static char *block_start(const struct buckets *buckets, size_t block) {
    size_t lead = (size_t)(buckets->data - buckets->buffer->start);
    size_t offset = block ? block * buckets->block_size - lead % buckets->block_size : 0;
    return buckets->data + min(offset, buckets->size);
}

static void drain_input(struct worker *worker, void *argument) {
    struct scatter scatter = {.shared = argument};
    struct buckets *buckets = scatter.shared->buckets;
    for (;;) {
        size_t block = counter_add(&scatter.shared->next_block, 1);
        char *from = block_start(buckets, block), *end = block_start(buckets, block + 1);
        if (from == end) break;
        size_t count = (size_t)(end - from) / sizeof(item);
        bool sent = scatter.shared->digit.skewed ? scatter_items(&scatter, (item *)from, count, true)
                                                 : scatter_items(&scatter, (item *)from, count, false);
        if (!sent) return;
        buckets_consumed(buckets, from, end);
    }
    for (size_t bucket = 0; bucket < buckets->count; bucket++)
        buckets_leave(buckets, bucket, worker->index, scatter.next[bucket]);
}

/* A bucket too large for the scratch is copied to its place a block at a time, to be sorted there. */
static bool put_aside(struct distribution *shared, struct bucket *bucket, struct piece piece) {
    struct buckets *buckets = shared->buckets;
    size_t done = 0;
    for (; done < bucket->size; done += buckets->block_size) {
        size_t size = min(buckets->block_size, bucket->size - done);
        if (!buckets_map_output(buckets, bucket->output + done, size)) return false;
        memcpy(bucket->output + done, bucket->start + done, size);
        bucket_release(buckets, bucket, done, done + size);
    }
    bucket_release(buckets, bucket, done, bucket->mapped);
    piece.items = (item *)bucket->output;
    shared->oversized[counter_add(&shared->oversized_count, 1)] = piece;
    return true;
}

static bool sort_bucket(struct worker *worker, struct buckets *buckets, struct bucket *bucket,
                        struct piece piece) {
    uint32_t ends[MOST_PARTS];
    struct parts parts = split_piece(worker, piece, ends);
    /* The output gets the very blocks that were just read, while they are still cached. */
    bucket_release(buckets, bucket, 0, bucket->mapped);
    if (!buckets_map_output(buckets, bucket->output, bucket->size)) return false;
    sort_parts(worker, parts, (item *)bucket->output);
    counter_add(&worker->job->progress->sorted, bucket->size);
    return true;
}

static void drain_buckets(struct worker *worker, void *argument) {
    struct distribution *shared = argument;
    struct buckets *buckets = shared->buckets;
    for (size_t index; (index = counter_add(&shared->next_bucket, 1)) < buckets->count;) {
        struct bucket *bucket = &buckets->each[index];
        if (!bucket->size) continue;
        bucket_close_gaps(buckets, bucket);
        struct piece piece = {(item *)bucket->start, bucket->size / sizeof(item),
                              bucket_span(&shared->digit, index)};
        bool fits = bucket->size <= worker->job->scratch_size;
        if (!(fits ? sort_bucket(worker, buckets, bucket, piece) : put_aside(shared, bucket, piece))) return;
    }
}

int stream_sort(struct job *job, item *items, size_t count, size_t sample_count) {
    if ((uintptr_t)items % sizeof(item)) return ENOTSUP; /* pairs would straddle the blocks */
    struct distribution *shared = calloc(1, sizeof *shared);
    struct buckets *buckets = shared ? buckets_open(job, (char *)items, count * sizeof(item)) : NULL;
    if (!buckets) {
        free(shared);
        return ENOTSUP;
    }
    shared->buckets = buckets;
    choose_first_digit(&shared->digit, job->sample, sample_count, buckets->count);
    job_run(job, drain_input, shared);
    if (!buckets->failed) {
        buckets_settle(buckets);
        job_run(job, drain_buckets, shared);
    }
    int error = buckets_close(buckets);
    if (!error) halve_pieces(job, shared->oversized, shared->oversized_count);
    free(shared);
    return error;
}
