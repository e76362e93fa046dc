/* The loops that the kernels share. A kernel defines ROWS, LANES, MULTIPLY and sort_group, then includes this.
 *
 * MULTIPLY(a, b) multiplies lanes that hold 32-bit numbers.
 * sort_group(cells, heights, base, out) sorts LANES columns. It may write all ROWS of each, since the next
 * column overwrites the excess.
 */

#define KERNEL_FUNCTIONS sort_columns, find_digits, rises, to_ranks, to_keys, count_equal, fill_lines

static void sort_columns(struct grid *grid, size_t columns, uint64_t base, uint64_t *out, size_t count) {
    const char *coming = grid->coming;
    uint32_t done = 0;
    for (size_t column = 0; column < columns; column += LANES) {
        uint32_t *heights = grid->heights + column, start = done;
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) {
            grid->starts[column + lane] = done;
            done += heights[lane];
        }
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) __builtin_prefetch(coming + (column + lane) * LINE, 0, 2);
        /* What follows `out` is not ours, so the last groups go by way of a copy. */
        bool near_end = done + ROWS > count;
        sort_group(&grid->cells[0][column], heights, base, near_end ? grid->last : out + start);
        if (unlikely(near_end)) memcpy(out + start, grid->last, (done - start) * sizeof *out);
    }
}

typedef uint64_t lanes __attribute__((vector_size(LANES * sizeof(uint64_t)), aligned(8), may_alias));
enum { PER_LINE = LINE / sizeof(uint64_t) };

static bool find_digits(const uint64_t *keys, const struct scale *scale, uint64_t *digits) {
    const uint64_t low = scale->span.low, width = scale->span.high - low, shift = scale->shift;
    const lanes factor = (lanes){0} + scale->factor;
    lanes outside = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < BATCH; i += LANES) {
        lanes distance = *(const lanes *)(keys + i) - low;
        outside |= (lanes)(distance > width);
        *(lanes *)(digits + i) = (lanes)MULTIPLY(distance >> shift, factor) >> FACTOR_BITS;
    }
    uint64_t any = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) any |= outside[lane];
    return !any;
}

#define ORDERED(keys) (doubles ? RANK_OF_DOUBLE(keys) ^ flip : (keys) ^ flip)

INLINE bool all_rise(const uint64_t *keys, size_t count, bool doubles, uint64_t flip) {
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
                    falls |= (lanes)(ORDERED(*(const lanes *)(at + i + 1)) < ORDERED(*(const lanes *)(at + i)));
            }
        for (int lane = 0; lane < LANES; lane++)
            if (falls[lane]) return false;
    }
    for (size_t i = PLACES * share + 1; i < count; i++)
        if (ORDERED(keys[i]) < ORDERED(keys[i - 1])) return false;
    return true;
}

static bool rises(const uint64_t *keys, size_t count, vms_key_type type, uint64_t flip) {
    if (type == VMS_FLOAT64) return all_rise(keys, count, true, flip);
    return all_rise(keys, count, false, rank_of(type, flip));
}

static void to_ranks(uint64_t *keys, size_t count, vms_key_type type) {
    lanes *at = (lanes *)keys, *end = at + count / LANES;
    if (type == VMS_FLOAT64)
        for (; at < end; at++) *at = RANK_OF_DOUBLE(*at);
    else
        for (; at < end; at++) *at ^= SIGN_BIT;
    for (size_t i = count - count % LANES; i < count; i++) keys[i] = rank_of(type, keys[i]);
}

static void to_keys(uint64_t *ranks, size_t count, vms_key_type type) {
    lanes *at = (lanes *)ranks, *end = at + count / LANES;
    if (type == VMS_FLOAT64)
        for (; at < end; at++) *at = DOUBLE_OF_RANK(*at);
    else
        for (; at < end; at++) *at ^= SIGN_BIT;
    for (size_t i = count - count % LANES; i < count; i++) ranks[i] = key_of(type, ranks[i]);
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
