/* Retained sizes, and how much is reachable only softly, only weakly, or not at all. */
#include "dump.h"

#define LOOSELY_HELD UINT32_MAX

static void add_up_groups(struct hprof *dump) {
    struct hprof_group *groups = dump->groups.at;
    for (size_t at = 0; at < dump->tallies.count; at++) {
        const struct hprof_tally *tally = &dump->tallies.at[at];
        groups[tally->group].retained += tally->bytes;
        groups[tally->group].objects += tally->objects;
        dump->types.at[tally->type].bytes += tally->bytes;
        dump->types.at[tally->type].objects += tally->objects;
    }
    for (size_t at = dump->groups.count - 1; at > 1; at--) {
        groups[groups[at].parent].retained += groups[at].retained;
        groups[groups[at].parent].objects += groups[at].objects;
    }
    dump->summary.strong = groups[1].retained;
}

static inline void reach(struct hprof *dump, uint32_t object, uint32_t *queued) {
    if (dump->group_of[object]) return;
    dump->group_of[object] = LOOSELY_HELD;
    dump->queue[(*queued)++] = object;
}

static inline uint32_t referent_in(const struct hprof *dump, const uint32_t *record, enum strength weakest) {
    const struct layout *layout = layout_in(dump, record);
    bool counts = layout->referent && layout->strength <= weakest && shape_in(record) == INSTANCE;
    return counts ? record[layout->referent] & ~IGNORED : 0;
}

/* The size of what references of this strength add to all that has been reached. */
static uint64_t flood(struct hprof *dump, enum strength weakest) {
    uint32_t queued = 0;
    uint64_t total = 0;
    for (uint32_t object = 1; object <= dump->objects; object++)
        if (dump->group_of[object]) reach(dump, referent_in(dump, record_of(dump, object), weakest), &queued);
    while (queued) {
        uint32_t count, *record = record_of(dump, dump->queue[--queued]);
        uint32_t *references = references_in(dump, record, &count);
        total += size_in(dump, record);
        dump->types.at[type_in(record)].bytes += size_in(dump, record);
        dump->types.at[type_in(record)].objects++;
        reach(dump, referent_in(dump, record, weakest), &queued);
        while (count--)
            if (holds(references[count])) reach(dump, references[count], &queued);
    }
    return total;
}

void add_up(struct hprof *dump) {
    add_up_groups(dump);
    dump->summary.soft = flood(dump, SOFT);
    dump->summary.weak = flood(dump, WEAK);
    for (uint32_t object = 1; object <= dump->objects; object++)
        if (!dump->group_of[object]) dump->summary.garbage += size_in(dump, record_of(dump, object));
    RELEASE(dump->queue);
}
