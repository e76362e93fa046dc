/* The parts of the sort that depend on the instruction set.
 *
 * The last pass drops a handful of keys into each column of a grid. A kernel sorts neighbouring columns at
 * once, one to a vector lane, so its sorting network needs no shuffles.
 */
#pragma once

#include "../common.h"

enum { GRID_ROWS = 16, GRID_COLUMNS = 520, COLUMN_GROUP = 8, TALLEST_COLUMN = 48, LINE = 64 };

/* Cells hold keys less a base, below GRID_EMPTY. Adding AS_DOUBLE makes each the bits of a normal, positive
 * double with the same order, and vectors compare doubles faster than 64-bit integers. */
#define GRID_EMPTY ((uint64_t)1 << 62)
#define AS_DOUBLE ((uint64_t)1 << 52)

struct grid {
    _Alignas(LINE) uint64_t cells[GRID_ROWS][GRID_COLUMNS];
    uint32_t heights[GRID_COLUMNS]; /* may exceed the kernel's rows: the rest of the column is kept elsewhere */
    uint32_t starts[GRID_COLUMNS];
    uint64_t last[COLUMN_GROUP * TALLEST_COLUMN];
};

struct kernel {
    const char *name;
    unsigned rows;
    unsigned keys_per_column; /* the average at which few columns overflow */
    /* Writes `columns` (whole groups) to `out`, each sorted and with `base` added, and each taking up its
     * height. They come to `count` keys. Notes where each starts, and leaves the grid empty. */
    void (*sort_columns)(struct grid *grid, size_t columns, uint64_t base, uint64_t *out, size_t count);
    /* Copies whole aligned cache lines, past the cache if it can. Call finish_streaming before sharing. */
    void (*stream_lines)(void *to, const void *from, size_t size);
};

extern const struct kernel portable_kernel, avx2_kernel, avx512_kernel;

/* NULL if this CPU lacks it. */
const struct kernel *kernel_for(vms_kernel choice);

INLINE void finish_streaming(void) {
#ifdef __x86_64__
    __builtin_ia32_sfence();
#endif
}
