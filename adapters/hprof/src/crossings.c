/* Turns what the search met into the few crossings that bear on dominators.
 *
 * A crossing matters for the shared objects on the way to its source, and for how high that way parts from the way to
 * its target. A later one parts at least as high, so it replaces the one before, unless the search has meanwhile left a
 * shared object on that one's way. */
#include "records.h"

enum { AHEAD = 16 };

static inline void cross(struct hprof *dump, uint32_t from, uint32_t index) {
    struct arrival *arrival = EDIT(dump, dump->arrivals, index), old = *arrival;
    if (!from) return (void)SET(dump, dump->parent, old.number, 0);
    arrival->source = dump->anchor > old.number ? dump->anchor : from;
    if (old.source > old.number && GET(dump, dump->finished, old.source / 32) >> old.source % 32 & 1)
        PUSH(dump, dump->crossings[0], {old.source, old.number});
}

void take_events(struct hprof *dump) {
    for (; dump->events_taken < COUNT(dump->events); dump->events_taken++) {
        if (dump->events_taken + AHEAD < COUNT(dump->events))
            PREFETCH(dump->arrivals, GET(dump, dump->events, dump->events_taken + AHEAD).index & ~ENTERED);
        struct event event = TAKE(dump, dump->events, dump->events_taken, -1);
        if (event.index == LEFT) *EDIT(dump, dump->finished, dump->anchor / 32) |= 1u << dump->anchor % 32;
        else if (event.index & ENTERED) SET(dump, dump->arrivals, event.index & ~ENTERED, {event.number, 0});
        else cross(dump, event.number, event.index);
        if (event.index & ENTERED) dump->anchor = event.number;
    }
}

/* Until its turn in dominators.c, an object's `semi` is the source of its last crossing. */
void end_crossings(struct hprof *dump, uint32_t shared) {
    take_events(dump);
    DISCARD(dump, dump->events), DISCARD(dump, dump->finished);
    for (uint32_t at = 0; at < shared; at++) {
        if (at + AHEAD < shared) PREFETCH(dump->semi, GET(dump, dump->arrivals, at + AHEAD).number);
        struct arrival arrival = TAKE(dump, dump->arrivals, at, -1);
        if (arrival.source) SET(dump, dump->semi, arrival.number, arrival.source);
    }
    DISCARD(dump, dump->arrivals);
}
