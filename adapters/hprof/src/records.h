/* The graph of objects, packed into 2 bytes for each in a directory, and a record of a few more.
 *
 * A record starts on a byte, and is a run of bits:
 *   its shape in 2, and its type in `type_bits`. A mirror has the type that it stands for
 *   an array's length: 0 and 7 bits, or 1 and 32
 *   its references. If there may be over MAX_INLINE, their position in `long_records` instead
 * An instance has a reference for each slot of its type, and a mirror for each static, its loader and its domain. An
 * array has those that are not null, and then a null.
 *
 * A reference is its `enum reach` in 2 bits. Unless it is null, a bit follows that is set if it holds nothing, and
 * then its target. */
#ifndef RECORDS_H
#define RECORDS_H

#include <endian.h>

#include "dump.h"

enum shape { INSTANCE, ELEMENTS, PRIMITIVES, MIRROR };
/* The first two kinds of target are counted from the object itself. */
enum reach { NULL_REFERENCE, NEAR, MIDDLING, FAR };
enum { NEAR_BITS = 5, MIDDLING_BITS = 13, SHORT_LENGTH_BITS = 7, POSITION_BITS = 48, MAX_INLINE = 56, BATCH = 64 };

/* An object's record, and how far its references have been read. */
struct record {
    uint32_t object, type, length;
    uint32_t count, done; /* of its references */
    enum shape shape;
    uint64_t position; /* in bits */
};

/* `target` has IGNORED set if it holds nothing. */
struct reference {
    uint32_t target, index;
    uint64_t position;
};

static inline uint32_t bit_of(uint32_t object) { return 1u << object % BLOCK_OBJECTS; }

static inline const struct block *block_of(struct hprof *dump, uint32_t object) {
    return VIEW(dump, dump->directory, object / BLOCK_OBJECTS);
}

static inline bool has_flag(struct hprof *dump, uint32_t object, enum flag flag) {
    return block_of(dump, object)->flags[flag] & bit_of(object);
}

static inline void set_flag(struct hprof *dump, uint32_t object, enum flag flag) {
    EDIT(dump, dump->directory, object / BLOCK_OBJECTS)->flags[flag] |= bit_of(object);
}

static inline void count_reference(struct hprof *dump, uint32_t object) {
    uint32_t *flags = EDIT(dump, dump->directory, object / BLOCK_OBJECTS)->flags;
    flags[SHARED] |= flags[REFERRED_TO] & bit_of(object);
    flags[REFERRED_TO] |= bit_of(object);
}

/* How many objects before it have the flag that `index_objects` was last given. */
static inline uint32_t index_of(struct hprof *dump, uint32_t object, enum flag flag) {
    const struct block *block = block_of(dump, object);
    return block->before + __builtin_popcount(block->flags[flag] & (bit_of(object) - 1));
}

/* Also clears VISITED, for a new walk. Returns how many have the flag. */
static inline uint32_t index_objects(struct hprof *dump, enum flag flag) {
    uint32_t count = 0;
    for (uint32_t at = 0; at <= dump->objects / BLOCK_OBJECTS; at++) {
        struct block *block = EDIT(dump, dump->directory, at);
        block->before = count;
        block->flags[VISITED] = 0;
        count += __builtin_popcount(block->flags[flag]);
    }
    return count;
}

/* In bytes. The lengths before its own are summed eight at a time. */
INLINE uint64_t start_of(const struct block *block, uint32_t object) {
    static const uint64_t masks[8] = {-1ull, -1ull, -1ull, -1ull}, EVEN = 0x00FF00FF00FF00FF;
    uint64_t sums = 0;
#pragma GCC unroll 4
    for (int at = 0; at < BLOCK_OBJECTS; at += 8) {
        uint64_t lengths, mask;
        memcpy(&lengths, block->lengths + at, 8);
        memcpy(&mask, (const char *)masks + BLOCK_OBJECTS - object % BLOCK_OBJECTS + at, 8);
        sums += (lengths & mask & EVEN) + ((lengths & mask) >> 8 & EVEN);
    }
    return block->start + (sums * 0x0001000100010001 >> 48);
}

static inline uint64_t low_bits(uint64_t bits, uint32_t count) { return bits & ((1ull << count) - 1); }

/* At least 57 of them. */
INLINE uint64_t bits_at(struct hprof *dump, struct bits *bits, uint64_t position) {
    uint64_t word;
    if (__builtin_expect(position / 8 % PAGE_BYTES > PAGE_BYTES - 8, 0)) {
        word = le64toh(GET(dump, bits->words, position / 64)) >> position % 64;
        return word | le64toh(GET(dump, bits->words, position / 64 + 1)) << (64 - position % 64);
    }
    memcpy(&word, locate(dump, &bits->words.paged, position / 8, READABLE), 8);
    return le64toh(word) >> position % 8;
}

static inline uint32_t reference_count(const struct hprof *dump, enum shape shape, uint32_t type, uint32_t length) {
    const struct layout *layout = &dump->layouts.at[type];
    if (shape == INSTANCE) return layout->slots;
    return shape == PRIMITIVES ? 0 : shape == ELEMENTS ? length : layout->statics + 2;
}

