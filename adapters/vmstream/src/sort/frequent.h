/* Keys that occur very often are counted instead of being moved. They are taken out before the sort, and
 * written back among the rest after it. No digit could split them, and they would swamp one bucket. */
#pragma once

#include "job.h"

struct frequent;

/* NULL unless a good share of the sorted sample is a few values. `round` varies the hash function. */
struct frequent *frequent_find(const struct job *job, size_t sample_count, unsigned round);

/* Counts the frequent keys and packs the others at the front. Returns how many those are. */
size_t frequent_remove(struct job *job, struct frequent *frequent, uint64_t *keys, size_t count);

/* Merges the counted keys with the `rest` at the front, which are sorted by now. Frees `frequent`. */
void frequent_restore(struct job *job, struct frequent *frequent, uint64_t *keys, size_t rest, size_t count);
