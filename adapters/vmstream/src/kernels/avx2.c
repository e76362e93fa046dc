/* Four columns at once. Twelve rows leave the network four of the sixteen registers to work in. */
#include <immintrin.h>

#include "kernel.h"
#include "networks.h"

enum { ROWS = 12, LANES = 4 };

/* AVX2 has a minimum of doubles, but none of 64-bit integers. Adding this to a key's distance from the base
 * gives the bits of a normal, positive double, and those are in the same order. */
#define AS_DOUBLE ((uint64_t)1 << 52)

INLINE void transpose(__m256d *rows) {
    __m256d even01 = _mm256_unpacklo_pd(rows[0], rows[1]), odd01 = _mm256_unpackhi_pd(rows[0], rows[1]);
    __m256d even23 = _mm256_unpacklo_pd(rows[2], rows[3]), odd23 = _mm256_unpackhi_pd(rows[2], rows[3]);
    rows[0] = _mm256_permute2f128_pd(even01, even23, 0x20);
    rows[1] = _mm256_permute2f128_pd(odd01, odd23, 0x20);
    rows[2] = _mm256_permute2f128_pd(even01, even23, 0x31);
    rows[3] = _mm256_permute2f128_pd(odd01, odd23, 0x31);
}

INLINE void order(__m256d *a, __m256d *b) {
    __m256d low = _mm256_min_pd(*a, *b);
    *b = _mm256_max_pd(*a, *b);
    *a = low;
}

INLINE void sort_group(const uint64_t *cells, const uint32_t *heights, uint64_t base, uint64_t *out) {
    __m256d rows[ROWS];
    __m256i offset = _mm256_set1_epi64x((long long)(AS_DOUBLE - base));
    __m256i height = _mm256_cvtepu32_epi64(_mm_load_si128((const __m128i *)heights));
#pragma GCC unroll 12
    for (int row = 0; row < ROWS; row++) {
        __m256i keys =
            _mm256_add_epi64(_mm256_load_si256((const __m256i *)(cells + row * GRID_COLUMNS)), offset);
        __m256d filled = _mm256_castsi256_pd(_mm256_sub_epi64(_mm256_set1_epi64x(row), height));
        rows[row] = _mm256_blendv_pd(_mm256_set1_pd(__builtin_inf()), _mm256_castsi256_pd(keys), filled);
    }
#define ORDER(a, b) order(rows + a, rows + b);
    NETWORK_12(ORDER)
#pragma GCC unroll 3
    for (int row = 0; row < ROWS; row += LANES) transpose(rows + row);
#pragma GCC unroll 4
    for (int lane = 0; lane < LANES; lane++) {
#pragma GCC unroll 3
        for (int row = 0; row < ROWS; row += LANES) {
            __m256i keys = _mm256_sub_epi64(_mm256_castpd_si256(rows[row + lane]), offset);
            _mm256_storeu_si256((__m256i *)(out + row), keys);
        }
        out += heights[lane];
    }
}

#define MULTIPLY(a, b) _mm256_mul_epu32((__m256i)(a), (__m256i)(b))
#include "loops.h"

static void fill_lines(uint64_t *to, uint64_t key, size_t lines) {
    __m256i keys = _mm256_set1_epi64x((long long)key);
    for (size_t i = 0; i < lines * LINE / sizeof keys; i++) _mm256_stream_si256((__m256i *)to + i, keys);
    _mm_sfence();
}

const struct kernel avx2_kernel = {"avx2", ROWS, 6, 8, KERNEL_FUNCTIONS};
