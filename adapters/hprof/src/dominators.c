/* Immediate dominators, by the SEMI-NCA algorithm of Georgiadis, Tarjan and Werneck. Number 0 is above all roots.
 *
 * Most objects have one referrer, their parent in the search, so only the other references are kept as lists. */
#include "dump.h"

/* The least semidominator on the way up from `from` to `limit`. Compresses the way, by turning its pointers
 * round and back again, since it can be millions long. */
static inline uint32_t least_above(uint32_t *ancestor, uint32_t *best, uint32_t from, uint32_t limit) {
    uint32_t at = from, below = 0;
    while (ancestor[at] > limit) {
        uint32_t above = ancestor[at];
        ancestor[at] = below;
        below = at;
        at = above;
    }
    while (below) {
        uint32_t next = ancestor[below];
        if (best[at] < best[below]) best[below] = best[at];
        ancestor[below] = ancestor[at];
        at = below;
        below = next;
    }
    return best[from];
}

static void find_semidominators(struct hprof *dump) {
    for (uint32_t at = dump->reached; at; at--) {
        uint32_t least = dump->parent[at];
        for (uint32_t next = dump->semi[at]; next && least; next = dump->crossings.at[next - 1].next) {
            uint32_t from = dump->crossings.at[next - 1].from;
            if (from > at) from = least_above(dump->ancestor, dump->best, from, at);
            if (from < least) least = from;
        }
        dump->semi[at] = dump->best[at] = least;
        dump->ancestor[at] = dump->parent[at];
    }
}

/* Turns `parent` into the dominator. Climbing one step at a time is quadratic for a long queue whose items are
 * also in a map, so each object has a second pointer that jumps, as in a skew-binary list. */
static void climb_to_dominators(struct hprof *dump) {
    uint32_t *dominator = dump->parent, *jump = dump->ancestor, *depth = dump->best;
    jump[0] = depth[0] = 0;
    for (uint32_t at = 1; at <= dump->reached; at++) {
        uint32_t above = dominator[at], semi = dump->semi[at];
        while (above > semi) above = jump[above] > semi ? jump[above] : dominator[above];
        uint32_t far = jump[above];
        dominator[at] = above;
        depth[at] = depth[above] + 1;
        jump[at] = depth[above] - depth[far] == depth[far] - depth[jump[far]] ? jump[far] : above;
    }
}

/* The arrays are handed on, because fresh memory costs more than clearing it. */
static void renumber_as_objects(struct hprof *dump) {
    uint32_t *object_with = dump->semi, *number = dump->number;
    for (uint32_t object = 1; object <= dump->objects; object++) object_with[number[object]] = object;
    object_with[0] = 0;
    for (uint32_t object = 1; object <= dump->objects; object++) number[object] = object_with[dump->parent[number[object]]];
    dump->dominator = number;
    dump->queue = dump->semi;
    dump->group_of = memset(dump->best, 0, (dump->objects + 1ull) * sizeof *dump->best);
    dump->number = dump->semi = dump->best = NULL;
    RELEASE(dump->parent);
    RELEASE(dump->ancestor);
}

void find_dominators(struct hprof *dump) {
    find_semidominators(dump);
    RELEASE(dump->crossings.at);
    climb_to_dominators(dump);
    renumber_as_objects(dump);
}
