/* A digit is a function from a key to a part that keeps the keys' order. A scale is the usual one: it cuts a
 * span into any number of equal parts, so each pass can make them just the size that suits the next. */
#pragma once

#include "../common.h"

/* The least and the greatest key that there may be. */
struct span {
    uint64_t low, high;
};

#define ALL_KEYS ((struct span){0, UINT64_MAX})

/* Vectors multiply 32-bit numbers, so only the leading bits of a key's distance from the least take part. */
enum { LEADING_BITS = 26, FACTOR_BITS = 31 };

struct scale {
    struct span span;
    uint32_t shift, factor;
};

INLINE struct scale scale_for(struct span span, size_t parts) {
    uint64_t width = span.high - span.low;
    uint32_t shift = width >> LEADING_BITS ? 64 - LEADING_BITS - __builtin_clzll(width) : 0;
    uint64_t values = (width >> shift) + 1;
    return (struct scale){span, shift, (uint32_t)((min(parts, values) << FACTOR_BITS) / values)};
}

INLINE size_t scale_digit(struct scale scale, uint64_t key) {
    return ((key - scale.span.low) >> scale.shift) * scale.factor >> FACTOR_BITS;
}

/* The least key whose digit is at least `digit`, which some key of the span must reach. */
INLINE uint64_t scale_first(struct scale scale, size_t digit) {
    return scale.span.low + (divide_up(digit << FACTOR_BITS, scale.factor) << scale.shift);
}

/* The keys that have this digit, which must occur. */
INLINE struct span scale_span(struct scale scale, size_t digit) {
    bool last = digit == scale_digit(scale, scale.span.high);
    return (struct span){scale_first(scale, digit), last ? scale.span.high : scale_first(scale, digit + 1) - 1};
}
