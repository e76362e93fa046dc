/* Virtual-memory streams. The conventions of vmstream.h hold here too.
 *
 * A stream is a reserved range behind a plain pointer. Touching it maps in a block from a fixed pool, and
 * the blocks behind are recycled, so a stream of any length commits block_count * block_size bytes.
 *
 *     vms_stream *stream = vms_stream_from_file(fd, NULL);
 *     const char *text = vms_stream_reader(stream);
 *     for (size_t i = 0; i < file_size; i++) lines += text[i] == '\n';
 *     vms_stream_close(stream);
 *
 * To link, with V as this library's folder (hmtop/_adapters/vmstream once installed):
 *
 *     cc lines.c -I$V/include -L$V/lib -Wl,-rpath,$V/lib -lvmstream
 *
 * One writer and one reader each move forwards. Each may use its current block and the one before, so an
 * access may straddle two blocks. memcpy and memset touch their range in any order, so give them at most a
 * block's size at a time. Bytes that the writer skipped are unspecified. System calls do not fault: they
 * fail with EFAULT on a block that has not been touched yet.
 *
 * Touching a recycled block, a block that nobody has written or a block past the end prints the cause to
 * standard error, and is then handled as any other segmentation fault.
 *
 * Opening a stream installs a SIGSEGV handler, and closing the last one removes it. Faults outside streams
 * go to the handler that was there before. A handler installed later must pass faults on in the same way.
 * A thread that touches a stream must not block SIGSEGV. A child of fork() must not use its parent's streams.
 *
 * Linux's mremap and SIGSEGV stand in for the paper's AWE and vectored exceptions, and before Linux 5.7 blocks
 * are copied instead of moved. In the paper's single buffer the reader's faults free blocks. Here the writer's
 * do, since a reader that follows within the writer's block never faults. Only on x86-64 does a model with one
 * view catch a read of a block that nobody has written. A stream needs at most three mappings a block and 16 more.
 */
#ifndef VMSTREAM_STREAMS_H
#define VMSTREAM_STREAMS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    /* One view, whose oldest block is moved to the front at each fault. Nobody waits: the reader must stay
     * within block_count blocks of the writer, and fails if it does not. */
    VMS_SINGLE_BUFFER,
    /* A write view and a read-only view, for two threads. Each waits in its fault for the other, so the
     * reader must read to the end. With a file, a thread of the library's is the other side. */
    VMS_PRODUCER_CONSUMER,
    /* The paper's virtual data streaming. As VMS_SINGLE_BUFFER, but a fault decommits the oldest block and
     * commits zeroed pages, which is slower. */
    VMS_COMMIT,
} vms_model;

typedef struct {
    vms_model model;
    size_t block_size;  /* a multiple of the page size (2 MiB: a huge page moves as cheaply as a small one) */
    size_t block_count; /* at least 4 (8) */
} vms_stream_settings;

typedef struct {
    uint64_t faults;
    uint64_t mapping_ns; /* spent mapping, moving and protecting blocks, by all threads together */
    uint64_t committed;
    uint64_t reserved;
    uint64_t held_from, held_to; /* the offsets between which the stream has blocks */
} vms_stream_stats;

typedef struct vms_stream vms_stream;

/* A stream of at most `length` bytes. `settings` may be NULL, here and below. EINVAL for bad settings, and
 * ENOMEM if the pool could take the process past vm.max_map_count. */
vms_stream *vms_stream_open(size_t length, const vms_stream_settings *settings);

/* A stream whose reader sees the regular file `fd`. As with mmap, a failed read raises SIGBUS. */
vms_stream *vms_stream_from_file(int fd, const vms_stream_settings *settings);

/* A stream whose writer replaces the contents of the regular file `fd` with at most `length` bytes. The file
 * is whole only once vms_stream_finish has returned 0. Neither function closes `fd` or moves its offset. */
vms_stream *vms_stream_to_file(int fd, size_t length, const vms_stream_settings *settings);

/* Where the stream starts. NULL for the side that is a file. */
void *vms_stream_writer(vms_stream *stream);
const void *vms_stream_reader(vms_stream *stream);

/* The writer says that the stream ends after `length` bytes, which hands on its last blocks. Returns the
 * first failure to write the file, or EINVAL if the writer never came that far or has finished already. */
int vms_stream_finish(vms_stream *stream, size_t length);

/* For a reader that does not know the length: how many bytes there are from `offset`, which is in its
 * current block or the next, to the end of that block. 0 is the end of the stream. VMS_PRODUCER_CONSUMER
 * waits for the writer. The bytes are touched, so they may be given to a system call. */
size_t vms_stream_available(vms_stream *stream, size_t offset);

/* Any thread may call this while the stream is in use. */
vms_stream_stats vms_stream_statistics(const vms_stream *stream);

/* No other thread of the caller's may still be using the stream. NULL is ignored. */
void vms_stream_close(vms_stream *stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
