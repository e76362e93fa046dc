/* Digits: functions from a key to a bucket that keep the keys' order. */
#pragma once

#include "../common.h"

/* The least and the greatest key that there may be. */
struct span {
    uint64_t low, high;
};

#define ALL_KEYS ((struct span){0, UINT64_MAX})

/* Cuts a span into equal parts. A multiplication costs about what a shift does, and allows any number of
 * parts, so each pass can make them just the size that suits the next. */
struct scale {
    uint64_t base, factor;
};

INLINE struct scale scale_for(struct span span, size_t parts) {
    uint64_t width = span.high - span.low;
    if (width < parts) return (struct scale){span.low - 1, UINT64_MAX}; /* one value to a part */
    unsigned __int128 whole = ((unsigned __int128)parts << 64) - 1;
    return (struct scale){span.low, (uint64_t)(whole / ((unsigned __int128)width + 1))};
}

INLINE size_t scale_digit(struct scale scale, uint64_t key) {
    return (size_t)((unsigned __int128)(key - scale.base) * scale.factor >> 64);
}

/* The least key whose digit is at least `digit`, which some key of the span must reach. */
INLINE uint64_t scale_first(struct scale scale, struct span span, size_t digit) {
    if (digit == 0) return span.low;
    return scale.base + (uint64_t)((((unsigned __int128)digit << 64) - 1) / scale.factor) + 1;
}

/* The keys that have this digit, which must occur. */
INLINE struct span scale_span(struct scale scale, struct span span, size_t digit) {
    bool last = digit == scale_digit(scale, span.high);
    return (struct span){scale_first(scale, span, digit),
                         last ? span.high : scale_first(scale, span, digit + 1) - 1};
}

/* The first digit is chosen from a sample. Keys that are spread evenly get a scale. Skewed keys are cut
 * into cells, and a table deals the cells out evenly. */
enum cut {
    EVENLY,
    BY_MAGNITUDE, /* cells widen with the distance from the least key, which suits counts and sizes */
    BY_REGION,    /* equal regions, each with as many cells as its keys deserve, which suits doubles */
};

enum { CELL_BITS = 8, CELLS = 64 << CELL_BITS, REGIONS = 4096 };

struct first_digit {
    size_t buckets;
    enum cut cut;
    struct span sampled; /* keys outside it count as its ends */
    struct scale scale;  /* to a bucket, or to a region */
    struct region_cells {
        uint16_t first, count;
    } regions[REGIONS];
    uint16_t bucket_of_cell[CELLS];
    struct span spans[VMS_MAX_BUCKETS]; /* of each bucket, or ALL_KEYS if only a look at its keys can tell */
};

void choose_first_digit(struct first_digit *digit, const uint64_t *sorted_sample, size_t count,
                        size_t buckets);

/* The exponent and the leading bits of the distance, as a double. Halving it keeps the conversion signed,
 * which is one instruction. */
INLINE size_t magnitude_of(uint64_t distance) {
    double halved = (double)(int64_t)(distance >> 1 | 1);
    uint64_t bits;
    memcpy(&bits, &halved, sizeof bits);
    return (bits >> (52 - CELL_BITS)) - (1023 << CELL_BITS);
}

/* For a key of the sampled span. The digit's fields come apart from it, so that a loop keeps them in registers. */
INLINE size_t cell_of(const struct first_digit *digit, enum cut cut, struct span sampled, struct scale scale,
                      uint64_t key) {
    if (cut == BY_MAGNITUDE) return magnitude_of(key - sampled.low);
    unsigned __int128 place = (unsigned __int128)(key - scale.base) * scale.factor;
    const struct region_cells *cells = &digit->regions[(size_t)(place >> 64)];
    return cells->first + (((uint64_t)place >> 32) * cells->count >> 32);
}

INLINE size_t bucket_of(const struct first_digit *digit, enum cut cut, struct span sampled, struct scale scale,
                        uint64_t key) {
    if (unlikely(key - sampled.low > sampled.high - sampled.low)) {
        key = clamp(key, sampled.low, sampled.high);
        __asm__ volatile(""); /* keeps this a branch, which is cheaper than clamping every key */
    }
    return cut == EVENLY ? scale_digit(scale, key) : digit->bucket_of_cell[cell_of(digit, cut, sampled, scale, key)];
}
