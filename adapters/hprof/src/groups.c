/* Puts each object in a group below its dominator's. It goes breadth first, so that paths are short. */
#include "records.h"

enum { TOP = 1, GROUP_BITS = 20, MAX_DEPTH = 64 };
/* Below a field of this many objects, only a few levels are told apart. A parse tree has endless paths. */
enum { CROWD = 1000, LEVELS_IN_CROWD = 3 };
/* A graph of one class has more paths still. Once the groups take a fair part of the memory, no new one is formed
 * where this many fields of the same class are on the way already. With three times as many groups, one is enough. */
enum { MANY_GROUPS = 1 << 16, DUMP_BYTES_A_GROUP = 1 << 14, REPEATS = 3 };
/* A long queue means a large collection. Each element's own objects are then taken with it, while they are in
 * the cache, rather than one level at a time. */
enum { LONG_QUEUE = 4096, MAX_DESCENT = 6, AHEAD = 12 };

struct walk {
    struct hprof *dump;
    uint64_t done;
    uint32_t descent;
};

static void visit(struct walk *walk, struct member member);

/* Only for an object that is NUMBERED. */
INLINE uint32_t owner_of(struct hprof *dump, uint32_t object) {
    uint32_t index = index_of(dump, object, NUMBERED);
    return GET(dump, dump->owners, index);
}

static uint32_t new_group(struct hprof *dump, struct hprof_group group) {
    if (dump->groups.count >> GROUP_BITS) return group.parent;
    *APPEND(dump, dump->groups) = group;
    return dump->groups.count - 1;
}

static bool has_many_groups(const struct hprof *dump, uint32_t times) {
    size_t count = dump->groups.count / times;
    return count > MANY_GROUPS && count > dump->summary.length / DUMP_BYTES_A_GROUP;
}

static uint32_t class_of_label(const struct hprof *dump, uint32_t label) {
    return dump->fields.at[label & ~HPROF_THREAD_LOCAL].owner;
}

static bool is_repetitive(const struct hprof *dump, uint32_t via, uint32_t label) {
    const struct hprof_group *groups = dump->groups.at;
    uint32_t enough = has_many_groups(dump, 3) ? 1 : REPEATS;
    uint32_t repeats = 0, owner = class_of_label(dump, label ? label : groups[via].label);
    for (uint32_t at = via, left = MAX_DEPTH; at && left && repeats < enough; at = groups[at].via, left--)
        repeats += owner && class_of_label(dump, groups[at].label) == owner;
    return repeats == enough;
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
    if (has_many_groups(dump, 1) && is_repetitive(dump, via, label)) return parent;
    return new_group(
        dump, (struct hprof_group){.parent = parent, .via = via, .label = label, .depth = depth, .crowded = crowded});
}

static inline void enter(struct walk *walk, uint32_t object, uint32_t group, bool is_head, bool is_owned) {
    struct hprof *dump = walk->dump;
    if (is_head && !dump->groups.at[group].heads++) dump->groups.at[group].head = object;
    uint32_t *flags = EDIT(dump, dump->directory, object / BLOCK_OBJECTS)->flags;
    flags[VISITED] |= bit_of(object);
    if (flags[NUMBERED] & bit_of(object)) {
        /* From here on, SHARED means that `meet_again` has something to learn from it. */
        const struct hprof_group *own = &dump->groups.at[group];
        if (own->via == own->parent && own->head != object) flags[SHARED] &= ~bit_of(object);
        uint32_t index = index_of(dump, object, NUMBERED);
        SET(dump, dump->owners, index, group);
    }
    if (!is_owned || COUNT(dump->queue) - walk->done < LONG_QUEUE || walk->descent == MAX_DESCENT) {
        PUSH(dump, dump->queue, {object, group});
        return;
    }
    walk->descent++;
    visit(walk, (struct member){object, group});
    walk->descent--;
}

static inline void discover(struct walk *walk, uint32_t object, struct member referrer, uint32_t label) {
    struct hprof *dump = walk->dump;
    uint32_t dominator = has_flag(dump, object, SHARED) ? owner_of(dump, object) : referrer.object;
    bool is_owned = dominator == referrer.object;
    uint32_t via = referrer.group, parent = is_owned ? via : dominator ? owner_of(dump, dominator) : TOP;
    if (parent == via && !label) return enter(walk, object, via, false, is_owned);
    uint64_t key = ((uint64_t)label << GROUP_BITS | via) << GROUP_BITS | parent;
    uint32_t group = table_get(&dump->steps, key);
    if (!group) {
        size_t known = dump->groups.count;
        group = choose_group(dump, parent, via, label);
        if (group >= known || !has_many_groups(dump, 1)) table_put(dump, &dump->steps, key, group);
    }
    enter(walk, object, group, dump->groups.at[group].label == label, is_owned);
}

static inline uint32_t rank_of_label(const struct hprof *dump, uint32_t label) {
    return dump->layouts.at[class_of_label(dump, label)].rank;
}

