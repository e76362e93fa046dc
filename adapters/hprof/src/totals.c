/* Retained sizes, and how much is reachable only softly, only weakly, or not at all. */
#include "records.h"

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

/* The size of what references of this strength add to all that has been reached. */
static uint64_t flood(struct hprof *dump, enum strength weakest) {
    uint64_t total = 0;
    for (enum strength from = weakest; from >= SOFT; from = COUNT(dump->referents[weakest]) ? weakest : from - 1) {
        while (COUNT(dump->referents[from])) {
            uint32_t object = POP(dump, dump->referents[from]);
            if (has_flag(dump, object, VISITED)) continue;
            set_flag(dump, object, VISITED);
            struct record record = record_of(dump, object);
            total += size_in(dump, &record);
            dump->types.at[type_in(&record)].bytes += size_in(dump, &record);
            dump->types.at[type_in(&record)].objects++;
            note_referent(dump, &record);
            for (uint32_t target; (target = next_reference(dump, &record).target);)
                if (holds(target) && !has_flag(dump, target, VISITED)) PUSH(dump, dump->referents[from], target);
        }
    }
    return total;
}

void add_up(struct hprof *dump) {
    struct hprof_summary *summary = &dump->summary;
    add_up_groups(dump);
    summary->soft = flood(dump, SOFT);
    summary->weak = flood(dump, WEAK);
    summary->garbage -= summary->strong + summary->soft + summary->weak;
}
