/* The last pass. One digit drops each key into a column of the grid, with no counting beforehand, and the
 * kernel sorts the columns. The few keys that find their column full are inserted afterwards. */
#include "item.h"

bool sort_in_grid(struct worker *worker, const uint64_t *keys, size_t count, struct span span, uint64_t *to);

#ifndef PAIRS

enum { MOST_SPILLS = 256 };

struct spill {
    uint64_t key;
    uint32_t column, row;
};

static void insert_spill(const struct grid *grid, struct spill spill, uint64_t *sorted) {
    uint64_t *column = sorted + grid->starts[spill.column];
    size_t row = spill.row;
    for (; row > 0 && column[row - 1] > spill.key; row--) column[row] = column[row - 1];
    column[row] = spill.key;
}

bool sort_in_grid(struct worker *worker, const uint64_t *keys, size_t count, struct span span, uint64_t *to) {
    if (span.high - span.low >= GRID_WIDTH - 1) return false;
    const struct kernel *kernel = worker->job->kernel;
    struct grid *grid = &worker->grid;
    size_t columns = round_up(divide_up(count, kernel->keys_per_column), COLUMN_GROUP), rows = kernel->rows;
    struct scale scale = scale_for(span, columns);
    struct spill spills[MOST_SPILLS];
    size_t spilled = 0;
    memset(grid->heights, 0, columns * sizeof *grid->heights);
    FOR_EACH(i, keys, count, {
        if (i % ITEMS_PER_LINE == 0) __builtin_prefetch(to + i, 1);
        uint64_t key = keys[i];
        size_t column = scale_digit(scale, key);
        size_t row = grid->heights[column]++;
        if (!unlikely(row >= rows))
            grid->cells[row][column] = key;
        else if (row < TALLEST_COLUMN && spilled < MOST_SPILLS)
            spills[spilled++] = ((struct spill){key, (uint32_t)column, (uint32_t)row});
        else
            return false;
    });
    kernel->sort_columns(grid, columns, scale.base, to, count);
    for (size_t i = 0; i < spilled; i++) insert_spill(grid, spills[i], to);
    return true;
}

/* Keys of few values would overflow their columns, but they need only be counted. */
static void sort_by_tally(struct piece piece, uint64_t *to) {
    size_t values = piece.span.high - piece.span.low + 1;
    uint32_t tallies[values];
    memset(tallies, 0, sizeof tallies);
    FOR_EACH(i, piece.items, piece.count, tallies[piece.items[i] - piece.span.low]++);
    const uint64_t *end = to + piece.count;
    for (size_t value = 0; value < values; value++) {
        uint64_t key = piece.span.low + value, *next = to + tallies[value];
        /* Whole lines, overshooting where there is room, spare a short run its mispredicted branch. */
        if (end - next >= ITEMS_PER_LINE) do {
#pragma GCC unroll 8
                for (int i = 0; i < ITEMS_PER_LINE; i++) *to++ = key;
            } while (to < next);
        while (to < next) *to++ = key;
        to = next;
    }
}

bool sort_leaf(struct worker *worker, struct piece piece, item *spare, item *to) {
    (void)spare;
    if (piece.span.high - piece.span.low >= piece.count / 2)
        return sort_in_grid(worker, piece.items, piece.count, piece.span, to);
    sort_by_tally(piece, to);
    return true;
}

#else

enum { INDEX_BITS = 12, KEY_BITS = 49, INDEX_MASK = (1 << INDEX_BITS) - 1 };

/* The kernels sort single words, so each pair sends a stand-in: its key's leading bits, then its index. */
bool sort_leaf(struct worker *worker, struct piece piece, item *spare, item *to) {
    uint64_t *stand_ins = worker->stand_ins, width = piece.span.high - piece.span.low;
    if (width < piece.count / 8) return false; /* one more split finishes it */
    int dropped = width >> KEY_BITS ? 64 - __builtin_clzll(width) - KEY_BITS : 0;
    FOR_EACH(i, piece.items, piece.count, {
        if (i % ITEMS_PER_LINE == 0) __builtin_prefetch(to + i, 1);
        stand_ins[i] = (piece.items[i].key - piece.span.low) >> dropped << INDEX_BITS | i;
    });
    struct span span = {0, width >> dropped << INDEX_BITS | (piece.count - 1)};
    if (!sort_in_grid(worker, stand_ins, piece.count, span, stand_ins)) return false;
    for (size_t i = 0; i < piece.count; i++) spare[i] = piece.items[stand_ins[i] & INDEX_MASK];
    /* Keys that differ only in the dropped bits are neighbours now, but in any order. */
    if (dropped)
        insertion_sort(spare, piece.count, to);
    else if (to != spare)
        memcpy(to, spare, piece.count * sizeof *to);
    return true;
}

#endif
