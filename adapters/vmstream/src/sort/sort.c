/* The entry points, and the choice of how to sort. */
#include "frequent.h"
#include "item.h"

enum { ITEMS_PER_SAMPLE = 32, SMALLEST_SAMPLE = 64, MOST_ROUNDS = 4 };

#ifndef PAIRS
void sort_in_scratch(struct job *job, uint64_t *keys, size_t count) {
    items_to_ranks(job, keys, count);
    sort_piece(&job->workers[0], (struct piece){keys, count, ALL_KEYS});
}
#endif

/* Unsorted input is found out at once, so this costs it nothing. */
static bool is_ordered(const struct job *job, const item *items, size_t count, uint64_t flip) {
#ifdef PAIRS
    FOR_EACH(i, items, count, {
        if (i && (rank_of(job->type, items[i].key) ^ flip) < (rank_of(job->type, items[i - 1].key) ^ flip))
            return false;
    });
    return true;
#else
    return job->kernel->rises(items, count, job->type, flip);
#endif
}

static bool sort_if_ordered(const struct job *job, item *items, size_t count) {
    if (is_ordered(job, items, count, 0)) return true;
    if (!is_ordered(job, items, count, UINT64_MAX)) return false;
    for (item *first = items, *last = items + count - 1; first < last; first++, last--) {
        item kept = *first;
        *first = *last;
        *last = kept;
    }
    return true;
}

/* One key from a random place in each stretch of the input. Returns how many, or 0 for a small input. */
static size_t take_sample(struct job *job, const item *items, size_t count) {
    size_t taken = min(count / ITEMS_PER_SAMPLE, min(SAMPLE_SIZE, job->scratch_size / sizeof *job->sample));
    if (taken < SMALLEST_SAMPLE) return 0;
    size_t stretch = count / taken;
    for (size_t i = 0; i < taken; i++) job->sample[i] = KEY(items[i * stretch + scramble(i) % stretch]);
    sort_in_scratch(job, job->sample, taken);
    return taken;
}

static int sort_items(struct job *job, item *items, size_t count, unsigned round) {
    size_t sampled = take_sample(job, items, count);
#ifndef PAIRS
    struct frequent *frequent = sampled && round < MOST_ROUNDS ? frequent_find(job, sampled, round) : NULL;
    if (frequent) {
        size_t rest = frequent_remove(job, frequent, items, count);
        int error = sort_items(job, items, rest, round + 1);
        frequent_restore(job, frequent, items, rest, count);
        return error;
    }
#else
    (void)round;
#endif
    int error = sampled ? stream_sort(job, items, count, sampled) : ENOTSUP;
    if (error != ENOTSUP) return error;
    items_to_ranks(job, items, count);
    halve_pieces(job, &(struct piece){items, count, ALL_KEYS}, 1);
    return 0;
}

int TYPED(vms_sort_typed)(void *items, size_t count, vms_key_type type, const vms_sort_settings *settings) {
    if ((unsigned)type > VMS_FLOAT64) return EINVAL;
    if ((uintptr_t)items % sizeof(uint64_t) || count > SIZE_MAX / sizeof(item)) return EINVAL;
    struct job *job;
    int error = job_open(&job, count * sizeof(item), settings);
    if (!error) job->type = type;
    if (!error && !sort_if_ordered(job, items, count)) error = sort_items(job, items, count, 0);
    if (!error) {
        counter_set(&job->progress->consumed, count * sizeof(item));
        counter_set(&job->progress->sorted, count * sizeof(item));
    }
    job_close(job);
    return error;
}

int TYPED(vms_sort)(item *items, size_t count, const vms_sort_settings *settings) {
    return TYPED(vms_sort_typed)(items, count, VMS_UINT64, settings);
}
