/* Eight columns of sixteen rows at once, with AVX-512F alone. */
#include <immintrin.h>

#include "kernel.h"
#include "networks.h"

enum { ROWS = 16, LANES = 8 };

/* Swaps the off-diagonal squares of side 1, then 2, then 4. */
INLINE void transpose(__m512d *rows) {
    const __m512i from_first[] = {_mm512_set_epi64(14, 6, 12, 4, 10, 2, 8, 0),
                                  _mm512_set_epi64(13, 12, 5, 4, 9, 8, 1, 0),
                                  _mm512_set_epi64(11, 10, 9, 8, 3, 2, 1, 0)};
#pragma GCC unroll 3
    for (int step = 0; step < 3; step++) {
        int side = 1 << step;
        __m512i from_second = _mm512_add_epi64(from_first[step], _mm512_set1_epi64(side));
#pragma GCC unroll 8
        for (int row = 0; row < LANES; row++) {
            if (row & side) continue;
            __m512d upper = rows[row], lower = rows[row + side];
            rows[row] = _mm512_permutex2var_pd(upper, from_first[step], lower);
            rows[row + side] = _mm512_permutex2var_pd(upper, from_second, lower);
        }
    }
}

INLINE void sort_group(uint64_t *cells, const uint32_t *heights, uint64_t base, uint64_t *out) {
    __m512d rows[ROWS];
#pragma GCC unroll 16
    for (int row = 0; row < ROWS; row++) {
        uint64_t *at = cells + row * GRID_COLUMNS;
        rows[row] = _mm512_castsi512_pd(_mm512_add_epi64(_mm512_load_si512(at), _mm512_set1_epi64(AS_DOUBLE)));
        _mm512_store_si512(at, _mm512_set1_epi64(GRID_EMPTY));
    }
#define ORDER(a, b) \
    { __m512d low = _mm512_min_pd(rows[a], rows[b]); rows[b] = _mm512_max_pd(rows[a], rows[b]); rows[a] = low; }
    NETWORK_16(ORDER)
    transpose(rows);
    transpose(rows + LANES);
    __m512i restore = _mm512_set1_epi64((long long)(base - AS_DOUBLE));
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        _mm512_storeu_si512(out, _mm512_add_epi64(_mm512_castpd_si512(rows[lane]), restore));
        _mm512_storeu_si512(out + LANES, _mm512_add_epi64(_mm512_castpd_si512(rows[LANES + lane]), restore));
        out += heights[lane];
    }
}

#include "columns.h"

static void stream_lines(void *to, const void *from, size_t size) {
    __m512i *target = to;
    const __m512i *source = from;
    for (size_t i = 0; i < size / LINE; i++) _mm512_stream_si512(target + i, _mm512_load_si512(source + i));
}

const struct kernel avx512_kernel = {"avx512", ROWS, 8, sort_columns, stream_lines};
