/* What the steps share. In order: scan.c, classes.c, graph.c, search.c, dominators.c, groups.c, totals.c. */
#ifndef DUMP_H
#define DUMP_H

#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "store.h"

#define MAX_OBJECTS 0x7FFFFFF0u
/* Set in a reference that holds nothing: a weak one, or a frame's use of what something else holds. */
#define IGNORED 0x80000000u

enum { BUFFER_SIZE = 1 << 18, TYPE_BITS = 22, PAGE_WORDS = 128, AHEAD = 12 };
enum basic { OBJECT = 2, BOOLEAN = 4, CHAR, FLOAT, DOUBLE, BYTE, SHORT, INT, LONG };
/* The types of primitive arrays are numbered as their elements are. */
enum { UNKNOWN_TYPE = 1, MIRROR_TYPE = 2, FIRST_CLASS = LONG + 1 };
enum strength { STRONG, SOFT, WEAK };

/* An object is a record of 32-bit words. The first has its type, its shape and a spare byte.
 *   INSTANCE     first, a reference for each of the type's slots. The last is to its class, if `is_held`
 *   ELEMENTS     first, length, count, the references that are not null
 *   PRIMITIVES   first, length, the offset of the values in the file (the spare byte extends it)
 *   MIRROR       first, the type that it stands for, count, a reference for each static and for its loader */
enum shape { INSTANCE, ELEMENTS, PRIMITIVES, MIRROR };

/* A reference in an instance, inherited or not. */
struct slot {
    uint32_t offset, field, label, ignored;
};

struct layout {
    uint64_t id, super, loader, domain;
    uint32_t first_static, statics, first_field, fields;
    uint32_t first_slot, slots, size, mirror_size;
    uint32_t referent; /* its slot, counted from 1 */
    uint32_t loaders;  /* how many of its instances have defined a class */
    uint32_t twin;     /* the class whose fields label its own: itself, or the same one of another loader */
    uint8_t rank, strength, is_dumped, is_thread_local;
    uint8_t is_held; /* by its loader and its instances, and so no root */
};

/* Which of 64 addresses have an object, and the number of the first. */
struct addresses {
    uint64_t bits;
    uint32_t first;
};

/* A reference that the search did not follow, because it had been to its target. */
struct crossing {
    uint32_t from, next;
};

struct start {
    uint32_t object, root;
};

struct hprof {
    jmp_buf failed;
    hprof_read *read;
    hprof_step *step;
    struct hprof_summary summary;

    /* The file: `next` to `end` of the buffer are unread, and `end` is at `offset`. */
    jmp_buf ended;
    uint8_t *buffer, *next, *end;
    uint64_t offset, first_record;
    uint32_t id_size;

    LIST(char) text;
    LIST(struct hprof_type) types;
    LIST(struct layout) layouts;
    LIST(struct hprof_field) fields;
    LIST(struct slot) slots;
    LIST(struct hprof_root) roots;
    LIST(struct hprof_frame) frames, known_frames;
    struct table symbols, type_by_id, type_by_serial, frame_by_id, type_by_loader, twin_by_name;
    uint32_t array_base[LONG + 1];

    LIST(struct addresses) addresses;
    struct table pages;
    uint64_t last_page, address_bits;
    uint32_t last_page_at;

    uint32_t objects;
    uint32_t *record_at, *words;
    uint64_t word_count, word_room;

    /* `number` is by object. The others are by number, which is the order of a depth-first search. */
    uint32_t reached, *number, *parent, *semi, *ancestor, *best;
    LIST(struct crossing) crossings;
    LIST(struct start) starts;
    size_t firm_starts;
    LIST(uint32_t) held_classes;

    uint32_t *dominator, *group_of, *queue;
    LIST(uint32_t) postponed;
    LIST(struct hprof_group) groups;
    LIST(struct hprof_tally) tallies;
    struct table steps, tally_by_key;
};

void scan_file(struct hprof *dump);
void lay_out_classes(struct hprof *dump);
void build_graph(struct hprof *dump);
void search_from_roots(struct hprof *dump);
void find_dominators(struct hprof *dump);
void form_groups(struct hprof *dump);
void add_up(struct hprof *dump);

uint32_t type_for(struct hprof *dump, uint64_t id);

static inline bool is_called(const struct hprof *dump, uint64_t symbol, const char *name) {
    return !strcmp(hprof_symbol(dump, symbol), name);
}

/* 0 for what is not a type of value. */
static inline uint32_t width_of(uint32_t basic, uint32_t reference) {
    return basic == OBJECT ? reference : basic >= BOOLEAN && basic <= LONG ? 1u << (basic & 3) : 0;
}

static inline uint32_t *record_of(const struct hprof *dump, uint32_t object) {
    return dump->words + dump->record_at[object];
}

static inline uint32_t type_in(const uint32_t *record) { return *record & ((1u << TYPE_BITS) - 1); }

static inline enum shape shape_in(const uint32_t *record) { return *record >> TYPE_BITS & 3; }

static inline const struct layout *layout_in(const struct hprof *dump, const uint32_t *record) {
    return &dump->layouts.at[type_in(record)];
}

static inline uint32_t *references_in(const struct hprof *dump, uint32_t *record, uint32_t *count) {
    enum shape shape = shape_in(record);
    *count = shape == INSTANCE ? layout_in(dump, record)->slots : shape == PRIMITIVES ? 0 : record[2];
    return record + (shape == INSTANCE ? 1 : 3);
}

/* A hash table's elements are all over the heap. Asking for them in stages overlaps the waits for memory. */
static inline void fetch_ahead(const struct hprof *dump, const uint32_t *objects, uint32_t left) {
    if (left > 2 * AHEAD) __builtin_prefetch(&dump->record_at[objects[2 * AHEAD] & ~IGNORED]);
    if (left > AHEAD) __builtin_prefetch(record_of(dump, objects[AHEAD] & ~IGNORED));
}

static inline bool holds(uint32_t reference) { return (int32_t)reference > 0; }

static inline uint64_t aligned(uint64_t size, uint64_t to) { return (size + to - 1) & -to; }

/* As it was in the JVM, not as it is in the file. */
static inline uint64_t size_in(const struct hprof *dump, const uint32_t *record) {
    enum shape shape = shape_in(record);
    if (shape == INSTANCE) return layout_in(dump, record)->size;
    if (shape == MIRROR) return dump->layouts.at[record[1]].mirror_size;
    uint32_t basic = shape == ELEMENTS ? OBJECT : type_in(record);
    uint64_t values = (uint64_t)record[1] * width_of(basic, dump->summary.reference);
    return aligned(dump->array_base[basic] + values, dump->summary.alignment);
}

#endif
