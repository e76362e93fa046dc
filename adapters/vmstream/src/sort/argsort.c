/* The stable order of keys that stay where they are. Each index is sorted as one word, below as many of its
 * key's leading bits as fit. Indexes that tie are still in order, and get a round on the other bits. */
#include "job.h"

enum { FEW = 20, KEYS_AHEAD = 64, CHUNK = 256 };

struct argsort {
    const uint64_t *keys;
    vms_key_type type;
    int index_bits;
    uint64_t index_mask;
    const vms_sort_settings *settings;
    struct job *small; /* for ties, which are too many to open a job for each */
};

/* Unlike in the sort, the two zeros are equal, and so are all NaNs. Those rank just above infinity, so
 * that one of them does not stretch the span. */
INLINE uint64_t stable_rank(vms_key_type type, uint64_t key) {
    if (type != VMS_FLOAT64) return rank_of(type, key);
    const uint64_t infinity = (uint64_t)0x7ff << 52, magnitude = key & ~SIGN_BIT, negative = -(key >> 63);
    return SIGN_BIT + (magnitude > infinity ? infinity + 1 : (magnitude ^ negative) - negative);
}

/* Without `given`, the indexes are the places themselves. Returns how many bits of the keys did not fit,
 * or -1 if the given keys are all equal, and then nothing has changed. */
INLINE int pack_as(const struct argsort *sort, vms_key_type type, bool given, uint64_t *words, size_t count) {
    const uint64_t *keys = sort->keys;
    const int index_bits = sort->index_bits;
    struct span span = {UINT64_MAX, 0};
    FOR_EACH(i, given ? words : keys, count, {
        if (given && i + KEYS_AHEAD < count) __builtin_prefetch(keys + words[i + KEYS_AHEAD]);
        uint64_t rank = stable_rank(type, keys[given ? words[i] : i]);
        span = ((struct span){min(span.low, rank), max(span.high, rank)});
    });
    if (given && span.low == span.high) return -1;
    int dropped = index_bits - __builtin_clzll((span.high - span.low) | 1);
    dropped = dropped < 0 ? 0 : dropped;
    FOR_EACH(i, given ? words : keys, count, {
        uint64_t index = given ? words[i] : i;
        words[i] = (stable_rank(type, keys[index]) - span.low) >> dropped << index_bits | index;
    });
    return dropped;
}

INLINE int pack(const struct argsort *sort, bool given, uint64_t *words, size_t count) {
    return sort->type == VMS_FLOAT64 ? pack_as(sort, VMS_FLOAT64, given, words, count)
           : sort->type == VMS_INT64 ? pack_as(sort, VMS_INT64, given, words, count)
                                     : pack_as(sort, VMS_UINT64, given, words, count);
}

static void insert_few(const struct argsort *sort, uint64_t *indexes, size_t count) {
    uint64_t ranks[FEW];
    for (size_t next = 0; next < count; next++) {
        uint64_t index = indexes[next], rank = stable_rank(sort->type, sort->keys[index]);
        size_t place = next;
        for (; place > 0 && ranks[place - 1] > rank; place--) {
            ranks[place] = ranks[place - 1];
            indexes[place] = indexes[place - 1];
        }
        ranks[place] = rank;
        indexes[place] = index;
    }
}

static int sort_words(const struct argsort *sort, uint64_t *words, size_t count, int dropped);

static int settle_tie(const struct argsort *sort, uint64_t *indexes, size_t count) {
    if (count <= FEW) {
        insert_few(sort, indexes, count);
        return 0;
    }
    int dropped = pack(sort, true, indexes, count);
    return dropped < 0 ? 0 : sort_words(sort, indexes, count, dropped);
}

/* Strips the words to their indexes. Ties are listed a chunk at a time, without a branch, so that their
 * keys can be on the way before the first is needed. */
static int unpack(const struct argsort *sort, uint64_t *words, size_t count) {
    const uint64_t mask = sort->index_mask;
    size_t ties[CHUNK], start = 0, end = 0; /* the open tie is from start to end */
    int error = 0;
    uint64_t last = ~words[0];
    for (size_t done = 0; done < count && !error; done += CHUNK) {
        size_t found = 0;
        FOR_EACH(i, words + done, min(CHUNK, count - done), {
            uint64_t word = words[done + i];
            words[done + i] = word & mask;
            ties[found] = done + i;
            found += (word ^ last) <= mask;
            last = word;
        });
        for (size_t i = 0; i < found; i++) {
            __builtin_prefetch(sort->keys + words[ties[i] - 1]);
            __builtin_prefetch(sort->keys + words[ties[i]]);
        }
        for (size_t i = 0; i < found && !error; end = ties[i++] + 1) {
            if (ties[i] == end) continue;
            error = settle_tie(sort, words + start, end - start);
            start = ties[i] - 1;
        }
    }
    return error ? error : settle_tie(sort, words + start, end - start);
}

static int sort_words(const struct argsort *sort, uint64_t *words, size_t count, int dropped) {
    int error = 0;
    if (count * sizeof *words <= sort->small->scratch_size)
        sort_in_scratch(sort->small, words, count);
    else
        error = vms_sort_keys(words, count, sort->settings);
    if (error) return error;
    if (dropped) return unpack(sort, words, count);
    const uint64_t mask = sort->index_mask;
    FOR_EACH(i, words, count, words[i] &= mask);
    return 0;
}

int vms_argsort(const void *keys, size_t count, vms_key_type type, uint64_t *order,
                const vms_sort_settings *settings) {
    if ((unsigned)type > VMS_FLOAT64 || ((uintptr_t)keys | (uintptr_t)order) % sizeof *order) return EINVAL;
    if (count > SIZE_MAX / sizeof *order) return EINVAL;
    struct argsort sort = {keys, type, 64 - __builtin_clzll((count - !!count) | 1), 0, settings, NULL};
    sort.index_mask = ((uint64_t)1 << sort.index_bits) - 1;
    vms_sort_settings alone = {.kernel = settings ? settings->kernel : VMS_KERNEL_BEST};
    int error = job_open(&sort.small, min(count * sizeof *order, MIB), &alone);
    if (!error && count) error = sort_words(&sort, order, count, pack(&sort, false, order, count));
    job_close(sort.small);
    return error;
}
