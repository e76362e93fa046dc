#include "pool.h"

#include <sched.h>

#include "pages.h"

/* A mutex may not be used in a signal handler, and this is held for a few instructions. */
static void lock(struct pool *pool) {
    while (__atomic_test_and_set(&pool->locked, __ATOMIC_ACQUIRE)) sched_yield();
}

static void unlock(struct pool *pool) { __atomic_clear(&pool->locked, __ATOMIC_RELEASE); }

int pool_open(struct pool *pool, size_t block_size, size_t slot_count, size_t capacity) {
    *pool = (struct pool){.block_size = block_size, .slot_count = slot_count, .capacity = capacity};
    pool->slots = pages_allocate(slot_count * block_size);
    pool->queue = calloc(capacity, sizeof *pool->queue);
    if (!pool->slots || !pool->queue) return ENOMEM;
    size_t page = page_size();
    for (size_t offset = 0; offset < slot_count * block_size; offset += page) pool->slots[offset] = 0;
    pages_keep_small(pool->slots, slot_count * block_size);
    for (size_t slot = 0; slot < slot_count; slot++) pool_give(pool, pool->slots + slot * block_size);
    return 0;
}

void pool_close(struct pool *pool) {
    pages_release(pool->slots, pool->slot_count * pool->block_size);
    free(pool->queue);
}

void pool_give(struct pool *pool, char *at) {
    lock(pool);
    pool->queue[pool->tail++ % pool->capacity] = at;
    unlock(pool);
}

char *pool_oldest(struct pool *pool) {
    lock(pool);
    char *at = pool->head < pool->tail ? pool->queue[pool->head++ % pool->capacity] : NULL;
    unlock(pool);
    return at;
}

char *pool_newest(struct pool *pool) {
    lock(pool);
    char *at = pool->head < pool->tail ? pool->queue[--pool->tail % pool->capacity] : NULL;
    unlock(pool);
    return at;
}
