#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "vmstream.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define INLINE static inline __attribute__((always_inline))
#define unlikely(condition) __builtin_expect(!!(condition), 0)

INLINE uint64_t min(uint64_t a, uint64_t b) { return a < b ? a : b; }
INLINE uint64_t max(uint64_t a, uint64_t b) { return a > b ? a : b; }
INLINE uint64_t clamp(uint64_t x, uint64_t low, uint64_t high) { return min(max(x, low), high); }
INLINE size_t divide_up(size_t x, size_t unit) { return x / unit + (x % unit != 0); }
INLINE size_t round_up(size_t x, size_t unit) { return divide_up(x, unit) * unit; }

/* Counters that other threads read. They order nothing. */
INLINE uint64_t counter_add(uint64_t *counter, uint64_t amount) {
    return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}
INLINE uint64_t counter_get(const uint64_t *counter) { return __atomic_load_n(counter, __ATOMIC_RELAXED); }
INLINE void counter_set(uint64_t *counter, uint64_t value) {
    __atomic_store_n(counter, value, __ATOMIC_RELAXED);
}

INLINE void *fail_with(int error) {
    errno = error;
    return NULL;
}