/* The partner is found by a majority vote, which needs one counter. */
static inline void meet_again(struct hprof *dump, uint32_t object, uint32_t via, uint32_t label) {
    uint32_t own = owner_of(dump, object);
    struct hprof_group *group = &dump->groups.at[own];
    if (group->head == object && label != group->label &&
        rank_of_label(dump, label) > rank_of_label(dump, group->alias))
        group->alias = label;
    if (group->via == group->parent || via == own || via == group->via) return;
    if (!group->votes) group->partner = via;
    group->votes += group->partner == via ? 1 : -1;
}

static inline uint32_t label_at(const struct hprof *dump, const struct record *record, uint32_t index) {
    const struct layout *layout = &dump->layouts.at[record->type];
    if (record->shape == INSTANCE) return dump->slots.at[layout->first_slot + index].label;
    return record->shape == MIRROR && index < layout->statics ? dump->layouts.at[layout->twin].first_static + index : 0;
}

static inline void tally(struct hprof *dump, uint32_t group, const struct record *record) {
    struct layout *layout = layout_in(dump, record);
    if (layout->tally_group != group) {
        uint64_t key = (uint64_t)group << TYPE_BITS | type_in(record);
        layout->tally_group = group;
        if (!(layout->tally = table_get(&dump->tally_by_key, key))) {
            *APPEND(dump, dump->tallies) = (struct hprof_tally){.group = group, .type = type_in(record)};
            table_put(dump, &dump->tally_by_key, key, layout->tally = dump->tallies.count);
        }
    }
    dump->tallies.at[layout->tally - 1].objects++;
    dump->tallies.at[layout->tally - 1].bytes += size_in(dump, record);
}

static inline void expand(struct walk *walk, struct member member, struct record *record, uint32_t imposed_label) {
    struct hprof *dump = walk->dump;
    tally(dump, member.group, record);
    note_referent(dump, record);
    while (record->done < record->count) {
        struct reference batch[BATCH];
        uint32_t count = next_batch(dump, record, batch);
        for (uint32_t at = 0; at < count; at++) {
            uint32_t target = batch[at].target;
            if (!is_far(target, member.object)) continue;
            if (has_flag(dump, target, SHARED)) PREFETCH(dump->owners, index_of(dump, target, NUMBERED));
            else if (!has_flag(dump, target, VISITED)) PREFETCH_RECORD(dump, target);
        }
        for (uint32_t at = 0; at < count; at++) {
            uint32_t target = batch[at].target;
            uint32_t label = imposed_label ? imposed_label : label_at(dump, record, batch[at].index);
            if (!has_flag(dump, target, VISITED)) discover(walk, target, member, label);
            else if (has_flag(dump, target, SHARED)) meet_again(dump, target, member.group, label);
        }
    }
}

static void visit(struct walk *walk, struct member member) {
    struct hprof *dump = walk->dump;
    struct record record = record_of(dump, member.object);
    if (record.shape == INSTANCE && layout_in(dump, &record)->is_thread_local) PUSH(dump, dump->postponed, member);
    else expand(walk, member, &record, 0);
}

static void drain(struct walk *walk) {
    struct hprof *dump = walk->dump;
    while (walk->done < COUNT(dump->queue)) {
        if (COUNT(dump->queue) - walk->done > 2 * AHEAD) {
            uint32_t later = GET(dump, dump->queue, walk->done + 2 * AHEAD).object;
            uint32_t soon = GET(dump, dump->queue, walk->done + AHEAD).object;
            PREFETCH(dump->directory, later / BLOCK_OBJECTS);
            PREFETCH_RECORD(dump, soon);
        }
        visit(walk, TAKE(dump, dump->queue, walk->done++, -1));
    }
}

/* A thread's value is put down to the field that has its ThreadLocal, which is known only once all else is. */
static void expand_thread_locals(struct walk *walk) {
    struct hprof *dump = walk->dump;
    for (size_t at = 0; at < COUNT(dump->postponed); at++) {
        struct member entry = GET(dump, dump->postponed, at);
        struct record record = record_of(dump, entry.object);
        uint32_t key = target_in(dump, record, layout_in(dump, &record)->referent);
        bool is_grouped = has_flag(dump, key, VISITED) && has_flag(dump, key, NUMBERED);
        uint32_t label = dump->groups.at[is_grouped ? owner_of(dump, key) : TOP].label;
        expand(walk, entry, &record, label ? label | HPROF_THREAD_LOCAL : 0);
        drain(walk);
    }
}

void form_groups(struct hprof *dump) {
    struct walk walk = {.dump = dump};
    APPEND(dump, dump->groups);
    APPEND(dump, dump->groups);
    uint32_t root = 0, group = TOP;
    for (size_t at = 0; at < COUNT(dump->starts); at++) {
        struct start start = TAKE(dump, dump->starts, at, -1);
        if (at >= dump->firm_starts) drain(&walk);
        if (has_flag(dump, start.object, VISITED)) continue;
        if (start.root != root)
            group = new_group(dump, (struct hprof_group){.parent = TOP, .via = TOP, .root = root = start.root});
        enter(&walk, start.object, group, group != TOP, false);
    }
    drain(&walk);
    expand_thread_locals(&walk);
    DISCARD(dump, dump->owners), DISCARD(dump, dump->queue), DISCARD(dump, dump->postponed);
}
