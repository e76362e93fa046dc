/* Four columns at once. Twelve rows leave the network four of the sixteen registers to work in. */
#include <immintrin.h>

#include "kernel.h"
#include "networks.h"

enum { ROWS = 12, LANES = 4 };

INLINE void transpose(__m256d *rows) {
    __m256d even01 = _mm256_unpacklo_pd(rows[0], rows[1]), odd01 = _mm256_unpackhi_pd(rows[0], rows[1]);
    __m256d even23 = _mm256_unpacklo_pd(rows[2], rows[3]), odd23 = _mm256_unpackhi_pd(rows[2], rows[3]);
    rows[0] = _mm256_permute2f128_pd(even01, even23, 0x20);
    rows[1] = _mm256_permute2f128_pd(odd01, odd23, 0x20);
    rows[2] = _mm256_permute2f128_pd(even01, even23, 0x31);
    rows[3] = _mm256_permute2f128_pd(odd01, odd23, 0x31);
}

INLINE void sort_group(uint64_t *cells, const uint32_t *heights, uint64_t base, uint64_t *out) {
    __m256d rows[ROWS];
#pragma GCC unroll 12
    for (int row = 0; row < ROWS; row++) {
        __m256i *at = (__m256i *)(cells + row * GRID_COLUMNS);
        rows[row] = _mm256_castsi256_pd(_mm256_add_epi64(_mm256_load_si256(at), _mm256_set1_epi64x(AS_DOUBLE)));
        _mm256_store_si256(at, _mm256_set1_epi64x(GRID_EMPTY));
    }
#define ORDER(a, b) \
    { __m256d low = _mm256_min_pd(rows[a], rows[b]); rows[b] = _mm256_max_pd(rows[a], rows[b]); rows[a] = low; }
    NETWORK_12(ORDER)
#pragma GCC unroll 3
    for (int row = 0; row < ROWS; row += LANES) transpose(rows + row);
    __m256i restore = _mm256_set1_epi64x((long long)(base - AS_DOUBLE));
#pragma GCC unroll 4
    for (int lane = 0; lane < LANES; lane++) {
#pragma GCC unroll 3
        for (int row = 0; row < ROWS; row += LANES) {
            __m256i keys = _mm256_add_epi64(_mm256_castpd_si256(rows[row + lane]), restore);
            _mm256_storeu_si256((__m256i *)(out + row), keys);
        }
        out += heights[lane];
    }
}

#include "columns.h"

static void stream_lines(void *to, const void *from, size_t size) {
    __m256i *target = to;
    const __m256i *source = from;
    for (size_t i = 0; i < size / sizeof *source; i += 2) {
        _mm256_stream_si256(target + i, _mm256_load_si256(source + i));
        _mm256_stream_si256(target + i + 1, _mm256_load_si256(source + i + 1));
    }
}

const struct kernel avx2_kernel = {"avx2", ROWS, 6, sort_columns, stream_lines};
