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

INLINE bool scatter_batch(struct scatter *scatter, const item *items, size_t count, enum cut cut) {
    struct buckets *buckets = scatter->shared->buckets;
    const struct first_digit *digit = &scatter->shared->digit;
    const struct span sampled = digit->scale.span;
    const uintptr_t within_chunk = buckets->chunk_size - 1;
    _Alignas(LINE) uint64_t digits[BATCH];
    if (cut != BY_MAGNITUDE) find_digits(buckets->job->kernel, items, count, &digit->scale, digits);
    FOR_EACH(i, items, count, {
        size_t bucket = cut == EVENLY      ? digits[i]
                        : cut == BY_REGION ? digit->bucket_of_cell[cell_by_region(digit, digits[i])]
                                           : digit->bucket_of_cell[cell_by_magnitude(sampled, KEY(items[i]))];
        item *place = scatter->next[bucket];
        if (unlikely(!((uintptr_t)place & within_chunk)) && !(place = buckets_claim(buckets, bucket)))
            return false;
        scatter->next[bucket] = place + 1;
        append(place, items[i]);
    });
    return true;
}

static bool scatter_block(struct scatter *scatter, item *items, size_t count) {
    const enum cut cut = scatter->shared->digit.cut;
    for (size_t done = 0; done < count; done += BATCH) {
        size_t size = min(BATCH, count - done);
        items_to_ranks(scatter->shared->buckets->job, items + done, size);
        bool sent = cut == EVENLY      ? scatter_batch(scatter, items + done, size, EVENLY)
                    : cut == BY_REGION ? scatter_batch(scatter, items + done, size, BY_REGION)
                                       : scatter_batch(scatter, items + done, size, BY_MAGNITUDE);
        if (!sent) return false;
    }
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
        if (!scatter_block(&scatter, (item *)from, (size_t)(end - from) / sizeof(item))) return;
        buckets_consumed(buckets, from, end);
    }
    for (size_t bucket = 0; bucket < buckets->count; bucket++)
        buckets_leave(buckets, bucket, worker->index, scatter.next[bucket]);
}

/* A bucket too large for the scratch is sorted later, in its place. */
static bool put_aside(struct distribution *shared, struct bucket *bucket, struct piece piece) {
    piece.items = (item *)bucket->output;
    shared->oversized[counter_add(&shared->oversized_count, 1)] = piece;
    return bucket_copy_to_output(shared->buckets, bucket);
}

static bool sort_bucket(struct worker *worker, struct buckets *buckets, struct bucket *bucket,
                        struct piece piece) {
    uint32_t ends[MOST_PARTS];
    struct parts parts = split_piece(worker, piece, ends);
    if (!bucket_to_output(buckets, bucket)) return false;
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
        struct piece piece = {(item *)bucket->start, bucket->size / sizeof(item), shared->digit.spans[index]};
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
    for (size_t i = 0; i < sample_count; i++) job->sample[i] = rank_of(job->type, job->sample[i]);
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
