/* The entry points, and the choice of how to sort.
 *
 * It is a bucket sort: each pass deals the keys into ranges by a digit, a function that keeps their order. A
 * classic one needs 2n bytes for n bytes of keys. Here the buckets take over the input's pages, a block of
 * them at a time, as it is consumed. Sizes are for 1 GiB.
 *
 * - Pass 1 (distribute.c, buckets.c) deals the input, a 256 KiB block at a time, into 100 buckets of 10 MiB.
 * - Pass 2 (split.c) splits a bucket into 655 parts of 2,048 keys, in the thread's scratch.
 * - Pass 3 (leaf.c, ../kernels/) drops a part into a grid of 256 columns, which sorting networks write to
 *   the output.
 *
 * Why it is fast and small:
 *
 * - Pages move; the data is never held twice. Each bucket reserves as much address space as the whole input.
 *   When it needs another block, `mremap` brings one that the input has finished with. After pass 2 the
 *   bucket's blocks move back to the input's addresses, to receive the output.
 * - The buckets are not streams, though they share the streams' pool and their way of moving pages. A stream
 *   learns from a page fault that it needs a block, and forgets what is behind. A bucket keeps all that it
 *   is given, and the sort knows when it reaches a new block, so it asks for one and installs no signal
 *   handler.
 * - Signed keys and doubles are sorted as their ranks, their places among all keys of the type. Pass 1
 *   converts them as it reads them, and pass 3 converts them back while they are still in the cache.
 * - Threads share the buckets. Each claims 16 KiB of a bucket at a time, so more threads do not mean more
 *   half-empty blocks. In passes 2 and 3 each takes whole buckets.
 * - A digit is a multiplication, done in vectors, which cuts any range into any number of parts, so a shared
 *   prefix costs nothing. The first digit comes from a sample of 16,384 keys. For skewed keys, as doubles
 *   are, it is a table.
 * - Even keys are never counted. Buckets grow as needed, and parts and columns get their average with a
 *   margin. A bucket that overflows a part is counted and split again. A key that finds its column full is
 *   inserted afterwards.
 * - Each column is one vector lane, so the networks need no shuffles. A pair sends a stand-in: its key's
 *   leading bits and its index.
 * - `argsort` sorts one word for each key: its leading bits, then its index. Ties get another round on the
 *   other bits.
 * - Sorted and reversed input is found in one scan. Frequent keys are counted, taken out and written back
 *   (`frequent.c`); pairs cannot be.
 *
 * The best kernel that the CPU has is chosen at run time. The rest is built for the baseline CPU.
 *
 * Beyond n, pass 1 needs at most a block for each bucket. It then gives back every page that holds no key,
 * and each thread takes a scratch of 1.25 buckets. Neither depends on the keys. `vms_sort_peak` gives the
 * larger.
 *
 * Each moved block is a mapping, and `vm.max_map_count` is 65,530 by default. Blocks therefore grow past 4
 * GiB, so that a buffer has at most 16,384. A sort adds at most two mappings a block, and the sorted buffer
 * keeps up to one.
 *
 * `halve.c` partitions in place until the pieces fit the scratch, and passes 2 and 3 finish them. That needs
 * only the scratch, but is slower. It is used for:
 *
 * - memory that did not come from `allocate`, and most inputs under 17 MiB;
 * - a bucket that came out too large for the scratch;
 * - a process that would pass 7/8 of `vm.max_map_count`, or whose limits or overcommit setting would not let
 *   it reserve the buckets and promise n more;
 * - Linux before 5.7, which cannot move pages and keep their old range.
 */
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
