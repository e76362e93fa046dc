#include "frequent.h"

enum {
    SLOT_BITS = 12,
    SLOTS = 1 << SLOT_BITS,
    /* Neighbouring keys use different counters, or a run of one value would wait on a single one. */
    TALLIES = 2,
    MOST_FEW = 16,
    HASH_ATTEMPTS = 4,
    LONG_RUN = 4096,
};

struct run {
    uint64_t key, count;
};

struct frequent {
    uint64_t multiplier;
    uint64_t keys[SLOTS]; /* an unused slot holds a key that hashes elsewhere, so it never matches */
    struct run runs[SLOTS];
    uint64_t few[MOST_FEW]; /* the sample's only values, if few_count is not 0 */
    size_t few_count;
    uint64_t *data;
    size_t count, next_section;
    size_t kept[VMS_MAX_THREADS];
    uint64_t tallies[][TALLIES][SLOTS + 8]; /* for each thread; the padding staggers them in the cache */
};

INLINE size_t slot_of(uint64_t multiplier, uint64_t key) { return key * multiplier >> (64 - SLOT_BITS); }

/* Gives each slot the commonest repeated key that hashes to it. Returns how much of the sample they are. */
static size_t fill_slots(struct frequent *frequent, const uint64_t *sample, size_t count) {
    size_t covered = 0;
    memset(frequent->runs, 0, sizeof frequent->runs);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && sample[end] == sample[start]) end++;
        struct run *run = &frequent->runs[slot_of(frequent->multiplier, sample[start])];
        if (end - start < 2 || end - start <= run->count) continue;
        covered += end - start - run->count;
        *run = (struct run){sample[start], end - start};
    }
    for (size_t slot = 0; slot < SLOTS; slot++) frequent->keys[slot] = frequent->runs[slot].key;
    /* Zero hashes to slot 0, so that slot needs another filler. */
    if (!frequent->runs[0].count)
        while (slot_of(frequent->multiplier, frequent->keys[0]) == 0) frequent->keys[0]++;
    return covered;
}

static void list_few(struct frequent *frequent) {
    for (const struct run *run = frequent->runs; run < frequent->runs + SLOTS; run++)
        if (run->count) frequent->few[frequent->few_count++] = run->key;
}

struct frequent *frequent_find(const struct job *job, size_t sample_count, unsigned round) {
    size_t repeats = 0;
    for (size_t i = 1; i < sample_count; i++) repeats += job->sample[i] == job->sample[i - 1];
    if (repeats < sample_count / 5) return NULL;
    struct frequent *frequent = calloc(1, sizeof *frequent + job->threads * sizeof *frequent->tallies);
    if (!frequent) return NULL;
    size_t covered = 0;
    for (unsigned attempt = 0; attempt < HASH_ATTEMPTS && covered < sample_count; attempt++) {
        frequent->multiplier = scramble(round * HASH_ATTEMPTS + attempt) | 1;
        covered = fill_slots(frequent, job->sample, sample_count);
    }
    if (covered == sample_count && sample_count - repeats <= job->kernel->few_values) list_few(frequent);
    if (covered >= sample_count / 4) return frequent;
    free(frequent);
    return NULL;
}

/* Tallies SEARCHED keys, unless one of them is not among the few. */
static bool count_few(const struct frequent *frequent, const struct kernel *kernel, uint64_t *tallies,
                      const uint64_t *keys) {
    uint64_t counts[MOST_FEW], total = 0;
    for (size_t i = 0; i < frequent->few_count; i += SOUGHT)
        kernel->count_equal(keys, frequent->few + i, counts + i);
    for (size_t i = 0; i < frequent->few_count; i++) total += counts[i];
    if (total < SEARCHED) return false;
    for (size_t i = 0; i < frequent->few_count; i++)
        tallies[slot_of(frequent->multiplier, frequent->few[i])] += counts[i];
    return true;
}

