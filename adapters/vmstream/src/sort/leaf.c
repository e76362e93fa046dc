/* The last pass. One digit drops each key into a column of the grid, with no counting beforehand, and the
 * kernel sorts the columns. Keys that find their column full spill, and are put in afterwards. */
#include "item.h"

enum { TALLEST_COLUMN = 28 };

/* Columns too tall to finish by insertion. They are in their place, but not sorted. */
struct unsorted {
    size_t count;
    struct column {
        uint32_t start, height;
    } each[LARGEST_LEAF / TALLEST_COLUMN];
};

void sort_in_grid(struct worker *worker, const uint64_t *keys, size_t count, struct span span, uint64_t *to,
                  struct unsorted *unsorted);

#ifndef PAIRS

/* Returns how many keys spilled. If many will, a branch on it would be mispredicted. */
INLINE size_t drop_keys(struct worker *worker, const uint64_t *keys, size_t count, struct scale scale,
                        const uint64_t *to, bool many_spill) {
    struct grid *grid = &worker->grid;
    struct spill *spill = worker->spills;
    const size_t rows = worker->job->kernel->rows;
    uint32_t *heights = grid->heights;
    __asm__("" : "+r"(heights)); /* or GCC finds it from `grid` again for each key */
    FOR_EACH_DIGIT(worker->job->kernel, keys, count, &scale, {
        if (i % ITEMS_PER_LINE == 0) __builtin_prefetch(to + (batch - keys) + i, 0, 2);
        size_t row = heights[digit]++;
        if (many_spill || unlikely(row >= rows)) {
            grid->cells[min(row, rows)][digit] = next;
            *spill = ((struct spill){next, (uint32_t)digit, (uint32_t)row});
            spill += row >= rows;
        } else {
            grid->cells[row][digit] = next;
        }
    });
    return (size_t)(spill - worker->spills);
}

static void place_spills(struct worker *worker, size_t count, uint64_t *to, struct unsorted *unsorted) {
    const struct grid *grid = &worker->grid;
    const size_t rows = worker->job->kernel->rows;
    uint32_t overflowed[GRID_COLUMNS], *end = overflowed;
    for (const struct spill *spill = worker->spills; spill < worker->spills + count; spill++) {
        to[grid->starts[spill->column] + spill->row] = spill->key;
        *end = spill->column;
        end += spill->row == rows;
    }
    unsorted->count = 0;
    for (const uint32_t *index = overflowed; index < end; index++) {
        struct column column = {grid->starts[*index], grid->heights[*index]};
        if (column.height > TALLEST_COLUMN)
            unsorted->each[unsorted->count++] = column;
        else
            for (size_t row = rows; row < column.height; row++)
                insert(to + column.start, row, to[column.start + row]);
    }
}

void sort_in_grid(struct worker *worker, const uint64_t *keys, size_t count, struct span span, uint64_t *to,
                  struct unsorted *unsorted) {
    const struct kernel *kernel = worker->job->kernel;
    size_t columns = round_up(divide_up(count, kernel->keys_per_column), COLUMN_GROUP);
    struct scale scale = scale_for(span, columns);
    memset(worker->grid.heights, 0, columns * sizeof *worker->grid.heights);
    size_t spilled = worker->spilling ? drop_keys(worker, keys, count, scale, to, true)
                                      : drop_keys(worker, keys, count, scale, to, false);
    worker->spilling = spilled > count / 32;
    kernel->sort_columns(&worker->grid, columns, span.low, to, count);
    place_spills(worker, spilled, to, unsorted);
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
        if (end - next >= ITEMS_PER_LINE) {
            do {
#pragma GCC unroll 8
                for (int i = 0; i < ITEMS_PER_LINE; i++) *to++ = key;
            } while (to < next);
        }
        while (to < next) *to++ = key;
        to = next;
    }
}

bool sort_leaf(struct worker *worker, struct piece piece, item *spare, item *to) {
    uint64_t width = piece.span.high - piece.span.low;
    if (width >= GRID_WIDTH - 1) return false;
    if (width < piece.count / 2) {
        sort_by_tally(piece, to);
        return true;
    }
    struct unsorted unsorted;
    sort_in_grid(worker, piece.items, piece.count, piece.span, to, &unsorted);
    item *other = to == spare ? piece.items : spare;
    for (const struct column *column = unsorted.each; column < unsorted.each + unsorted.count; column++) {
        struct piece rest = {to + column->start, column->height, ALL_KEYS};
        sort_part(worker, rest, other + column->start, rest.items);
    }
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
    struct unsorted unsorted;
    sort_in_grid(worker, stand_ins, piece.count, span, stand_ins, &unsorted);
    if (unsorted.count) return false;
    for (size_t i = 0; i < piece.count; i++) spare[i] = piece.items[stand_ins[i] & INDEX_MASK];
    /* Keys that differ only in the dropped bits are neighbours now, but in any order. */
    if (dropped)
        insertion_sort(spare, piece.count, to);
    else if (to != spare)
        memcpy(to, spare, piece.count * sizeof *to);
    return true;
}

#endif
