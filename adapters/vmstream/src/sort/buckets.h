/* The sort's buckets. As a stream is, each is a range as large as the whole input, of which only what has
 * been written is committed. Blocks go from the input to the buckets as it is consumed, and back as the sorted
 * output is written.
 *
 * The sort knows when it reaches a new block, so it asks for it where a stream's user would fault. That
 * saves a signal per block and keeps a handler out of the caller's process.
 */
#pragma once

#include "../buffer.h"
#include "../pool.h"
#include "job.h"

/* Threads share a bucket by claiming chunks of it, so more threads do not mean more half-empty blocks. */
struct chunk {
    char *next, *end;
};

struct bucket {
    char *start;
    uint64_t size, mapped;
    struct chunk *chunks; /* one for each thread */
    char *output;         /* its place in the result */
};

struct buckets {
    struct job *job;
    const struct buffer *buffer;
    char *data;
    size_t size, count, block_size, chunk_size, stride, mappings;
    char *range;
    struct chunk *chunks;
    bool *drained; /* for each block of the buffer */
    struct pool pool;
    pthread_mutex_t mapping;
    uint64_t fresh; /* bytes committed beyond the data, modulo 2^64 */
    uint64_t failed;
    struct bucket each[VMS_MAX_BUCKETS];
};

/* During output, a thread has a block that is part empty at each end of its bucket's place, and one on the way. */
enum { BLOCKS_IN_HAND = 3 };

/* How many blocks beyond the data the buckets can need during distribution. */
size_t buckets_spare_blocks(size_t count, unsigned threads, size_t block_size);

/* NULL if the data cannot be streamed, and then nothing has changed. */
struct buckets *buckets_open(struct job *job, char *data, size_t size);
/* EIO if a mapping failed on the way. */
int buckets_close(struct buckets *buckets);

/* Distribution. A claim gives a new chunk of the bucket, or NULL once a mapping has failed. */
void *buckets_claim(struct buckets *buckets, size_t index);
/* A thread has done with a bucket, and its next item would have gone to `next`. */
void buckets_leave(struct buckets *buckets, size_t index, unsigned thread, void *next);
void buckets_consumed(struct buckets *buckets, char *from, char *to);
/* Call once, between distribution and output. Makes each bucket one run of items, finds its place, and gives
 * the kernel every page that holds none, to make room for the scratch. */
void buckets_settle(struct buckets *buckets);

/* Output. Moves the blocks of a bucket that has been read to its place. What they hold there is unspecified. */
bool bucket_to_output(struct buckets *buckets, struct bucket *bucket);
/* The same, but its items go too, a block at a time. */
bool bucket_copy_to_output(struct buckets *buckets, struct bucket *bucket);
