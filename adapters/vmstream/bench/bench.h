/* The loops and peers of `hmtop bench`. Not part of the library. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../include/vmstream.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Sorting */

enum distribution {
    UNIFORM, SORTED, REVERSED, ALL_EQUAL, FEW_VALUED, ZIPF, SHARED_PREFIX, INT64, FLOAT64, FLOAT64_NORMAL
};

/* The same arguments give the same keys. */
void bench_generate(uint64_t *keys, size_t count, enum distribution distribution);
/* The same for any order of the same keys. */
uint64_t bench_fingerprint(const uint64_t *keys, size_t count);
bool bench_is_sorted(const void *keys, size_t count, vms_key_type type);
/* Whether `order` has each index once, and sorts keys that have no NaN and no -0.0. */
bool bench_is_order(const uint64_t *keys, size_t count, vms_key_type type, const uint64_t *order, bool stable);

/* These two sort unsigned keys, so keys of other types go through them as their ranks. */
void bench_to_ranks(uint64_t *keys, size_t count, vms_key_type type);
void bench_to_keys(uint64_t *ranks, size_t count, vms_key_type type);
void bench_classic_sort(uint64_t *keys, uint64_t *spare, size_t count);
void bench_qsort(uint64_t *keys, size_t count);

/* Lets vqsort use its widest vectors, or none wider than AVX2's. Returns the kernel that it will use. */
const char *bench_vqsort_kernel(bool widest);
void bench_vqsort(void *keys, size_t count, vms_key_type type);

/* ---- Streaming. Sizes are multiples of 4 KiB. */

/* How far a writer or a reader has come. Another thread may read it meanwhile. */
struct pass {
    uint64_t done, ns, checksum;
    uint64_t apart[13]; /* so that two threads' passes share no cache line */
};

/* Writes the next `size` bytes of a pattern in which no two words are equal. */
void bench_write(struct pass *pass, void *to, size_t size);
/* Adds the next `size` bytes to the checksum, which also depends on where each page is. */
void bench_read(struct pass *pass, const void *from, size_t size);
/* The checksum of the first `size` bytes of the pattern, by arithmetic alone. */
uint64_t bench_checksum(size_t size);
/* Writes `stride` bytes, reads them, and so on. */
void bench_take_turns(struct pass *writer, struct pass *reader, char *data, size_t size, size_t stride);

/* A file from its start, through `buffer`. Each returns 0 or an errno value. */
int bench_write_calls(struct pass *pass, const char *path, size_t size, char *buffer, size_t buffer_size);
int bench_read_calls(struct pass *pass, const char *path, size_t size, char *buffer, size_t buffer_size);
int bench_ofstream(struct pass *pass, const char *path, size_t size, char *buffer, size_t buffer_size);
int bench_ifstream(struct pass *pass, const char *path, size_t size, char *buffer, size_t buffer_size);

/* The share of the file that is in the page cache, or -1. */
double bench_cached_share(int fd, size_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
