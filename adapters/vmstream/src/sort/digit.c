#include "digit.h"

/* Whether no bucket would get much more than its share, beyond the luck of the sample. */
static bool is_even(const struct first_digit *digit, const uint64_t *sample, size_t count) {
    size_t too_many = 2 * count / digit->buckets + 4;
    for (size_t i = too_many; i < count; i++)
        if (scale_digit(digit->scale, sample[i]) == scale_digit(digit->scale, sample[i - too_many]))
            return false;
    return true;
}

static void deal_cells(struct first_digit *digit, const uint64_t *sample, size_t count) {
    size_t before = 0;
    for (size_t cell = 0; cell < CELLS; cell++) {
        digit->bucket_of_cell[cell] = (uint16_t)min(before * digit->buckets / count, digit->buckets - 1);
        while (before < count && cell_of(sample[before] - digit->sampled.low) == cell) before++;
    }
}

void choose_first_digit(struct first_digit *digit, const uint64_t *sample, size_t count, size_t buckets) {
    digit->buckets = buckets;
    digit->sampled = (struct span){sample[0], sample[count - 1]};
    digit->scale = scale_for(digit->sampled, buckets);
    digit->skewed = !is_even(digit, sample, count);
    if (digit->skewed) deal_cells(digit, sample, count);
}

struct span bucket_span(const struct first_digit *digit, size_t bucket) {
    bool inner = bucket > 0 && bucket < scale_digit(digit->scale, digit->sampled.high);
    return inner && !digit->skewed ? scale_span(digit->scale, digit->sampled, bucket) : ALL_KEYS;
}
