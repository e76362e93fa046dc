/* vmstream: virtual-memory streams and the streaming bucket sort, for 64-bit Linux.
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

/* ---- Streams ----------------------------------------------------------------------------------------
 *
 * A stream is a reserved range behind a plain pointer. Touching it maps in a block from a fixed pool, and
 * blocks behind the reader go back to the pool. One writer and one reader each move forwards. Each may use
 * its current block and the one before, so an access may straddle two blocks; memcpy and memset touch
 * their range in any order, so give them at most one block at a time.
 *
 * Touching a recycled block, or reading a block that will never be written, prints the cause and is then
 * handled as any other segmentation fault. The bytes of a block that the writer skipped are unspecified.
 * System calls do not fault: they fail with EFAULT on a block that has not been touched yet.
 *
 * Opening a stream installs a SIGSEGV handler, and closing the last one removes it. Faults outside streams
 * go to the handler that was there before. A handler installed later must pass faults on in the same way.
 * A child of fork() must not use its parent's streams.
 */

typedef enum {
    /* One view. Faults commit fresh pages and decommit old ones: the paper's virtual data streaming. */
    VMS_COMMIT,
    /* A write view and a read view, for two threads. Each waits in its fault for the other. */
    VMS_PRODUCER_CONSUMER,
    /* One view, with blocks recycled. As in VMS_COMMIT nobody waits: a writer that gets a whole pool
     * ahead takes the oldest block, and the reader fails when it comes to it. */
    VMS_SINGLE_BUFFER,
} vms_model;

typedef struct {
    vms_model model;
    size_t block_size;  /* a multiple of the page size (1 MiB) */
    size_t block_count; /* at least 4 (8) */
} vms_stream_settings;

typedef struct {
    uint64_t faults;
    uint64_t mapping_ns; /* spent in system calls that map, move or protect blocks */
    uint64_t committed;  /* the most that was committed at once */
    uint64_t reserved;
} vms_stream_stats;

typedef struct vms_stream vms_stream;

/* A stream of at most `length` bytes. ENOMEM if it could take the process past vm.max_map_count. */
vms_stream *vms_stream_open(size_t length, const vms_stream_settings *settings);

/* A stream whose reader sees the regular file `fd`. As with mmap, a failed read raises SIGBUS. */
vms_stream *vms_stream_from_file(int fd, const vms_stream_settings *settings);

/* A stream whose writer fills the regular file `fd` from its start, with at most `length` bytes.
 * vms_stream_finish writes the last blocks and reports any failure. Neither function takes over `fd`. */
vms_stream *vms_stream_to_file(int fd, size_t length, const vms_stream_settings *settings);

void *vms_stream_writer(vms_stream *stream);
const void *vms_stream_reader(vms_stream *stream);

/* The writer says that the stream ends after `length` bytes, which releases its last blocks. */
int vms_stream_finish(vms_stream *stream, size_t length);

/* For a reader that does not know the length: how many bytes there are from `offset` to the end of its
 * block, or 0 at the end of the stream. In VMS_PRODUCER_CONSUMER it waits for the writer. */
size_t vms_stream_available(vms_stream *stream, size_t offset);

vms_stream_stats vms_stream_statistics(const vms_stream *stream);

/* No other thread of the caller's may still be using the stream. */
void vms_stream_close(vms_stream *stream);

/* ---- Sort -------------------------------------------------------------------------------------------
 *
 * An unstable most-significant-digit bucket sort in n + c memory. In memory from vms_allocate, the buckets
 * are streams that take over the input's pages. Any other memory is never remapped: it is halved in place
 * until the pieces fit the cache. So is allocated memory when the process is short of mappings or address
 * space, or the kernel is older than 5.7. The sort installs no signal handler.
 */

typedef struct {
    uint64_t key, value;
} vms_pair;

typedef enum { VMS_KERNEL_BEST, VMS_KERNEL_PORTABLE, VMS_KERNEL_AVX2, VMS_KERNEL_AVX512 } vms_kernel;

enum { VMS_MAX_BUCKETS = 512, VMS_MAX_THREADS = 256 };

/* Zero it before the sort. Another thread may read it meanwhile, with relaxed atomic loads. */
typedef struct {
    uint64_t consumed;  /* bytes of input read into buckets */
    uint64_t sorted;    /* bytes in their final place */
    uint64_t committed; /* the library's own count: the data, the pool and the scratch in use */
    uint64_t reserved;
    uint64_t blocks_mapped;
    uint64_t bucket_count;             /* 0 while no streams are in use */
    uint64_t buckets[VMS_MAX_BUCKETS]; /* bytes mapped in each */
} vms_progress;

typedef struct {
    unsigned threads;   /* at most VMS_MAX_THREADS (1) */
    vms_kernel kernel;  /* ENOTSUP if this CPU lacks it */
    size_t bucket_size; /* what one thread sorts in its cache, from 4 KiB to 64 MiB (4 MiB) */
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

/* The most that sorting vms_allocate(size, block_size) commits, the data included. */
size_t vms_sort_peak(size_t size, size_t block_size, const vms_sort_settings *settings);

/* "portable", "avx2" or "avx512"; NULL if this CPU lacks the kernel. */
const char *vms_kernel_name(vms_kernel kernel);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