/* Tallies the keys that have a slot, and writes the others to `kept`. Returns the end of those. */
static uint64_t *count_by_hash(const struct frequent *frequent, uint64_t tallies[][SLOTS + 8],
                               const uint64_t *keys, size_t count, uint64_t *kept) {
    const uint64_t multiplier = frequent->multiplier;
    FOR_EACH(i, keys, count, {
        uint64_t key = keys[i];
        size_t slot = slot_of(multiplier, key);
        size_t found = frequent->keys[slot] == key;
        tallies[i % TALLIES][slot] += found;
        *kept = key;
        kept += 1 - found;
    });
    return kept;
}

static void count_section(struct frequent *frequent, struct job *job, size_t section, uint64_t *keys,
                          size_t count) {
    uint64_t *kept = keys;
    for (size_t done = 0; done < count; done += SEARCHED) {
        size_t next = min(SEARCHED, count - done);
        if (next < SEARCHED || !count_few(frequent, job->kernel, frequent->tallies[section][0], keys + done))
            kept = count_by_hash(frequent, frequent->tallies[section], keys + done, next, kept);
    }
    frequent->kept[section] = (size_t)(kept - keys);
}

static size_t section_start(const struct frequent *frequent, size_t section, size_t sections) {
    return section == sections ? frequent->count : frequent->count / sections * section;
}

static void count_sections(struct worker *worker, void *argument) {
    struct frequent *frequent = argument;
    size_t sections = worker->job->threads;
    for (size_t section; (section = counter_add(&frequent->next_section, 1)) < sections;) {
        size_t start = section_start(frequent, section, sections);
        size_t count = section_start(frequent, section + 1, sections) - start;
        count_section(frequent, worker->job, section, frequent->data + start, count);
    }
}

size_t frequent_remove(struct job *job, struct frequent *frequent, uint64_t *keys, size_t count) {
    frequent->data = keys;
    frequent->count = count;
    job_run(job, count_sections, frequent);
    size_t rest = frequent->kept[0];
    for (size_t section = 1; section < job->threads; section++) {
        memmove(keys + rest, keys + section_start(frequent, section, job->threads),
                frequent->kept[section] * sizeof *keys);
        rest += frequent->kept[section];
    }
    counter_add(&job->progress->consumed, (count - rest) * sizeof *keys);
    return rest;
}

static int greatest_first(const void *a, const void *b) {
    uint64_t first = ((const struct run *)a)->key, second = ((const struct run *)b)->key;
    return (first < second) - (first > second);
}

/* Lists the runs by rank, the greatest first. */
static size_t total_runs(struct frequent *frequent, vms_key_type type, unsigned threads) {
    size_t runs = 0;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        struct run run = {rank_of(type, frequent->keys[slot]), 0};
        for (size_t thread = 0; thread < threads; thread++)
            for (size_t tally = 0; tally < TALLIES; tally++)
                run.count += frequent->tallies[thread][tally][slot];
        if (run.count) frequent->runs[runs++] = run;
    }
    qsort(frequent->runs, runs, sizeof *frequent->runs, greatest_first);
    return runs;
}

static size_t count_below(const uint64_t *keys, size_t count, vms_key_type type, uint64_t rank) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (rank_of(type, keys[middle]) < rank)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void write_run(const struct kernel *kernel, uint64_t *to, struct run run) {
    uint64_t *end = to + run.count;
    if (run.count > LONG_RUN) {
        while ((uintptr_t)to % LINE) *to++ = run.key;
        size_t lines = (size_t)(end - to) * sizeof *to / LINE;
        kernel->fill_lines(to, run.key, lines);
        to += lines * LINE / sizeof *to;
    }
    while (to < end) *to++ = run.key;
}

void frequent_restore(struct job *job, struct frequent *frequent, uint64_t *keys, size_t rest, size_t count) {
    size_t runs = total_runs(frequent, job->type, job->threads);
    for (const struct run *run = frequent->runs; run < frequent->runs + runs; run++) {
        size_t below = count_below(keys, rest, job->type, run->key), above = rest - below;
        memmove(keys + count - above, keys + below, above * sizeof *keys);
        count -= above + run->count;
        rest = below;
        write_run(job->kernel, keys + count, (struct run){key_of(job->type, run->key), run->count});
        counter_add(&job->progress->sorted, run->count * sizeof *keys);
    }
    free(frequent);
}
