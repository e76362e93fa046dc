/* Eight columns of sixteen rows at once, with AVX-512F alone. */
#include <immintrin.h>

#include "kernel.h"
#include "networks.h"

enum { ROWS = 16, LANES = 8, XOR_OF_THREE = 0x96, EVEN_QUARTERS = 0x88, ODD_QUARTERS = 0xdd };

INLINE void transpose(__m512i *rows) {
#pragma GCC unroll 3
    for (int apart = 1; apart < LANES; apart *= 2)
#pragma GCC unroll 8
        for (int row = 0; row < LANES; row++) {
            if (row & apart) continue;
            __m512i a = rows[row], b = rows[row + apart];
            rows[row] = apart == 1 ? _mm512_unpacklo_epi64(a, b) : _mm512_shuffle_i64x2(a, b, EVEN_QUARTERS);
            rows[row + apart] =
                apart == 1 ? _mm512_unpackhi_epi64(a, b) : _mm512_shuffle_i64x2(a, b, ODD_QUARTERS);
        }
}

/* Intel has one port for a 64-bit minimum or maximum, and two for logic. */
INLINE void order(__m512i *a, __m512i *b) {
    __m512i low = _mm512_min_epu64(*a, *b);
    *b = _mm512_ternarylogic_epi64(*b, *a, low, XOR_OF_THREE);
    *a = low;
}

INLINE void sort_group(const uint64_t *cells, const uint32_t *heights, uint64_t base, uint64_t *out) {
    (void)base;
    __m512i rows[ROWS], height = _mm512_cvtepu32_epi64(_mm256_load_si256((const __m256i *)heights));
#pragma GCC unroll 16
    for (int row = 0; row < ROWS; row++) {
        __mmask8 filled = _mm512_cmpgt_epu64_mask(height, _mm512_set1_epi64(row));
        rows[row] = _mm512_mask_load_epi64(_mm512_set1_epi64(-1), filled, cells + row * GRID_COLUMNS);
    }
#define ORDER(a, b) order(rows + a, rows + b);
    NETWORK_16(ORDER)
    transpose(rows);
    transpose(rows + LANES);
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        _mm512_storeu_si512(out, rows[lane]);
        _mm512_storeu_si512(out + LANES, rows[LANES + lane]);
        out += heights[lane];
    }
}

#define MULTIPLY(a, b) _mm512_mul_epu32((__m512i)(a), (__m512i)(b))
#include "loops.h"

static void fill_lines(uint64_t *to, uint64_t key, size_t lines) {
    for (size_t i = 0; i < lines; i++)
        _mm512_stream_si512((__m512i *)to + i, _mm512_set1_epi64((long long)key));
    _mm_sfence();
}

const struct kernel avx512_kernel = {"avx512", ROWS, 8, 16, KERNEL_FUNCTIONS};
