/* Finds who holds the objects of a HotSpot heap dump.
 *
 * Call hprof_open, hprof_scan, hprof_rank for each class whose fields may be holders, then hprof_analyze.
 * The result is a tree of groups. A group is all the objects that are dominated through one chain of ranked
 * fields, so a million list nodes, or one field of a million records, make one group.
 *
 * Objects, types, fields and groups are numbered from 1, and 0 is none. hmtop/analyzer/dump/declarations.py mirrors
 * these declarations. */
#ifndef HPROF_H
#define HPROF_H

#include <stddef.h>
#include <stdint.h>

#define HPROF_API __attribute__((visibility("default")))

enum hprof_status { HPROF_OK, HPROF_NOT_A_DUMP, HPROF_NO_MEMORY, HPROF_TOO_LARGE, HPROF_STOPPED, HPROF_SCRATCH_FAILED };
enum hprof_ending { HPROF_WHOLE, HPROF_CUT, HPROF_DAMAGED };
enum hprof_root_kind { HPROF_GLOBAL, HPROF_THREAD, HPROF_LOCAL, HPROF_ORPHAN };
enum hprof_table { HPROF_TYPES, HPROF_FIELDS, HPROF_ROOTS, HPROF_FRAMES, HPROF_GROUPS, HPROF_TALLIES };

/* Set in a label whose field holds the ThreadLocal under which the objects are kept. */
#define HPROF_THREAD_LOCAL (1u << 23)

/* As pread: 0 at the end. A negative result stops the work. */
typedef int64_t hprof_read(void *into, uint64_t length, uint64_t offset);
/* Told of each step after the file has been read, from 1 to 3. Nonzero stops the work. */
typedef int hprof_step(int step);
/* Gives the descriptor of a file for what does not fit in memory. It is asked at the first need, and again now and
 * then. A negative result stops the work. */
typedef int hprof_scratch(void);

/* The memory to stay within: `share` of the dump's length, less the bytes `reserved` for the caller, and at the end
 * `per_group` more for each group. The objects get `least` in any case. */
struct hprof_limit {
    double share;
    uint64_t reserved, per_group, least;
};

struct hprof_type {
    uint64_t name;
    uint64_t objects, bytes; /* that can be reached */
};

struct hprof_field {
    uint64_t name, value; /* only a static has a value */
    uint32_t owner;
    uint16_t basic, is_static;
};

struct hprof_root {
    uint64_t id;
    uint32_t kind, thread, depth, object; /* depth 0 is the innermost frame */
};

/* Each thread's are together, innermost first. */
struct hprof_frame {
    uint64_t method, source;
    uint32_t type, thread;
    int32_t line, depth;
};

struct hprof_group {
    uint64_t retained;
    uint32_t objects; /* retained */
    uint32_t parent;  /* the group that dominates it */
    uint32_t via;     /* the group that refers to it. If that is not the parent, its objects are shared */
    uint32_t label;   /* the field that refers to it */
    uint32_t root;    /* or the root, counted from 1 */
    uint32_t heads;   /* how many objects are referred to in that way */
    uint32_t head;    /* the first of them */
    uint32_t alias;   /* the highest ranked other field that refers to the first */
    uint32_t partner; /* the other group that most often refers to shared objects */
    uint32_t votes, depth, crowded;
};

/* A group's own objects of one type. Those nearest to its heads come first. */
struct hprof_tally {
    uint64_t bytes;
    uint32_t group, type, objects, unused;
};

struct hprof_summary {
    uint64_t length; /* of the part that could be read */
    uint64_t millis, objects;
    uint64_t strong, soft, weak, garbage;
    uint64_t spilled; /* the length of the scratch file */
    uint32_t ending, header, reference, alignment;
    uint32_t status, error; /* of the last call that failed, and its errno */
};

struct hprof;

HPROF_API struct hprof *hprof_open(hprof_read *read, hprof_step *step, hprof_scratch *scratch,
                                   struct hprof_limit limit);
HPROF_API void hprof_close(struct hprof *dump);
HPROF_API int hprof_scan(struct hprof *dump);
/* The fields of rank 0, which is the default, are looked through. */
HPROF_API void hprof_rank(struct hprof *dump, uint32_t type, uint32_t rank);
HPROF_API int hprof_analyze(struct hprof *dump);

HPROF_API const struct hprof_summary *hprof_summary(const struct hprof *dump);
HPROF_API const void *hprof_table(const struct hprof *dump, int table, uint64_t *count);
/* The name of a class, field, method or source file. Never the contents of a String. */
HPROF_API const char *hprof_symbol(const struct hprof *dump, uint64_t id);

/* These need hprof_analyze to have succeeded. One that fails returns 0, and sets the summary's status. */
HPROF_API uint32_t hprof_type_of(struct hprof *dump, uint32_t object);
HPROF_API uint32_t hprof_next_of_type(struct hprof *dump, uint32_t type, uint32_t after);
HPROF_API uint32_t hprof_follow(struct hprof *dump, uint32_t object, const char *field);
/* Copies the first elements that are not null, and returns how many. */
HPROF_API uint32_t hprof_elements(struct hprof *dump, uint32_t array, uint32_t *into, uint32_t most);
/* Copies the first bytes of a primitive array, and returns how many. Asked in the order of the arrays' numbers, it
 * reads the file only forwards. */
HPROF_API uint32_t hprof_values(struct hprof *dump, uint32_t array, uint8_t *into, uint32_t most);

#endif
