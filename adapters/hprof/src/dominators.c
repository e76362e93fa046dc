/* Immediate dominators, by the SEMI-NCA algorithm of Georgiadis, Tarjan and Werneck. Number 0 is above all roots.
 *
 * Only `links` is used at random. The rest is read in order, so it costs little to have in the scratch file. */
#include "records.h"

enum { MAX_DIGIT_BITS = 12, AHEAD = 16 };

/* By target, a digit at a time. Returns which of the two arrays has them. */
static int sort_crossings(struct hprof *dump) {
    uint32_t bits = bits_in(dump->numbered), rounds = (bits + MAX_DIGIT_BITS - 1) / MAX_DIGIT_BITS;
    uint32_t width = (bits + rounds - 1) / rounds;
    uint64_t count = COUNT(dump->crossings[0]), next[1 << MAX_DIGIT_BITS];
    for (uint32_t round = 0; round < rounds; round++) {
        __typeof__(*dump->crossings) *from = &dump->crossings[round % 2], *to = &dump->crossings[1 - round % 2];
        memset(next, 0, sizeof *next << width);
        for (uint64_t at = 0; at < count; at++) next[low_bits(GET(dump, *from, at).to >> round * width, width)]++;
        for (uint64_t digit = 0, total = 0; digit < 1u << width; digit++)
            next[digit] = (total += next[digit]) - next[digit];
        for (uint64_t at = 0; at < count; at++) {
            struct crossing crossing = TAKE(dump, *from, at, -1);
            uint64_t place = next[low_bits(crossing.to >> round * width, width)]++;
            SET(dump, *to, place, crossing);
        }
        DISCARD(dump, *from);
        COUNT(*to) = count;
    }
    return rounds % 2;
}

/* The least semidominator on the way up from `from` to `limit`. Compresses the way, by turning its pointers
 * round and back again, since it can be millions long. */
static inline uint32_t least_above(struct hprof *dump, uint32_t from, uint32_t limit) {
    if (from <= limit) return from;
    uint32_t at = from, below = 0;
    struct link top;
    while ((top = GET(dump, dump->links, at)).ancestor > limit) {
        EDIT(dump, dump->links, at)->ancestor = below;
        below = at;
        at = top.ancestor;
    }
    while (below) {
        struct link *link = EDIT(dump, dump->links, below);
        below = link->ancestor;
        if (link->best < top.best) top.best = link->best;
        *link = top;
    }
    return top.best;
}

static void find_semidominators(struct hprof *dump) {
    __typeof__(*dump->crossings) *crossings = &dump->crossings[sort_crossings(dump)];
    for (uint32_t at = dump->numbered; at; at--) {
        if (at > AHEAD) PREFETCH(dump->links, GET(dump, dump->semi, at - AHEAD));
        uint32_t parent = GET(dump, dump->parent, at), least = parent, from = GET(dump, dump->semi, at);
        for (;;) {
            if (from && least && (from = least_above(dump, from, at)) < least) least = from;
            if (!COUNT(*crossings) || LAST(dump, *crossings).to != at) break;
            if (COUNT(*crossings) > AHEAD) PREFETCH(dump->links, GET(dump, *crossings, COUNT(*crossings) - AHEAD).from);
            from = POP(dump, *crossings).from;
        }
        SET(dump, dump->semi, at, least);
        SET(dump, dump->links, at, {parent, least});
    }
    DISCARD(dump, *crossings), DISCARD(dump, dump->links);
}

/* Climbing one step at a time is quadratic for a long queue whose items are also in a map, so each object has a
 * second pointer that jumps, as in a skew-binary list. */
static void climb_to_dominators(struct hprof *dump) {
    for (uint32_t at = 1; at <= dump->numbered; at++) {
        uint32_t above = TAKE(dump, dump->parent, at, -1), semi = TAKE(dump, dump->semi, at, -1);
        struct rung rung = GET(dump, dump->rungs, above);
        while (above > semi) {
            above = rung.jump > semi ? rung.jump : rung.dominator;
            rung = GET(dump, dump->rungs, above);
        }
        struct rung far = GET(dump, dump->rungs, rung.jump);
        bool doubles = rung.depth - far.depth == far.depth - GET(dump, dump->rungs, far.jump).depth;
        if (at + AHEAD <= dump->numbered)
            PREFETCH(dump->directory, GET(dump, dump->object_with, at + AHEAD) / BLOCK_OBJECTS);
        uint32_t object = TAKE(dump, dump->object_with, at, -1), index = index_of(dump, object, NUMBERED);
        SET(dump, dump->rungs, at, {above, doubles ? far.jump : above, rung.depth + 1, object});
        if (rung.object) SET(dump, dump->owners, index, rung.object);
    }
    DISCARD(dump, dump->parent), DISCARD(dump, dump->semi);
    DISCARD(dump, dump->object_with), DISCARD(dump, dump->rungs);
}

void find_dominators(struct hprof *dump) {
    find_semidominators(dump);
    index_objects(dump, NUMBERED);
    climb_to_dominators(dump);
}
