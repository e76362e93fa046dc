/* Arrays whose length follows the number of objects. Their pages share one pool of memory, and when that is at its
 * limit, those least in use go to a scratch file. So the limit holds for any heap, and only the time depends on it.
 *
 * An array has no end, and reads as zeros where it has not been written. */
#ifndef PAGED_H
#define PAGED_H

#include "store.h"

#ifndef PAGE_BYTES
#define PAGE_BYTES 4096
#endif

/* The low bits of a page's address. Without the first two it is still in memory, but has not been used lately. */
enum access { READABLE = 1, WRITABLE = 2, DIRTY = 4, ACCESS_BITS = 7 };

struct paged {
    uintptr_t *pages; /* 0: not in memory */
    struct page_home { uint32_t frame, block; } *homes; /* in the pool, and in the file counted from 1 */
    size_t room;
    uint64_t count; /* of what has been pushed */
    struct paged *next;
};

struct pool {
    LIST(char *) chunks;
    LIST(struct frame { struct paged *array; size_t page; }) frames;
    LIST(uint32_t) free_frames, free_blocks;
    struct paged *arrays;
    size_t hand;
    uint64_t reads;
    uint32_t blocks, transfers;
    int file;
};

/* The size of `type` must be a power of two. */
#define PAGED(type) union { struct paged paged; type *element; }
#define COUNT(array) ((array).paged.count)
#define ELEMENT(array) __typeof__(*(array).element)
#define LOCATE(dump, array, index, access) \
    ((ELEMENT(array) *)locate(dump, &(array).paged, (uint64_t)(index) * sizeof(ELEMENT(array)), access))

/* These two give a pointer, which is valid until the next use of any array or hash table. */
#define VIEW(dump, array, index) ((const ELEMENT(array) *)LOCATE(dump, array, index, READABLE))
#define EDIT(dump, array, index) LOCATE(dump, array, index, WRITABLE)

#define GET(dump, array, index) ({ *LOCATE(dump, array, index, READABLE); })
#define SET(dump, array, index, ...) ({ ELEMENT(array) set_ = __VA_ARGS__; *EDIT(dump, array, index) = set_; })
#define PUSH(dump, array, ...) SET(dump, array, COUNT(array)++, __VA_ARGS__)
#define LAST(dump, array) GET(dump, array, COUNT(array) - 1)
#define POP(dump, array) TAKE(dump, array, --COUNT(array), 1)
/* Gets an element of an array that is read once, and frees the page `behind` it: -1 going up, and 1 going down. */
#define TAKE(dump, array, index, behind) ({ \
    uint64_t taken_ = (index), byte_ = taken_ * sizeof(ELEMENT(array)); \
    if (byte_ % PAGE_BYTES == 0) discard_page(dump, &(array).paged, byte_ / PAGE_BYTES + (behind)); \
    GET(dump, array, taken_); })
#define PREFETCH(array, index) prefetch(&(array).paged, (uint64_t)(index) * sizeof(ELEMENT(array)))
#define DISCARD(dump, array) discard(dump, &(array).paged)

uintptr_t load_page(struct hprof *dump, struct paged *array, size_t page, enum access access);
void discard_page(struct hprof *dump, struct paged *array, size_t page);
void discard(struct hprof *dump, struct paged *array);
/* Gives back the memory that lists and hash tables have come to need. */
void shrink_pool(struct hprof *dump);
void close_pool(struct pool *pool);

INLINE void *locate(struct hprof *dump, struct paged *array, uint64_t byte, enum access access) {
    size_t page = byte / PAGE_BYTES;
    uintptr_t address = page < array->room ? array->pages[page] : 0;
    if (__builtin_expect(!(address & access), 0)) address = load_page(dump, array, page, access);
    return (char *)(address & ~(uintptr_t)ACCESS_BITS) + byte % PAGE_BYTES;
}

/* Inlined early, or GCC takes it for a function with no effect and drops the call. */
INLINE void prefetch(const struct paged *array, uint64_t byte) {
    if (byte / PAGE_BYTES >= array->room) return;
    __builtin_prefetch((void *)((array->pages[byte / PAGE_BYTES] & ~(uintptr_t)ACCESS_BITS) + byte % PAGE_BYTES));
}

#endif
