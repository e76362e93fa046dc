/* The first digit is chosen from a sample. Keys that are spread evenly get a scale. Skewed keys are cut into
 * cells, and a table deals the cells out evenly. */
#pragma once

#include "../kernels/scale.h"

enum cut {
    EVENLY,
    BY_MAGNITUDE, /* cells widen with the distance from the least key, which suits counts and sizes */
    BY_REGION,    /* equal regions, each with as many cells as its keys deserve, which suits doubles */
};

enum { CELL_BITS = 8, CELLS = 64 << CELL_BITS, REGIONS = 4096, STEP_BITS = 10 };

struct first_digit {
    size_t buckets;
    enum cut cut;
    /* Of the sample's span, and keys outside it count as its ends. To a bucket, or to a step of a region. */
    struct scale scale;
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
INLINE size_t cell_by_magnitude(struct span sampled, uint64_t key) {
    if (unlikely(key - sampled.low > sampled.high - sampled.low)) {
        key = clamp(key, sampled.low, sampled.high);
        __asm__ volatile(""); /* keeps this a branch, which is cheaper than clamping every key */
    }
    double halved = (double)(int64_t)((key - sampled.low) >> 1 | 1);
    uint64_t bits;
    memcpy(&bits, &halved, sizeof bits);
    return (bits >> (52 - CELL_BITS)) - (1023 << CELL_BITS);
}

INLINE size_t cell_by_region(const struct first_digit *digit, size_t step) {
    const struct region_cells *cells = &digit->regions[step >> STEP_BITS];
    return cells->first + (step % (1 << STEP_BITS) * cells->count >> STEP_BITS);
}
