/* Chooses the roots, and searches depth first for what dominators.c needs.
 *
 * Threads are always roots, and so are classes, but for those of a loader that is one of many. A frame's variable
 * is one only if nothing earlier leads to its object: at an OutOfMemoryError, ArrayList.grow has the leaking list in
 * hand, but a field is what keeps it. For the same reason a frame's iterator, or other object of rank 0, does not
 * hold what was reached before it.
 *
 * Only a shared object's dominator is in doubt. So the search numbers just those, and the objects where ways to them
 * part. A map of a million strings gets no numbers at all. */
#include "records.h"

/* `pending` has the references that each object on the path has yet to follow, above an END. A long array has them
 * there a batch at a time, above its record and a MORE. */
enum { END = 0, MORE = MAX_OBJECTS + 1, RECORD_WORDS = sizeof(struct record) / sizeof(uint32_t) };
enum { EVENTS_AT_ONCE = 1024, EVENTS_A_READ = 128, AHEAD = 12 };

struct search {
    struct hprof *dump;
    uint32_t numbered;  /* how many levels of the path are */
    uint32_t anchor;    /* the number of the last shared object on it */
    uint32_t first;     /* the first number given in this search */
    uint32_t ranked_at; /* the first level with a rank, counted from 1 */
    bool borrows;
};

static inline uint32_t rank_of(struct hprof *dump, uint32_t object) {
    struct record record = record_of(dump, object);
    return layout_in(dump, &record)->rank;
}

/* Returns the number of its last object. */
INLINE uint32_t number_path(struct search *search) {
    struct hprof *dump = search->dump;
    uint32_t above = search->numbered ? GET(dump, dump->path, search->numbered - 1).id : 0;
    for (; search->numbered < COUNT(dump->path); search->numbered++) {
        struct level *level = EDIT(dump, dump->path, search->numbered);
        uint32_t object = level->id, number = level->id = ++dump->numbered;
        set_flag(dump, object, NUMBERED);
        SET(dump, dump->object_with, number, object);
        SET(dump, dump->parent, number, above);
        above = number;
    }
    return above;
}

/* Where the search is short of memory, the events wait for its end, so that the two do not compete. */
INLINE void note(struct hprof *dump, uint32_t index, uint32_t number) {
    PUSH(dump, dump->events, {index, number});
    if (COUNT(dump->events) % EVENTS_AT_ONCE == 0 && dump->pool.reads < COUNT(dump->events) / EVENTS_A_READ)
        take_events(dump);
}

INLINE void note_crossing(struct search *search, uint32_t target) {
    uint32_t from = number_path(search);
    note(search->dump, index_of(search->dump, target, SHARED), from);
}

static bool was_reached_earlier(struct search *search, uint32_t shared) {
    struct hprof *dump = search->dump;
    take_events(dump);
    uint32_t index = index_of(dump, shared, SHARED);
    return GET(dump, dump->arrivals, index).number < search->first;
}

static inline void leave(struct search *search) {
    struct hprof *dump = search->dump;
    if (search->ranked_at == COUNT(dump->path)) search->ranked_at = 0;
    struct level level = POP(dump, dump->path);
    if (search->numbered > COUNT(dump->path)) search->numbered--;
    if (search->anchor != level.anchor) note(dump, LEFT, level.anchor);
    search->anchor = level.anchor;
}

static inline void push_references(struct search *search, struct record *record) {
    struct hprof *dump = search->dump;
    struct reference batch[BATCH];
    uint32_t count = next_batch(dump, record, batch), kept = 0, shared = 0;
    if (record->done < record->count) {
        uint32_t words[RECORD_WORDS];
        memcpy(words, record, sizeof words);
        for (int at = 0; at < RECORD_WORDS; at++) PUSH(dump, dump->pending, words[at]);
        PUSH(dump, dump->pending, MORE);
    }
    for (uint32_t at = 0; at < count; at++) {
        uint32_t target = batch[at].target, bit = bit_of(target);
        const uint32_t *flags = block_of(dump, target)->flags;
        bool is_new = !(flags[VISITED] & bit);
        if (flags[SHARED] & bit) {
            shared++;
        } else if (!is_new || flags[LEAF] & bit) {
            set_flag(dump, target, VISITED);
            continue;
        }
        /* Most shared ones will have been reached in another way before their turn. */
        if (is_new && shared <= 2 && is_far(target, record->object)) PREFETCH_RECORD(dump, target);
        batch[kept++] = batch[at];
    }
    /* An object with one crossing and no number may yet do without one. */
    bool crosses_now = shared > 1 || search->numbered == COUNT(dump->path);
    while (kept--) {
        uint32_t target = batch[kept].target;
        if (!shared || !has_flag(dump, target, VISITED))
            PUSH(dump, dump->pending, target);
        else if (search->borrows && !search->ranked_at && was_reached_earlier(search, target))
            ignore_reference(dump, record, batch[kept]);
        else if (crosses_now)
            note_crossing(search, target);
        else
            PUSH(dump, dump->pending, target);
    }
}

