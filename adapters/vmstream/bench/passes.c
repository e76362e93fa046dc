/* The writer and the reader that every contender of `bench stream` and `bench io` runs. */
#include <time.h>

#include "../src/common.h"
#include "bench.h"

#define STEP 0x9e3779b97f4a7c15
enum { PAGE = 4096, WORDS = PAGE / sizeof(uint64_t) };

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

void bench_write(struct pass *pass, void *to, size_t size) {
    uint64_t began = now(), word = pass->done / sizeof word * STEP;
    for (uint64_t *page = to; size; size -= PAGE, page += WORDS) {
#pragma GCC unroll 8
        for (size_t i = 0; i < WORDS; i++, word += STEP) page[i] = word;
        counter_set(&pass->done, pass->done + PAGE);
    }
    pass->ns += now() - began;
}

static uint64_t weighed(uint64_t sum, size_t page) { return sum * (2 * page + 1); }

void bench_read(struct pass *pass, const void *from, size_t size) {
    uint64_t began = now();
    for (const uint64_t *page = from; size; size -= PAGE, page += WORDS) {
        uint64_t sums[8] = {0}, sum = 0;
        for (size_t i = 0; i < WORDS; i += 8)
            for (size_t lane = 0; lane < 8; lane++) sums[lane] += page[i + lane];
        for (size_t lane = 0; lane < 8; lane++) sum += sums[lane];
        pass->checksum += weighed(sum, pass->done / PAGE);
        counter_set(&pass->done, pass->done + PAGE);
    }
    pass->ns += now() - began;
}

uint64_t bench_checksum(size_t size) {
    uint64_t checksum = 0;
    for (size_t page = 0; page < size / PAGE; page++)
        checksum += weighed((page * WORDS * WORDS + WORDS * (WORDS - 1) / 2) * STEP, page);
    return checksum;
}

void bench_take_turns(struct pass *writer, struct pass *reader, char *data, size_t size, size_t stride) {
    for (size_t offset = 0; offset < size; offset += stride) {
        bench_write(writer, data + offset, min(stride, size - offset));
        bench_read(reader, data + offset, min(stride, size - offset));
    }
}
