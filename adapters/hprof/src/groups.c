/* Puts each object in a group below its dominator's. It goes breadth first, so that paths are short. */
#include "dump.h"

enum { TOP = 1, GROUP_BITS = 20, MAX_DEPTH = 64 };
/* Below a field of this many objects, only a few levels are told apart. A parse tree has endless paths. */
enum { CROWD = 1000, LEVELS_IN_CROWD = 3 };
/* A long queue means a large collection. Each element's own objects are then taken with it, while they are in
 * the cache, rather than one level at a time. */
enum { LONG_QUEUE = 4096, MAX_DESCENT = 6 };

struct walk {
    struct hprof *dump;
    uint32_t done, queued, descent;
};

static void visit(struct walk *walk, uint32_t object);

static uint32_t new_group(struct hprof *dump, struct hprof_group group) {
    if (dump->groups.count >> GROUP_BITS) return group.parent;
    *APPEND(dump, dump->groups) = group;
    return dump->groups.count - 1;
}

/* A field that is already on the path, such as a list node's `next`, leads back to the group that it began. */
static uint32_t choose_group(struct hprof *dump, uint32_t parent, uint32_t via, uint32_t label) {
    const struct hprof_group *groups = dump->groups.at;
    if (parent == via) {
        for (uint32_t at = parent; at; at = groups[at].parent)
            if (groups[at].label == label) return at;
    } else {
        for (uint32_t at = via; groups[at].parent == parent && groups[at].via != parent; at = groups[at].via)
            if (groups[at].label == label) return at;
    }
    uint32_t crowded = groups[via].crowded ? groups[via].crowded + 1 : groups[via].heads > CROWD && !groups[via].root;
    uint32_t depth = groups[parent].depth + 1;
    if (depth > MAX_DEPTH || (crowded > LEVELS_IN_CROWD && parent == via)) return parent;
    return new_group(
        dump, (struct hprof_group){.parent = parent, .via = via, .label = label, .depth = depth, .crowded = crowded});
}

static inline void enter(struct walk *walk, uint32_t object, uint32_t group, bool is_head, bool is_owned) {
    struct hprof *dump = walk->dump;
    if (is_head && !dump->groups.at[group].heads++) dump->groups.at[group].head = object;
    dump->group_of[object] = group;
    if (!is_owned || walk->queued - walk->done < LONG_QUEUE || walk->descent == MAX_DESCENT) {
        dump->queue[walk->queued++] = object;
        return;
    }
    walk->descent++;
    visit(walk, object);
    walk->descent--;
}

static inline void discover(struct walk *walk, uint32_t object, uint32_t referrer, uint32_t via, uint32_t label) {
    struct hprof *dump = walk->dump;
    uint32_t parent = dump->group_of[dump->dominator[object]];
    bool is_owned = dump->dominator[object] == referrer;
    if (parent == via && !label) return enter(walk, object, via, false, is_owned);
    uint64_t key = ((uint64_t)label << GROUP_BITS | via) << GROUP_BITS | parent;
    uint32_t group = table_get(&dump->steps, key);
    if (!group) table_put(dump, &dump->steps, key, group = choose_group(dump, parent, via, label));
    enter(walk, object, group, dump->groups.at[group].label == label, is_owned);
}

static inline uint32_t rank_of_label(const struct hprof *dump, uint32_t label) {
    return dump->layouts.at[dump->fields.at[label & ~HPROF_THREAD_LOCAL].owner].rank;
}

/* The partner is found by a majority vote, which needs one counter. */
static inline void meet_again(struct hprof *dump, uint32_t object, uint32_t via, uint32_t label) {
    uint32_t own = dump->group_of[object];
    struct hprof_group *group = &dump->groups.at[own];
    if (group->head == object && label != group->label && rank_of_label(dump, label) > rank_of_label(dump, group->alias))
        group->alias = label;
    if (group->via == group->parent || via == own || via == group->via) return;
    if (!group->votes) group->partner = via;
    group->votes += group->partner == via ? 1 : -1;
}

