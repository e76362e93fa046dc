/* Chooses the roots, and numbers the objects depth first. The stack is the `parent` array, so depth is free.
 *
 * Threads are always roots, and so are classes, but for those of a loader that is one of many. A frame's variable
 * is one only if nothing earlier leads to its object: at an OutOfMemoryError, ArrayList.grow has the leaking list in
 * hand, but a field is what keeps it. For the same reason a frame's iterator, or other object of rank 0, does not
 * hold what was reached before it. */
#include "dump.h"

static inline void note_crossing(struct hprof *dump, uint32_t from, uint32_t to) {
    *APPEND(dump, dump->crossings) = (struct crossing){from, dump->semi[to]};
    dump->semi[to] = dump->crossings.count; /* until its turn, `semi` heads an object's list of these */
}

static inline uint32_t rank_of(const struct hprof *dump, uint32_t object) {
    return layout_in(dump, record_of(dump, object))->rank;
}

static void search(struct hprof *dump, uint32_t start, bool borrows) {
    /* These two are not needed yet for their own purposes. */
    uint32_t *object_with = dump->ancestor, *resume_at = dump->best;
    uint32_t *number = dump->number, *parent = dump->parent;
    uint32_t first = ++dump->reached, at = first, last = first, ranked_at = 0;
    number[start] = first;
    object_with[first] = start;
    while (at) {
        uint32_t count, *record = record_of(dump, object_with[at]), *references = references_in(dump, record, &count);
        if (borrows && !ranked_at && layout_in(dump, record)->rank) ranked_at = at;
        uint32_t index = resume_at[at], child = 0;
        for (; index < count && !child; index++) {
            uint32_t target = references[index];
            if (count - index > 2 * AHEAD) {
                fetch_ahead(dump, references + index, count - index);
                __builtin_prefetch(&number[references[index + AHEAD] & ~IGNORED]);
            }
            if (!holds(target)) continue;
            if (!number[target]) child = target;
            else if (borrows && !ranked_at && number[target] < first) references[index] |= IGNORED;
            else note_crossing(dump, at, number[target]);
        }
        if (child) {
            resume_at[at] = index;
            number[child] = ++last;
            object_with[last] = child;
            parent[last] = at;
            at = last;
        } else {
            if (ranked_at == at) ranked_at = 0;
            at = parent[at];
        }
    }
    dump->reached = last;
}

static void start_if_new(struct hprof *dump, uint32_t object, uint32_t root) {
    if (!object || dump->number[object]) return;
    *APPEND(dump, dump->starts) = (struct start){object, root};
    search(dump, object, true);
}

/* Objects with fields of their own come first, so that a field outranks a variable. Then outer frames, whose
 * variables last longer. Within a frame the lower rank leads: user code only borrows the framework's objects. */
static int by_precedence(const void *left, const void *right, void *context) {
    const struct hprof_root *a = left, *b = right;
    uint32_t rank_a = rank_of(context, a->object), rank_b = rank_of(context, b->object);
    if (a->kind != b->kind) return a->kind == HPROF_GLOBAL ? 1 : b->kind == HPROF_GLOBAL ? -1 : a->kind < b->kind ? -1 : 1;
    if (!rank_a != !rank_b) return rank_a ? -1 : 1;
    if (a->thread != b->thread) return a->thread < b->thread ? -1 : 1;
    if (a->depth != b->depth) return (int32_t)a->depth > (int32_t)b->depth ? -1 : 1;
    if (rank_a != rank_b) return rank_a < rank_b ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

/* The roots are at the end of a dump, so one that was cut has lost them. What nothing refers to stands in. */
static void adopt_orphans(struct hprof *dump) {
    uint32_t *is_referred_to = dump->queue = allocate_words(dump, dump->objects + 1);
    for (uint32_t object = 1; object <= dump->objects; object++) {
        uint32_t count, *references = references_in(dump, record_of(dump, object), &count);
        while (count--) is_referred_to[references[count] & ~IGNORED] = true;
    }
    APPEND(dump, dump->roots)->kind = HPROF_ORPHAN;
    for (int round = 0; round < 4; round++)
        for (uint32_t object = 1; object <= dump->objects; object++)
            if ((round >= 2 || !is_referred_to[object]) && (round % 2 || rank_of(dump, object)))
                start_if_new(dump, object, dump->roots.count);
    RELEASE(dump->queue);
}

void search_from_roots(struct hprof *dump) {
    uint32_t **arrays[] = {&dump->number, &dump->parent, &dump->semi, &dump->ancestor, &dump->best};
    for (size_t at = 0; at < sizeof arrays / sizeof *arrays; at++) *arrays[at] = allocate_words(dump, dump->objects + 1);
    if (dump->roots.count) qsort_r(dump->roots.at, dump->roots.count, sizeof *dump->roots.at, by_precedence, dump);
    for (size_t at = 0; at < dump->roots.count; at++)
        if (dump->roots.at[at].kind == HPROF_THREAD && dump->roots.at[at].object)
            *APPEND(dump, dump->starts) = (struct start){dump->roots.at[at].object, at + 1};
    dump->firm_starts = dump->starts.count;
    for (size_t at = 0; at < dump->firm_starts; at++) {
        uint32_t object = dump->starts.at[at].object;
        if (dump->number[object]) note_crossing(dump, 0, dump->number[object]);
        else search(dump, object, false);
    }
    for (size_t at = 0; at < dump->roots.count; at++) start_if_new(dump, dump->roots.at[at].object, at + 1);
    if (dump->summary.ending) adopt_orphans(dump);
    /* A dump does not show all that keeps a class loaded. */
    for (size_t at = 0; at < dump->held_classes.count; at++) start_if_new(dump, dump->held_classes.at[at], 0);
}
