/* Plain C, for any CPU. */
#include "kernel.h"
#include "networks.h"

enum { ROWS = 12, LANES = 1 };

INLINE void order(uint64_t *a, uint64_t *b) {
    uint64_t low = min(*a, *b);
    *b = max(*a, *b);
    *a = low;
}

INLINE void sort_group(const uint64_t *cells, const uint32_t *heights, uint64_t base, uint64_t *out) {
    (void)base;
    uint64_t rows[ROWS];
#pragma GCC unroll 12
    for (uint32_t row = 0; row < ROWS; row++)
        rows[row] = cells[row * GRID_COLUMNS] | -(uint64_t)(row >= *heights);
#define ORDER(a, b) order(rows + a, rows + b);
    NETWORK_12(ORDER)
#pragma GCC unroll 12
    for (int row = 0; row < ROWS; row++) out[row] = rows[row];
}

#define MULTIPLY(a, b) ((a) * (b))
#include "loops.h"

static void fill_lines(uint64_t *to, uint64_t key, size_t lines) {
#pragma GCC unroll 8
    for (size_t i = 0; i < lines * LINE / sizeof key; i++) to[i] = key;
}

const struct kernel portable_kernel = {"portable", ROWS, 6, 4, KERNEL_FUNCTIONS};
