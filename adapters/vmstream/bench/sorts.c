/* The sort's peers that are not NumPy. */
#include <stdlib.h>

#include "bench.h"

enum { DIGIT_BITS = 8, SMALL = 32 };

static void insert(const uint64_t *from, uint64_t *to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t key = from[i];
        size_t place = i;
        for (; place && to[place - 1] > key; place--) to[place] = to[place - 1];
        to[place] = key;
    }
}

/* Counts, then distributes by the highest bits that differ. `result` is `keys` or `spare`. */
static void bucket_sort(uint64_t *keys, uint64_t *spare, uint64_t *result, size_t count) {
    uint64_t differing = 0;
    for (size_t i = 1; count > SMALL && i < count; i++) differing |= keys[i] ^ keys[0];
    if (!differing) {
        insert(keys, result, count);
        return;
    }
    int width = 64 - __builtin_clzll(differing), shift = width > DIGIT_BITS ? width - DIGIT_BITS : 0;
    size_t next[1 << DIGIT_BITS] = {0}, start = 0;
    for (size_t i = 0; i < count; i++) next[(uint8_t)(keys[i] >> shift)]++;
    for (size_t digit = 0; digit < 1 << DIGIT_BITS; digit++) {
        size_t size = next[digit];
        next[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) spare[next[(uint8_t)(keys[i] >> shift)]++] = keys[i];
    if (count <= 4 << DIGIT_BITS) { /* the buckets are mostly tiny, so one pass of insertion beats a call each */
        size_t largest = next[0];
        for (size_t digit = 1; digit < 1 << DIGIT_BITS; digit++)
            if (next[digit] - next[digit - 1] > largest) largest = next[digit] - next[digit - 1];
        if (largest <= SMALL) {
            insert(spare, result, count);
            return;
        }
    }
    start = 0;
    for (size_t digit = 0; digit < 1 << DIGIT_BITS; start = next[digit++])
        bucket_sort(spare + start, keys + start, result + start, next[digit] - start);
}

void bench_classic_sort(uint64_t *keys, uint64_t *spare, size_t count) { bucket_sort(keys, spare, keys, count); }

static int compare(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

void bench_qsort(uint64_t *keys, size_t count) { qsort(keys, count, sizeof *keys, compare); }
