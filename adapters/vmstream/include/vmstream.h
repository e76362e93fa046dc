/* vmstream's streaming bucket sort, for 64-bit Linux. The streams on their own are in vmstream_streams.h.
 *
 * After Yuan Yao, "Virtual Memory Streaming and Sorting in MapReduce Applications" (Texas A&M, 2018).
 * Nothing here needs a privilege or a sysctl. Sizes are bytes. A function that returns int gives 0 or an
 * errno value; one that returns a pointer gives NULL and sets errno. A zero in a settings struct asks for
 * the default.
 */
#ifndef VMSTREAM_H
#define VMSTREAM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* An unstable most-significant-digit bucket sort in n + c memory. In memory from vms_allocate, the buckets
 * are streams that take over the input's pages. Any other memory is never remapped: it is halved in place
 * until the pieces fit the cache. So is allocated memory when the process is short of mappings or address
 * space, or the kernel is older than 5.7. The sort installs no signal handler.
 */

typedef struct {
    uint64_t key, value;
} vms_pair;

typedef enum { VMS_KERNEL_BEST, VMS_KERNEL_PORTABLE, VMS_KERNEL_AVX2, VMS_KERNEL_AVX512 } vms_kernel;

/* Doubles sort as in NumPy, with every NaN last. -0.0 comes before 0.0, and no bit of any key changes. */
typedef enum { VMS_UINT64, VMS_INT64, VMS_FLOAT64 } vms_key_type;

enum { VMS_MAX_BUCKETS = 512, VMS_MAX_THREADS = 256 };

/* Zero it before the sort. Another thread may read it meanwhile, with relaxed atomic loads. */
typedef struct {
    uint64_t consumed;  /* bytes of input read into buckets */
    uint64_t sorted;    /* bytes in their final place */
    uint64_t committed; /* the library's own count: the data, the pool and the scratch in use */
    uint64_t reserved;
    uint64_t blocks_mapped;
    uint64_t bucket_count;             /* 0 while no streams are in use */
    uint64_t first_bucket;             /* its address; bucket i is reserved at i strides from it */
    uint64_t bucket_stride;
    uint64_t buckets[VMS_MAX_BUCKETS]; /* bytes mapped in each */
} vms_progress;

typedef struct {
    unsigned threads;   /* at most VMS_MAX_THREADS (1) */
    vms_kernel kernel;  /* ENOTSUP if this CPU lacks it */
    size_t bucket_size; /* what one thread sorts in its cache, 4 KiB to 64 MiB (10 MiB for 1 GiB) */
    vms_progress *progress;
} vms_sort_settings;

/* Zeroed memory whose pages the sort may move, in blocks of `block_size`: a power of two from the page size
 * to 64 MiB, or 0 to suit `size`. The address never changes. Do not mlock, mprotect or madvise it. */
void *vms_allocate(size_t size, size_t block_size);
void vms_free(void *memory);

/* `settings` may be NULL. The items must be 8-byte aligned, and no other thread may touch them meanwhile.
 * A failure loses no item, but for EIO: the kernel refused a mapping halfway, and the contents are gone. */
int vms_sort_keys(uint64_t *keys, size_t count, const vms_sort_settings *settings);
int vms_sort_pairs(vms_pair *pairs, size_t count, const vms_sort_settings *settings);

/* The same for keys of any type. A pair is such a key and the 8 bytes that follow it. */
int vms_sort_typed_keys(void *keys, size_t count, vms_key_type type, const vms_sort_settings *settings);
int vms_sort_typed_pairs(void *pairs, size_t count, vms_key_type type, const vms_sort_settings *settings);

/* Writes the indexes that would sort the keys to `order`, which is fastest from vms_allocate. Equal keys keep
 * their order. As in NumPy, -0.0 equals 0.0, and all NaNs are equal and last. */
int vms_argsort(const void *keys, size_t count, vms_key_type type, uint64_t *order,
                const vms_sort_settings *settings);

/* The most that sorting vms_allocate(size, block_size) commits, the data included. 0 for bad settings. */
size_t vms_sort_peak(size_t size, size_t block_size, const vms_sort_settings *settings);

/* "portable", "avx2" or "avx512"; NULL if this CPU lacks the kernel. */
const char *vms_kernel_name(vms_kernel kernel);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
