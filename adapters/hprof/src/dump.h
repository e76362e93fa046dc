/* What the steps share. In order: scan.c, classes.c, graph.c, search.c with crossings.c, dominators.c,
 * groups.c, totals.c. */
#ifndef DUMP_H
#define DUMP_H

#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "paged.h"

#define MAX_OBJECTS 0x7FFFFFF0u
/* Set in a reference that holds nothing: a weak one, or a frame's use of what something else holds. */
#define IGNORED 0x80000000u

enum { BUFFER_SIZE = 1 << 18, TYPE_BITS = 22, BLOCK_OBJECTS = 32 };
enum basic { OBJECT = 2, BOOLEAN = 4, CHAR, FLOAT, DOUBLE, BYTE, SHORT, INT, LONG };
/* The types of primitive arrays are numbered as their elements are. */
enum { UNKNOWN_TYPE = 1, MIRROR_TYPE = 2, FIRST_CLASS = LONG + 1 };
enum strength { STRONG, SOFT, WEAK };

enum flag {
    REFERRED_TO,
    SHARED,   /* referred to more than once. Any other object's dominator is its one referrer */
    LEAF,     /* it holds nothing */
    NUMBERED, /* by the search */
    VISITED,
    FLAGS,
};

/* A cache line of the directory, for BLOCK_OBJECTS objects. */
struct block {
    uint64_t start; /* of their records */
    uint32_t flags[FLAGS], before;
    uint8_t lengths[BLOCK_OBJECTS];
};

struct bits {
    PAGED(uint64_t) words;
    uint64_t last; /* not yet among them */
    uint32_t used;
};

/* The record that graph.c is writing. */
struct builder {
    uint32_t object, is_leaf;
    uint64_t start, end_of_last;
    struct bits *references;
    uint32_t uncounted, targets[64];
};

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
    uint32_t first_object, last_object;
    uint32_t tally, tally_group; /* the last that was used */
    uint8_t rank, strength, is_dumped, is_thread_local;
    uint8_t is_held; /* by its loader and its instances, and so no root */
};

/* Which of 64 addresses have an object, and the number of the first. */
struct addresses {
    uint64_t bits;
    uint32_t first;
};

struct stray {
    uint64_t place;
    uint32_t object;
};

/* Where an object is in the file. Those up to the next landmark follow it with nothing between them. */
struct landmark {
    uint64_t offset;
    uint32_t object;
};

/* A reference that the search did not follow, because it had been to its target. Both ends are numbers. */
struct crossing {
    uint32_t from, to;
};

/* What the search did with the shared object of that `index`: it crossed to it from `number`, or ENTERED it and gave it
 * that number, or LEFT the last one for the one of that number. */
struct event {
    uint32_t index, number;
};
#define ENTERED 0x80000000u
#define LEFT UINT32_MAX

/* A shared object's number, and the source of the latest crossing to it. */
struct arrival {
    uint32_t number, source;
};

/* An object on the search's path, or its number once it has one, and the nearest shared one above it. */
struct level {
    uint32_t id, anchor;
};

/* The least semidominator on the way up to `ancestor`. */
struct link {
    uint32_t ancestor, best;
};

struct rung {
    uint32_t dominator, jump, depth, object;
};

struct member {
    uint32_t object, group;
};

struct start {
    uint32_t object, root;
};

struct hprof {
    jmp_buf failed;
    hprof_read *read;
    hprof_step *step;
    hprof_scratch *scratch;
    struct hprof_summary summary;

    struct hprof_limit limit;
    struct pool pool;
    uint64_t table_bytes; /* of all lists and hash tables */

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

    PAGED(struct addresses) addresses, stray_addresses;
    PAGED(struct stray) strays;
    PAGED(uint32_t) stray_numbers;
    struct table regions;
    uint64_t last_region, address_bits;
    uint32_t last_region_at;

    uint32_t objects, type_bits, object_bits;
    PAGED(struct block) directory;
    struct bits records, long_records;
    struct builder builder;
    PAGED(struct landmark) landmarks;
    uint32_t next_in_file; /* the object that hprof_values stopped before, or 0 */

    PAGED(struct start) starts;
    size_t firm_starts;
    LIST(uint32_t) held_classes;
    PAGED(struct level) path;
    PAGED(uint32_t) pending;
    PAGED(struct event) events;
    uint64_t events_taken;
    uint32_t anchor; /* as of the last event taken */
    PAGED(struct arrival) arrivals; /* for each SHARED object */
    PAGED(struct crossing) crossings[2];

    /* By number, which is the order of a depth-first search. `finished` has a bit for each. */
    uint32_t numbered;
    PAGED(uint32_t) object_with, parent, semi, finished;
    PAGED(struct link) links;
    PAGED(struct rung) rungs;

    /* For each NUMBERED object: its dominator until it has a group, and then that. */
    PAGED(uint32_t) owners;
    PAGED(struct member) queue, postponed;
    PAGED(uint32_t) referents[WEAK + 1];
    LIST(struct hprof_group) groups;
    LIST(struct hprof_tally) tallies;
    struct table steps, tally_by_key;
};

void scan_file(struct hprof *dump);
void lay_out_classes(struct hprof *dump);
void build_graph(struct hprof *dump);
void search_from_roots(struct hprof *dump);
void take_events(struct hprof *dump);
void end_crossings(struct hprof *dump, uint32_t shared);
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

static inline bool holds(uint32_t reference) { return (int32_t)reference > 0; }

static inline uint64_t aligned(uint64_t size, uint64_t to) { return (size + to - 1) & -to; }

static inline uint32_t bits_in(uint32_t value) { return 32 - __builtin_clz(value | 1); }

#endif
