/* The loop of every pass over the data. */
#pragma once

#include "../kernels/kernel.h"

enum { PREFETCH_DISTANCE = 2048 };

#define UNROLLED _Pragma("GCC unroll 8")

/* Runs `statement` for each index `i` of the items, a cache line at a time. It fetches ahead, since the
 * hardware stops doing so at the end of each page. */
#define FOR_EACH(i, items, count, statement)                                        \
    do {                                                                            \
        const size_t per_line = LINE / sizeof *(items), all = (count);              \
        size_t line = 0;                                                            \
        for (; line < all / per_line * per_line; line += per_line) {                \
            __builtin_prefetch((const char *)((items) + line) + PREFETCH_DISTANCE); \
            UNROLLED for (size_t step = 0; step < per_line; step++) {               \
                size_t i = line + step;                                             \
                statement;                                                          \
            }                                                                       \
        }                                                                           \
        for (size_t i = line; i < all; i++) {                                       \
            statement;                                                              \
        }                                                                           \
    } while (0)