static inline uint32_t label_at(const struct hprof *dump, const uint32_t *record, uint32_t index) {
    if (shape_in(record) == INSTANCE) return dump->slots.at[layout_in(dump, record)->first_slot + index].label;
    if (shape_in(record) != MIRROR) return 0;
    const struct layout *layout = &dump->layouts.at[record[1]];
    return index < layout->statics ? dump->layouts.at[layout->twin].first_static + index : 0;
}

static inline void tally(struct hprof *dump, uint32_t group, const uint32_t *record) {
    uint64_t key = (uint64_t)group << TYPE_BITS | type_in(record);
    uint32_t at = table_get(&dump->tally_by_key, key);
    if (!at) {
        *APPEND(dump, dump->tallies) = (struct hprof_tally){.group = group, .type = type_in(record)};
        table_put(dump, &dump->tally_by_key, key, at = dump->tallies.count);
    }
    dump->tallies.at[at - 1].objects++;
    dump->tallies.at[at - 1].bytes += size_in(dump, record);
}

static inline void expand(struct walk *walk, uint32_t object, uint32_t imposed_label) {
    struct hprof *dump = walk->dump;
    uint32_t count, *record = record_of(dump, object), *references = references_in(dump, record, &count);
    uint32_t group = dump->group_of[object];
    tally(dump, group, record);
    for (uint32_t index = 0; index < count; index++) {
        uint32_t target = references[index];
        if (count - index > 2 * AHEAD) {
            fetch_ahead(dump, references + index, count - index);
            __builtin_prefetch(&dump->group_of[references[index + AHEAD] & ~IGNORED]);
            __builtin_prefetch(&dump->dominator[references[index + AHEAD] & ~IGNORED]);
        }
        if (!holds(target)) continue;
        uint32_t label = imposed_label ? imposed_label : label_at(dump, record, index);
        if (dump->group_of[target]) meet_again(dump, target, group, label);
        else discover(walk, target, object, group, label);
    }
}

static void visit(struct walk *walk, uint32_t object) {
    struct hprof *dump = walk->dump;
    const uint32_t *record = record_of(dump, object);
    if (shape_in(record) == INSTANCE && layout_in(dump, record)->is_thread_local) *APPEND(dump, dump->postponed) = object;
    else expand(walk, object, 0);
}

static void drain(struct walk *walk) {
    while (walk->done < walk->queued) {
        fetch_ahead(walk->dump, walk->dump->queue + walk->done, walk->queued - walk->done);
        visit(walk, walk->dump->queue[walk->done++]);
    }
}

/* A thread's value is put down to the field that has its ThreadLocal, which is known only once all else is. */
static void expand_thread_locals(struct walk *walk) {
    struct hprof *dump = walk->dump;
    for (size_t at = 0; at < dump->postponed.count; at++) {
        const uint32_t *record = record_of(dump, dump->postponed.at[at]);
        uint32_t slot = layout_in(dump, record)->referent, key = slot ? record[slot] & ~IGNORED : 0;
        uint32_t label = dump->groups.at[dump->group_of[key]].label;
        expand(walk, dump->postponed.at[at], label ? label | HPROF_THREAD_LOCAL : 0);
        drain(walk);
    }
}

void form_groups(struct hprof *dump) {
    struct walk walk = {.dump = dump};
    APPEND(dump, dump->groups);
    APPEND(dump, dump->groups);
    dump->group_of[0] = TOP;
    uint32_t root = 0, group = TOP;
    for (size_t at = 0; at < dump->starts.count; at++) {
        struct start start = dump->starts.at[at];
        if (at >= dump->firm_starts) drain(&walk);
        if (dump->group_of[start.object]) continue;
        if (start.root != root)
            group = new_group(dump, (struct hprof_group){.parent = TOP, .via = TOP, .root = root = start.root});
        enter(&walk, start.object, group, group != TOP, false);
    }
    drain(&walk);
    expand_thread_locals(&walk);
    RELEASE(dump->dominator);
}
