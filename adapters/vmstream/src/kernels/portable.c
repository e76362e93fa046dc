/* Plain C, for any CPU. */
#include "kernel.h"
#include "networks.h"

enum { ROWS = 12, LANES = 1 };

INLINE void sort_group(uint64_t *cells, const uint32_t *heights, uint64_t base, uint64_t *out) {
    (void)heights;
    uint64_t rows[ROWS];
#pragma GCC unroll 12
    for (int row = 0; row < ROWS; row++) {
        rows[row] = cells[row * GRID_COLUMNS];
        cells[row * GRID_COLUMNS] = GRID_EMPTY;
    }
#define ORDER(a, b) { uint64_t low = min(rows[a], rows[b]); rows[b] = max(rows[a], rows[b]); rows[a] = low; }
    NETWORK_12(ORDER)
#pragma GCC unroll 12
    for (int row = 0; row < ROWS; row++) out[row] = rows[row] + base;
}

#include "columns.h"

static void stream_lines(void *to, const void *from, size_t size) { memcpy(to, from, size); }

const struct kernel portable_kernel = {"portable", ROWS, 6, sort_columns, stream_lines};
