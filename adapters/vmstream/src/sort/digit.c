#include "digit.h"

static size_t cell_of(const struct first_digit *digit, uint64_t key) {
    return digit->cut == BY_REGION ? cell_by_region(digit, scale_digit(digit->scale, key))
                                   : cell_by_magnitude(digit->scale.span, key);
}

/* For a key of the sampled span. */
static size_t sampled_bucket(const struct first_digit *digit, uint64_t key) {
    return digit->cut == EVENLY ? scale_digit(digit->scale, key) : digit->bucket_of_cell[cell_of(digit, key)];
}

/* The most keys of the sample that one bucket would get. */
static size_t fullest(const struct first_digit *digit, const uint64_t *sample, size_t count) {
    uint32_t sizes[VMS_MAX_BUCKETS] = {0};
    size_t most = 0;
    for (size_t i = 0; i < count; i++) most = max(most, ++sizes[sampled_bucket(digit, sample[i])]);
    return most;
}

static void divide_regions(struct first_digit *digit, const uint64_t *sample, size_t count) {
    for (size_t region = 0, first = 0, end = 0; region < REGIONS; region++) {
        size_t start = end;
        while (end < count && scale_digit(digit->scale, sample[end]) >> STEP_BITS == region) end++;
        size_t cells = 1 + (end - start) * REGIONS / count;
        digit->regions[region] = (struct region_cells){(uint16_t)first, (uint16_t)cells};
        first += cells;
    }
}

static void deal_cells(struct first_digit *digit, const uint64_t *sample, size_t count) {
    size_t before = 0;
    for (size_t cell = 0; cell < CELLS; cell++) {
        digit->bucket_of_cell[cell] = (uint16_t)min(before * digit->buckets / count, digit->buckets - 1);
        while (before < count && cell_of(digit, sample[before]) == cell) before++;
    }
}

static size_t try_cut(struct first_digit *digit, enum cut cut, const uint64_t *sample, size_t count) {
    digit->cut = cut;
    struct span sampled = {sample[0], sample[count - 1]};
    digit->scale = scale_for(sampled, cut == BY_REGION ? REGIONS << STEP_BITS : digit->buckets);
    if (cut == BY_REGION) divide_regions(digit, sample, count);
    if (cut != EVENLY) deal_cells(digit, sample, count);
    return fullest(digit, sample, count);
}

/* The least key of the sampled span that goes to this bucket or a later one. Some key must. */
static uint64_t first_key(const struct first_digit *digit, size_t bucket) {
    struct span rest = digit->scale.span;
    while (rest.low < rest.high) {
        uint64_t middle = rest.low + (rest.high - rest.low) / 2;
        if (sampled_bucket(digit, middle) < bucket)
            rest.low = middle + 1;
        else
            rest.high = middle;
    }
    return rest.low;
}

/* Knowing a bucket's span saves a pass over it. The outer buckets also get the keys beyond the sample, and a
 * span that is mostly empty would make the next digit useless. */
static void find_spans(struct first_digit *digit, const uint64_t *sample, size_t count) {
    for (size_t bucket = 0; bucket < digit->buckets; bucket++) digit->spans[bucket] = ALL_KEYS;
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t bucket = sampled_bucket(digit, sample[start]);
        while (end < count && sampled_bucket(digit, sample[end]) == bucket) end++;
        if (start == 0 || end == count) continue;
        struct span span = {first_key(digit, bucket), first_key(digit, bucket + 1) - 1};
        if (sample[end - 1] - sample[start] >= (span.high - span.low) / 4 * 3) digit->spans[bucket] = span;
    }
}

void choose_first_digit(struct first_digit *digit, const uint64_t *sample, size_t count, size_t buckets) {
    digit->buckets = buckets;
    /* Half as much again as its share is within the luck of the sample. */
    if (try_cut(digit, EVENLY, sample, count) > 3 * count / (2 * buckets) + 4) {
        size_t by_magnitude = try_cut(digit, BY_MAGNITUDE, sample, count);
        if (try_cut(digit, BY_REGION, sample, count) > by_magnitude) try_cut(digit, BY_MAGNITUDE, sample, count);
    }
    find_spans(digit, sample, count);
}
