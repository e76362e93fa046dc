/* The loop that the kernels share. A kernel defines ROWS, LANES and sort_group, then includes this.
 *
 * sort_group(cells, heights, base, out) sorts LANES columns and empties them. It may write all ROWS of each,
 * since the next column overwrites the excess.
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
    memset(grid->heights, 0, columns * sizeof *grid->heights);
}
