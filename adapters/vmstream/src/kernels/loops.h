/* The loops that the kernels share. A kernel defines ROWS, LANES and sort_group, then includes this.
 *
 * sort_group(cells, heights, base, out) sorts LANES columns. It may write all ROWS of each, since the next
 * column overwrites the excess.
 */

static void sort_columns(struct grid *grid, size_t columns, uint64_t base, uint64_t *out, size_t count) {
    uint32_t done = 0;
    for (size_t column = 0; column < columns; column += LANES) {
        uint32_t *heights = grid->heights + column, start = done;
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) {
            grid->starts[column + lane] = done;
            done += heights[lane];
        }
        /* What follows `out` is not ours, so the last groups go by way of a copy. */
        bool near_end = done + ROWS > count;
        sort_group(&grid->cells[0][column], heights, base, near_end ? grid->last : out + start);
        if (unlikely(near_end)) memcpy(out + start, grid->last, (done - start) * sizeof *out);
    }
}

typedef uint64_t lanes __attribute__((vector_size(LANES * sizeof(uint64_t)), aligned(8), may_alias));
enum { PER_LINE = LINE / sizeof(uint64_t) };

static bool rises(const uint64_t *keys, size_t count, uint64_t flip) {
    /* One core reads memory faster from several places at once than from one. */
    enum { PLACES = 4, STRETCH = 256 };
    size_t share = count ? (count - 1) / (PLACES * STRETCH) * STRETCH : 0;
    for (size_t start = 0; start < share; start += STRETCH) {
        lanes falls = {0};
        for (size_t line = start; line < start + STRETCH; line += PER_LINE)
#pragma GCC unroll 4
            for (int place = 0; place < PLACES; place++) {
                const uint64_t *at = keys + place * share + line;
                __builtin_prefetch(at + STRETCH);
#pragma GCC unroll 8
                for (int i = 0; i < PER_LINE; i += LANES)
                    falls |=
                        (lanes)((*(const lanes *)(at + i + 1) ^ flip) < (*(const lanes *)(at + i) ^ flip));
            }
        for (int lane = 0; lane < LANES; lane++)
            if (falls[lane]) return false;
    }
    for (size_t i = PLACES * share + 1; i < count; i++)
        if ((keys[i] ^ flip) < (keys[i - 1] ^ flip)) return false;
    return true;
}

static void count_equal(const uint64_t *keys, const uint64_t *values, uint64_t *counts) {
    lanes found[SOUGHT] = {0};
    for (const uint64_t *at = keys; at < keys + SEARCHED; at += LANES) {
        __builtin_prefetch(at + SEARCHED);
#pragma GCC unroll 4
        for (int i = 0; i < SOUGHT; i++) found[i] -= (lanes)(*(const lanes *)at == values[i]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < SOUGHT; i++) {
        uint64_t sum = 0;
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) sum += found[i][lane];
        counts[i] = sum;
    }
}