/* Whether the last object on the path has no number and nothing more to follow, so that it can dominate nothing. */
static inline bool is_spent(const struct search *search) {
    return search->numbered < COUNT(search->dump->path) && LAST(search->dump, search->dump->pending) == END;
}

static inline void follow(struct search *search, uint32_t object) {
    struct hprof *dump = search->dump;
    uint32_t *flags = EDIT(dump, dump->directory, object / BLOCK_OBJECTS)->flags;
    bool is_shared = flags[SHARED] & bit_of(object);
    if (flags[VISITED] & bit_of(object)) {
        while (is_spent(search)) POP(dump, dump->pending), leave(search);
        return note_crossing(search, object);
    }
    flags[VISITED] |= bit_of(object);
    if (!is_shared && is_spent(search)) {
        EDIT(dump, dump->path, COUNT(dump->path) - 1)->id = object;
    } else {
        PUSH(dump, dump->path, {object, search->anchor});
        PUSH(dump, dump->pending, END);
    }
    if (is_shared) {
        uint32_t index = index_of(dump, object, SHARED);
        note(dump, index | ENTERED, search->anchor = number_path(search));
    }
    struct record record = record_of(dump, object);
    if (search->borrows && !search->ranked_at && layout_in(dump, &record)->rank) search->ranked_at = COUNT(dump->path);
    push_references(search, &record);
}

static void resume(struct search *search) {
    struct record record;
    uint32_t words[RECORD_WORDS];
    for (int at = RECORD_WORDS; at--;) words[at] = POP(search->dump, search->dump->pending);
    memcpy(&record, words, sizeof record);
    push_references(search, &record);
}

static void search(struct hprof *dump, uint32_t start, bool borrows) {
    struct search search = {.dump = dump, .first = dump->numbered + 1, .borrows = borrows};
    PUSH(dump, dump->pending, start);
    while (COUNT(dump->pending)) {
        uint32_t next = POP(dump, dump->pending);
        if (next != END && COUNT(dump->pending) > AHEAD)
            PREFETCH(dump->directory, GET(dump, dump->pending, COUNT(dump->pending) - AHEAD) / BLOCK_OBJECTS);
        if (next == END) leave(&search);
        else if (next == MORE) resume(&search);
        else follow(&search, next);
    }
}

static void start_if_new(struct hprof *dump, uint32_t object, uint32_t root) {
    if (!object || has_flag(dump, object, VISITED)) return;
    PUSH(dump, dump->starts, {object, root});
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
    APPEND(dump, dump->roots)->kind = HPROF_ORPHAN;
    for (int round = 0; round < 4; round++)
        for (uint32_t object = 1; object <= dump->objects; object++)
            if (!has_flag(dump, object, VISITED) && (round >= 2 || !has_flag(dump, object, REFERRED_TO)) &&
                (round % 2 || rank_of(dump, object)))
                start_if_new(dump, object, dump->roots.count);
}

void search_from_roots(struct hprof *dump) {
    if (dump->roots.count) qsort_r(dump->roots.at, dump->roots.count, sizeof *dump->roots.at, by_precedence, dump);
    for (size_t at = 0; at < dump->roots.count; at++)
        if (dump->roots.at[at].kind == HPROF_THREAD && dump->roots.at[at].object)
            PUSH(dump, dump->starts, {dump->roots.at[at].object, at + 1});
    dump->firm_starts = COUNT(dump->starts);
    for (size_t at = 0; at < dump->firm_starts; at++) count_reference(dump, GET(dump, dump->starts, at).object);
    dump->pool.reads = 0;
    uint32_t shared = index_objects(dump, SHARED);
    for (size_t at = 0; at < dump->firm_starts; at++) search(dump, GET(dump, dump->starts, at).object, false);
    for (size_t at = 0; at < dump->roots.count; at++) start_if_new(dump, dump->roots.at[at].object, at + 1);
    if (dump->summary.ending) adopt_orphans(dump);
    /* A dump does not show all that keeps a class loaded. */
    for (size_t at = 0; at < dump->held_classes.count; at++) start_if_new(dump, dump->held_classes.at[at], 0);
    DISCARD(dump, dump->path), DISCARD(dump, dump->pending);
    end_crossings(dump, shared);
}
