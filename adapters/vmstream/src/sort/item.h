/* The files that include this are compiled twice: for keys, and with -DPAIRS for pairs.
 *
 * A sort goes: sort.c (checks and choices) -> distribute.c (into streams) or halve.c (in place) ->
 * split.c (a piece, in cache) -> leaf.c (a few thousand items, by the kernel).
 *
 * A piece holds ranks. Keys become ranks as the first pass reads them, and keys again as each leaf is done,
 * so that they are in the cache both times.
 */
#pragma once

#include "job.h"

#ifdef PAIRS
typedef vms_pair item;
#define KEY(x) ((x).key)
#define TYPED(name) name##_pairs
#else
typedef uint64_t item;
#define KEY(x) (x)
#define TYPED(name) name##_keys
#endif

enum { ITEMS_PER_LINE = LINE / sizeof(item) };

#define sort_part TYPED(sort_part)
#define sort_leaf TYPED(sort_leaf)
#define split_piece TYPED(split_piece)
#define sort_parts TYPED(sort_parts)
#define sort_piece TYPED(sort_piece)
#define halve_pieces TYPED(halve_pieces)
#define stream_sort TYPED(stream_sort)

struct piece {
    item *items;
    size_t count;
    struct span span;
};

/* A piece cut up by one digit. Part d ends at ends[d]. It starts at d * slot, or without slots where part
 * d - 1 ends. */
struct parts {
    item *items;
    struct scale scale;
    size_t count, slot;
    uint32_t *ends;
};

/* Each sorts a piece into `to`, which is the piece itself or `spare`, and may overwrite both. */
void sort_part(struct worker *worker, struct piece piece, item *spare, item *to);
/* For at most LARGEST_LEAF items. False if the keys do not suit the kernel, and then nothing has changed. */
bool sort_leaf(struct worker *worker, struct piece piece, item *spare, item *to);

/* The two halves of sorting a piece that fits the scratch. Between them, the piece's memory is free. What
 * comes out is keys. */
struct parts split_piece(struct worker *worker, struct piece piece, uint32_t ends[MOST_PARTS]);
void sort_parts(struct worker *worker, struct parts parts, item *to);
/* Both, in place. */
void sort_piece(struct worker *worker, struct piece piece);

/* Sorts up to VMS_MAX_BUCKETS pieces of any size in place, on all threads. */
void halve_pieces(struct job *job, const struct piece *pieces, size_t count);

/* ENOTSUP if the items cannot be streamed, and then nothing has changed. */
int stream_sort(struct job *job, item *items, size_t count, size_t sample_count);

INLINE void items_to_ranks(const struct job *job, item *items, size_t count) {
    if (job->type == VMS_UINT64) return;
#ifdef PAIRS
    for (size_t i = 0; i < count; i++) items[i].key = rank_of(job->type, items[i].key);
#else
    job->kernel->to_ranks(items, count, job->type);
#endif
}

INLINE void items_to_keys(const struct job *job, item *items, size_t count) {
    if (job->type == VMS_UINT64) return;
#ifdef PAIRS
    for (size_t i = 0; i < count; i++) items[i].key = key_of(job->type, items[i].key);
#else
    job->kernel->to_keys(items, count, job->type);
#endif
}

/* For at most BATCH items. Keys outside the scale's span count as its ends. */
INLINE void find_digits(const struct kernel *kernel, const item *items, size_t count, const struct scale *scale,
                        uint64_t *digits) {
    bool packed = sizeof(item) == sizeof(uint64_t);
    if (packed && count == BATCH && kernel->find_digits((const uint64_t *)items, scale, digits)) return;
    const struct scale own = *scale;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = KEY(items[i]);
        if (unlikely(key - own.span.low > own.span.high - own.span.low)) key = clamp(key, own.span.low, own.span.high);
        digits[i] = scale_digit(own, key);
    }
}

/* Runs `statement` for each `next` item, the `i`th of its `batch`, with its `digit`. Finding the digits apart,
 * in vectors, takes a third of the instructions out of the loop. */
#define FOR_EACH_DIGIT(kernel, items, count, scale, statement)                            \
    for (const item *batch = (items), *end = batch + (count); batch < end; batch += BATCH) { \
        _Alignas(LINE) uint64_t digits[BATCH];                                            \
        const size_t size = min(BATCH, (size_t)(end - batch));                            \
        find_digits(kernel, batch, size, scale, digits);                                  \
        FOR_EACH(i, batch, size, {                                                        \
            const size_t digit = digits[i];                                               \
            const item next = batch[i];                                                   \
            statement;                                                                    \
        });                                                                               \
    }

/* Writes an item of one of many interleaved runs, which are more than the hardware can follow. */
INLINE void append(item *place, item next) {
    *place = next;
    __builtin_prefetch((char *)place + LINE, 1);
}

INLINE void insert(item *sorted, size_t count, item next) {
    for (; count > 0 && KEY(sorted[count - 1]) > KEY(next); count--) sorted[count] = sorted[count - 1];
    sorted[count] = next;
}

INLINE void insertion_sort(const item *from, size_t count, item *to) {
    for (size_t i = 0; i < count; i++) insert(to, i, from[i]);
}
