/* A queue of physical blocks. Linux has no handle for an anonymous page, so a block is known by the address
 * where it lies: one of the pool's own slots, or wherever its last user left it.
 *
 * Threads may share a pool. The fault handler may call all but pool_open and pool_close.
 */
#pragma once

#include "common.h"

struct pool {
    size_t block_size, slot_count, capacity;
    char *slots;
    char **queue;
    size_t head, tail; /* they only grow; the queue is a ring */
    bool locked;
};

/* The pool starts with a block in each of its slots, and can queue `capacity` blocks. */
int pool_open(struct pool *pool, size_t block_size, size_t slot_count, size_t capacity);
void pool_close(struct pool *pool);

/* Queues the block at `at` and leaves it there until it is taken. */
void pool_give(struct pool *pool, char *at);

/* Where the next block lies, now out of the queue, or NULL. The newest is the likeliest to be cached. */
char *pool_oldest(struct pool *pool);
char *pool_newest(struct pool *pool);
