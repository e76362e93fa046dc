#include <math.h>

#include "../src/kernels/ranks.h"
#include "bench.h"

enum { FEW = 16 };

static uint64_t mix(uint64_t x) {
    x = (x + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* A random key from the index'th of `count` equal stretches. */
static uint64_t rising(size_t index, size_t count) {
    uint64_t stretch = UINT64_MAX / count;
    return index * stretch + mix(index) % stretch;
}

/* From 0 up to 1. */
static double fraction(uint64_t index) { return (mix(index) >> 11) * 0x1p-53; }

/* Box and Muller's transform. */
static double normal(size_t index) { return sqrt(-2 * log(1 - fraction(index))) * cos(2 * M_PI * fraction(~index)); }

static uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* A rank from 1 to `count`. Rank k has the chance log(1 + 1/k) / log(count + 1), which falls as 1/k. */
static uint64_t zipf(size_t index, double log_count) { return (uint64_t)exp(fraction(index) * log_count); }

void bench_generate(uint64_t *keys, size_t count, enum distribution distribution) {
    double log_count = log((double)count + 1);
    for (size_t i = 0; i < count; i++) {
        switch (distribution) {
        case UNIFORM:
        case INT64: keys[i] = mix(i); break;
        case SORTED: keys[i] = rising(i, count); break;
        case REVERSED: keys[i] = rising(count - 1 - i, count); break;
        case ALL_EQUAL: keys[i] = mix(0); break;
        case FEW_VALUED: keys[i] = mix(mix(i) % FEW); break;
        case ZIPF: keys[i] = zipf(i, log_count); break;
        case SHARED_PREFIX: keys[i] = mix(0) << 32 | mix(i) >> 32; break;
        case FLOAT64: keys[i] = bits_of(fraction(i)); break;
        case FLOAT64_NORMAL: keys[i] = bits_of(normal(i)); break;
        }
    }
}

uint64_t bench_fingerprint(const uint64_t *keys, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += mix(keys[i]);
    return sum;
}

/* By C's own comparisons, and not by the ranks that the sort relies on. */
bool bench_is_sorted(const void *keys, size_t count, vms_key_type type) {
#define FALLS(kind) (((const kind *)keys)[i] < ((const kind *)keys)[i - 1])
    for (size_t i = 1; i < count; i++)
        if (type == VMS_FLOAT64 ? FALLS(double) : type == VMS_INT64 ? FALLS(int64_t) : FALLS(uint64_t)) return false;
    return true;
}

bool bench_is_order(const uint64_t *keys, size_t count, vms_key_type type, const uint64_t *order, bool stable) {
    uint64_t unmatched = 0;
    for (size_t i = 0; i < count; i++) {
        if (order[i] >= count) return false;
        unmatched += mix(order[i]) - mix(i);
        uint64_t key = rank_of(type, keys[order[i]]), last = i ? rank_of(type, keys[order[i - 1]]) : 0;
        if (key < last || (stable && i && key == last && order[i] < order[i - 1])) return false;
    }
    return !unmatched;
}

void bench_to_ranks(uint64_t *keys, size_t count, vms_key_type type) {
    for (size_t i = 0; type != VMS_UINT64 && i < count; i++) keys[i] = rank_of(type, keys[i]);
}

void bench_to_keys(uint64_t *ranks, size_t count, vms_key_type type) {
    for (size_t i = 0; type != VMS_UINT64 && i < count; i++) ranks[i] = key_of(type, ranks[i]);
}
