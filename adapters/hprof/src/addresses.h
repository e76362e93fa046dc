/* From an address to an object's number: one bit for each 8 bytes of heap, and a count of the bits before it.
 * That is a twentieth of the size of a hash table of objects, and neighbours share a cache line.
 *
 * Objects are numbered in the order of the file, which is mostly that of their addresses. The others are strays, and
 * have their numbers listed. With ZGC and Shenandoah most are. */
#ifndef ADDRESSES_H
#define ADDRESSES_H

#include "input.h"

enum { REGION_BITS = 1 << 14 };

/* HotSpot's addresses are multiples of 8. Other writers' get regions of their own. */
static inline uint64_t bit_for(uint64_t id) { return id >> 3 | id << 61; }

/* Its bit among those of the regions that have objects. They start at REGION_BITS, so 0 is none. */
INLINE uint64_t place_of(struct hprof *dump, uint64_t id) {
    uint64_t region = bit_for(id) / REGION_BITS;
    if (region != dump->last_region || !dump->last_region_at) {
        dump->last_region = region;
        dump->last_region_at = table_get(&dump->regions, region);
        if (!dump->last_region_at) return 0;
    }
    return (uint64_t)dump->last_region_at * REGION_BITS + bit_for(id) % REGION_BITS;
}

static inline uint32_t number_in(struct addresses near, uint64_t place) {
    return near.first + __builtin_popcountll(near.bits & ((1ull << place % 64) - 1));
}

INLINE uint32_t object_in(struct hprof *dump, uint64_t place) {
    if (!place) return 0;
    struct addresses near = GET(dump, dump->addresses, place / 64);
    if (near.bits >> place % 64 & 1) return number_in(near, place);
    near = GET(dump, dump->stray_addresses, place / 64);
    return near.bits >> place % 64 & 1 ? GET(dump, dump->stray_numbers, number_in(near, place)) : 0;
}

static inline uint32_t object_at(struct hprof *dump, uint64_t id) {
    return id ? object_in(dump, place_of(dump, id)) : 0;
}

/* Gives the next number to an address that has none. */
static inline void note_address(struct hprof *dump, uint64_t id) {
    if (!id) return;
    if (dump->objects == MAX_OBJECTS) fail(dump, HPROF_TOO_LARGE);
    uint64_t place = place_of(dump, id);
    if (!place) {
        /* No heap is this sparse, and a region takes 4 KiB. */
        if (dump->regions.count > 32768 + position(dump) / 1024) stop_reading(dump, HPROF_DAMAGED);
        table_put(dump, &dump->regions, bit_for(id) / REGION_BITS, dump->regions.count + 1);
        place = place_of(dump, id);
    }
    uint64_t bit = 1ull << place % 64;
    struct addresses *near = EDIT(dump, dump->addresses, place / 64);
    if (!near->bits) near->first = dump->objects + 1;
    if (near->bits >= bit || number_in(*near, place) != dump->objects + 1) {
        if (near->bits & bit || GET(dump, dump->stray_addresses, place / 64).bits & bit) return;
        PUSH(dump, dump->strays, {place, dump->objects + 1});
        near = EDIT(dump, dump->stray_addresses, place / 64);
    }
    near->bits |= bit;
    dump->objects++;
    dump->address_bits |= id;
}

static inline void list_strays(struct hprof *dump) {
    uint32_t listed = 1;
    for (uint64_t at = 0; at < COUNT(dump->strays); at++) {
        struct stray stray = TAKE(dump, dump->strays, at, -1);
        struct addresses *near = EDIT(dump, dump->stray_addresses, stray.place / 64);
        if (!near->first) near->first = listed, listed += __builtin_popcountll(near->bits);
        uint32_t index = number_in(*near, stray.place);
        SET(dump, dump->stray_numbers, index, stray.object);
    }
    DISCARD(dump, dump->strays);
}

#endif