static inline struct bits *references_of(struct hprof *dump, const struct record *record) {
    return record->count > MAX_INLINE ? &dump->long_records : &dump->records;
}

INLINE struct record record_of(struct hprof *dump, uint32_t object) {
    uint64_t position = 8 * start_of(block_of(dump, object), object), bits = bits_at(dump, &dump->records, position);
    struct record record = {.object = object, .shape = bits & 3, .type = low_bits(bits >> 2, dump->type_bits)};
    record.position = position + 2 + dump->type_bits;
    if (record.shape == ELEMENTS || record.shape == PRIMITIVES) {
        bits >>= 2 + dump->type_bits;
        uint32_t width = bits & 1 ? 32 : SHORT_LENGTH_BITS;
        record.length = low_bits(bits >> 1, width);
        record.position += 1 + width;
    }
    record.count = reference_count(dump, record.shape, record.type, record.length);
    if (record.count > MAX_INLINE)
        record.position = low_bits(bits_at(dump, &dump->records, record.position), POSITION_BITS);
    return record;
}

static inline uint32_t width_for(const struct hprof *dump, enum reach reach) {
    return reach == FAR ? dump->object_bits : reach == NEAR ? NEAR_BITS : MIDDLING_BITS;
}

/* What is added to a target of that reach before it is stored. */
static inline uint32_t bias_for(uint32_t object, enum reach reach) {
    return reach == FAR ? 0 : (reach == NEAR ? 1u << (NEAR_BITS - 1) : 1u << (MIDDLING_BITS - 1)) - object;
}

/* The next that is not null. Its target is 0 past the last. */
INLINE struct reference next_reference(struct hprof *dump, struct record *record) {
    while (record->done < record->count) {
        uint64_t position = record->position, bits = bits_at(dump, references_of(dump, record), position);
        enum reach reach = bits & 3;
        if (reach) {
            uint32_t width = width_for(dump, reach);
            uint32_t target = low_bits(bits >> 3, width) - bias_for(record->object, reach);
            record->position += 3 + width;
            return (struct reference){target | (bits & 4 ? IGNORED : 0), record->done++, position};
        }
        record->position += 2;
        record->done = record->shape == ELEMENTS ? record->count : record->done + 1;
    }
    return (struct reference){0};
}

/* Up to BATCH of those that hold something. A hash table's elements are all over the heap, and taking many at once
 * overlaps the waits for memory. */
INLINE uint32_t next_batch(struct hprof *dump, struct record *record, struct reference *batch) {
    uint32_t count = 0;
    while (count < BATCH && record->done < record->count) {
        struct reference reference = next_reference(dump, record);
        if (!holds(reference.target)) continue;
        PREFETCH(dump->directory, reference.target / BLOCK_OBJECTS);
        batch[count++] = reference;
    }
    return count;
}

static inline bool is_far(uint32_t object, uint32_t other) { return object - other + 256 > 512; }

#define PREFETCH_RECORD(dump, object) PREFETCH((dump)->records.words, start_of(block_of(dump, object), object) / 8)

static inline void ignore_reference(struct hprof *dump, const struct record *record, struct reference reference) {
    uint64_t bit = reference.position + 2;
    *EDIT(dump, references_of(dump, record)->words, bit / 64) |= htole64(1ull << bit % 64);
}

/* In a slot counted from 1, or in that element of those that are not null. */
static inline uint32_t target_in(struct hprof *dump, struct record record, uint64_t slot) {
    while (record.done < slot && record.done < record.count) {
        struct reference reference = next_reference(dump, &record);
        if (reference.index + 1ull == slot) return reference.target & ~IGNORED;
    }
    return 0;
}

static inline uint32_t type_in(const struct record *record) {
    return record->shape == MIRROR ? MIRROR_TYPE : record->type;
}

static inline struct layout *layout_in(const struct hprof *dump, const struct record *record) {
    return &dump->layouts.at[type_in(record)];
}

/* As it was in the JVM, not as it is in the file. */
INLINE uint64_t size_in(const struct hprof *dump, const struct record *record) {
    if (record->shape == INSTANCE) return dump->layouts.at[record->type].size;
    if (record->shape == MIRROR) return dump->layouts.at[record->type].mirror_size;
    uint32_t basic = record->shape == ELEMENTS ? OBJECT : record->type;
    uint64_t values = (uint64_t)record->length * width_of(basic, dump->summary.reference);
    return aligned(dump->array_base[basic] + values, dump->summary.alignment);
}

/* Leaves what a soft or weak reference refers to for totals.c. */
INLINE void note_referent(struct hprof *dump, const struct record *record) {
    const struct layout *layout = layout_in(dump, record);
    if (!layout->referent || record->shape != INSTANCE) return;
    uint32_t referent = target_in(dump, *record, layout->referent);
    if (referent) PUSH(dump, dump->referents[layout->strength], referent);
}

#endif
