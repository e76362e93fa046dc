/* The parts of the sort that depend on the instruction set.
 *
 * The last pass drops a handful of keys into each column of a grid. A kernel sorts neighbouring columns at
 * once, one to a vector lane, so its sorting network needs no shuffles.
 */
#pragma once

#include "ranks.h"
#include "scale.h"

enum {
    LINE = 64,
    GRID_ROWS = 16,
    GRID_COLUMNS = 696, /* an odd number of cache lines, so that the rows fall into different sets */
    COLUMN_GROUP = 8,
    LARGEST_LEAF = 4096, /* items in a grid */
    BATCH = 128,         /* keys whose digits are found at once */
    SOUGHT = 4,
    SEARCHED = 512,
};

/* The keys in a grid are less than this above its base, so that a kernel may compare them as doubles. */
#define GRID_WIDTH ((uint64_t)1 << 62)

struct grid {
    _Alignas(LINE) uint64_t cells[GRID_ROWS + 1][GRID_COLUMNS]; /* the extra row takes what does not fit */
    uint32_t heights[GRID_COLUMNS]; /* may exceed the kernel's rows: the rest is then kept elsewhere */
    uint32_t starts[GRID_COLUMNS];
    const char *coming; /* the next leaf, to fetch while the networks leave the memory idle */
    uint64_t last[LARGEST_LEAF + GRID_ROWS];
};

struct kernel {
    const char *name;
    unsigned rows;
    unsigned keys_per_column; /* the average at which few columns overflow */
    unsigned few_values;      /* up to this many, count_equal is faster than a hash table */
    /* Writes `columns` (whole groups) to `out`, each sorted and taking up its height. They come to `count`
     * keys, none below `base`. Notes where each starts. */
    void (*sort_columns)(struct grid *grid, size_t columns, uint64_t base, uint64_t *out, size_t count);
    /* The digits of BATCH keys. False if one is outside the scale's span, and then they mean nothing. */
    bool (*find_digits)(const uint64_t *keys, const struct scale *scale, uint64_t *digits);
    /* Whether no key is less than the one before it, once `flip` is XORed into each one's rank. */
    bool (*rises)(const uint64_t *keys, size_t count, vms_key_type type, uint64_t flip);
    /* Turns signed keys or doubles into their ranks in place, and back. */
    void (*to_ranks)(uint64_t *keys, size_t count, vms_key_type type);
    void (*to_keys)(uint64_t *ranks, size_t count, vms_key_type type);
    /* How many of SEARCHED keys equal each of SOUGHT values. */
    void (*count_equal)(const uint64_t *keys, const uint64_t *values, uint64_t *counts);
    /* For long runs: writes whole aligned cache lines, past the cache if it can. */
    void (*fill_lines)(uint64_t *to, uint64_t key, size_t lines);
};

extern const struct kernel portable_kernel, avx2_kernel, avx512_kernel;

/* NULL if this CPU lacks it. */
const struct kernel *kernel_for(vms_kernel choice);
