/* The file is read and written, never mapped: a full disk is then an error, and not SIGBUS. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "dump.h"

/* A chunk is one huge page. With small ones, faults and TLB misses cost more than the work itself. */
enum { CHUNK_BYTES = 2 << 20, CHUNK_FRAMES = CHUNK_BYTES / PAGE_BYTES, TRANSFERS_A_CALL = 1 << 14 };

static size_t most_frames(const struct hprof *dump) {
    double left = dump->limit.share * dump->summary.length - dump->limit.reserved - dump->table_bytes;
    return (left > dump->limit.least ? left : dump->limit.least) / PAGE_BYTES;
}

static char *address_of(const struct pool *pool, size_t frame) {
    return pool->chunks.at[frame / CHUNK_FRAMES] + frame % CHUNK_FRAMES * PAGE_BYTES;
}

static void transfer(struct hprof *dump, char *address, uint32_t block, bool writes) {
    struct pool *pool = &dump->pool;
    if (pool->transfers++ % TRANSFERS_A_CALL == 0) pool->file = dump->scratch();
    if (pool->file < 0) fail(dump, HPROF_STOPPED);
    pool->reads += !writes;
    for (size_t done = 0; done < PAGE_BYTES;) {
        off_t offset = (off_t)(block - 1) * PAGE_BYTES + done;
        ssize_t moved = writes ? pwrite(pool->file, address + done, PAGE_BYTES - done, offset)
                               : pread(pool->file, address + done, PAGE_BYTES - done, offset);
        if (moved > 0) {
            done += moved;
        } else if (!moved || errno != EINTR) {
            dump->summary.error = moved ? errno : EIO;
            fail(dump, HPROF_SCRATCH_FAILED);
        }
    }
}

static void evict(struct hprof *dump, size_t frame) {
    struct pool *pool = &dump->pool;
    struct frame owner = pool->frames.at[frame];
    if (!owner.array) return;
    if (owner.array->pages[owner.page] & DIRTY) {
        uint32_t *block = &owner.array->homes[owner.page].block;
        if (!*block && pool->free_blocks.count) *block = pool->free_blocks.at[--pool->free_blocks.count];
        if (!*block) *block = ++pool->blocks;
        transfer(dump, address_of(pool, frame), *block, true);
        dump->summary.spilled = (uint64_t)pool->blocks * PAGE_BYTES;
    }
    owner.array->pages[owner.page] = 0;
    pool->frames.at[frame].array = NULL;
}

static void add_chunk(struct hprof *dump) {
    struct pool *pool = &dump->pool;
    pool->chunks.at = reserve(dump, pool->chunks.at, &pool->chunks.room, pool->chunks.count + 1, sizeof(char *));
    char *wide = mmap(NULL, 2 * CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wide == MAP_FAILED) fail(dump, HPROF_NO_MEMORY);
    char *chunk = (char *)aligned((uintptr_t)wide, CHUNK_BYTES);
    if (chunk > wide) munmap(wide, chunk - wide);
    munmap(chunk + CHUNK_BYTES, wide + CHUNK_BYTES - chunk);
    if (pool->chunks.count) madvise(chunk, CHUNK_BYTES, MADV_HUGEPAGE);
    pool->chunks.at[pool->chunks.count++] = chunk;
}

/* The clock algorithm: the hand takes away each page's access, and evicts one that has not asked for it back. */
static size_t take_frame(struct hprof *dump) {
    struct pool *pool = &dump->pool;
    while (pool->free_frames.count) {
        size_t frame = pool->free_frames.at[--pool->free_frames.count];
        if (frame < pool->frames.count && !pool->frames.at[frame].array) return frame;
    }
    if (pool->frames.count < most_frames(dump)) {
        if (pool->frames.count == pool->chunks.count * CHUNK_FRAMES) add_chunk(dump);
        APPEND(dump, pool->frames);
        return pool->frames.count - 1;
    }
    shrink_pool(dump);
    for (;;) {
        if (++pool->hand >= pool->frames.count) pool->hand = 0;
        struct frame owner = pool->frames.at[pool->hand];
        if (!owner.array || !(owner.array->pages[owner.page] & READABLE)) break;
        owner.array->pages[owner.page] &= ~(uintptr_t)(READABLE | WRITABLE);
    }
    evict(dump, pool->hand);
    return pool->hand;
}

static void extend(struct hprof *dump, struct paged *array, size_t pages) {
    size_t old = array->room, room = old;
    if (!array->homes) {
        array->homes = grow(dump, NULL, &(size_t){0}, 1, sizeof *array->homes);
        array->next = dump->pool.arrays;
        dump->pool.arrays = array;
    }
    array->homes = grow(dump, array->homes, &room, pages, sizeof *array->homes);
    array->pages = grow(dump, array->pages, &array->room, pages, sizeof *array->pages);
    memset(array->homes + old, 0, (room - old) * sizeof *array->homes);
    memset(array->pages + old, 0, (room - old) * sizeof *array->pages);
}

uintptr_t load_page(struct hprof *dump, struct paged *array, size_t page, enum access access) {
    if (page >= array->room) extend(dump, array, page + 1);
    if (!array->pages[page]) {
        size_t frame = take_frame(dump);
        char *address = address_of(&dump->pool, frame);
        if (array->homes[page].block) transfer(dump, address, array->homes[page].block, false);
        else memset(address, 0, PAGE_BYTES);
        dump->pool.frames.at[frame] = (struct frame){array, page};
        array->homes[page].frame = frame;
        array->pages[page] = (uintptr_t)address;
    }
    return array->pages[page] |= access == WRITABLE ? READABLE | WRITABLE | DIRTY : READABLE;
}

void discard_page(struct hprof *dump, struct paged *array, size_t page) {
    if (page >= array->room) return;
    struct page_home *home = &array->homes[page];
    if (home->block) *APPEND(dump, dump->pool.free_blocks) = home->block;
    if (array->pages[page]) {
        *APPEND(dump, dump->pool.free_frames) = home->frame;
        dump->pool.frames.at[home->frame].array = NULL;
    }
    array->pages[page] = home->block = 0;
}

void discard(struct hprof *dump, struct paged *array) {
    for (size_t page = array->room; page--;) discard_page(dump, array, page);
    array->count = 0;
}

void shrink_pool(struct hprof *dump) {
    struct pool *pool = &dump->pool;
    while (pool->frames.count > most_frames(dump)) {
        evict(dump, pool->frames.count - 1);
        if (--pool->frames.count % CHUNK_FRAMES == 0) munmap(pool->chunks.at[--pool->chunks.count], CHUNK_BYTES);
    }
}

void close_pool(struct pool *pool) {
    for (struct paged *array = pool->arrays; array; array = array->next) free(array->pages), free(array->homes);
    while (pool->chunks.count) munmap(pool->chunks.at[--pool->chunks.count], CHUNK_BYTES);
    free(pool->chunks.at), free(pool->frames.at), free(pool->free_frames.at), free(pool->free_blocks.at);
}
