/* From an address to an object's number: one bit for each 8 bytes of heap, and a count of the bits before it.
 * That is a twentieth of the size of a hash table of objects, and neighbours share a cache line. */
#ifndef ADDRESSES_H
#define ADDRESSES_H

#include "input.h"

/* HotSpot's addresses are multiples of 8. Other writers' get pages of their own. */
static inline uint64_t bit_for(uint64_t id) { return id >> 3 | id << 61; }

static inline struct addresses *addresses_near(struct hprof *dump, uint64_t bit) {
    uint64_t page = bit / 64 / PAGE_WORDS;
    if (page != dump->last_page || !dump->last_page_at) {
        dump->last_page = page;
        dump->last_page_at = table_get(&dump->pages, page);
        if (!dump->last_page_at) return NULL;
    }
    return &dump->addresses.at[dump->last_page_at - 1 + bit / 64 % PAGE_WORDS];
}

static inline void note_address(struct hprof *dump, uint64_t id) {
    uint64_t bit = bit_for(id);
    struct addresses *near = addresses_near(dump, bit);
    if (!near) {
        /* No heap is this sparse, and a page takes 2 KiB. */
        if (dump->pages.count > 65536 + position(dump) / 512) stop_reading(dump, HPROF_DAMAGED);
        table_put(dump, &dump->pages, bit / 64 / PAGE_WORDS, dump->addresses.count + 1);
        for (int word = 0; word < PAGE_WORDS; word++) APPEND(dump, dump->addresses);
        near = addresses_near(dump, bit);
    }
    near->bits |= 1ull << bit % 64;
    dump->address_bits |= id;
}

static inline uint32_t object_at(struct hprof *dump, uint64_t id) {
    uint64_t bit = bit_for(id);
    const struct addresses *near = id ? addresses_near(dump, bit) : NULL;
    if (!near || !(near->bits >> bit % 64 & 1)) return 0;
    return near->first + __builtin_popcountll(near->bits & ((1ull << bit % 64) - 1));
}

#endif
