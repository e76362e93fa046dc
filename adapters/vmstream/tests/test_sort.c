/* The sort against qsort. Small blocks and buckets take a few thousand items down every path. */
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../src/pages.h"
#include "../src/sort/job.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

enum shape {
    UNIFORM, RISING, FALLING, EQUAL, ONE_OUT_OF_PLACE, TWO_ENDS, FEW, FEW_AND_RARE, MANY_REPEATS, ZIPF,
    HASHED_ZIPF, PREFIX, NARROW, CLUSTERS, POWERS, HIGH_AND_LOW_BITS, SHAPES
};

struct trial {
    enum shape shape;
    size_t count, words; /* 1 word for a key, 2 for a pair */
    vms_sort_settings settings;
    vms_key_type type;
};

static _Thread_local struct trial current;

static void fail(const char *condition, int line) {
    fprintf(stderr, "%s:%d: %s (shape %d, %zu items of %zu words, kernel %d, %u threads, buckets of %zu)\n",
            __FILE__, line, condition, current.shape, current.count, current.words, current.settings.kernel,
            current.settings.threads, current.settings.bucket_size);
    abort();
}

static uint64_t key_at(struct trial trial, size_t i) {
    uint64_t random = scramble(i + trial.count * 1000003), other = scramble(random);
    switch (trial.shape) {
    case RISING: return i / 3 << 40;
    case FALLING: return ~(uint64_t)(i / 3);
    case EQUAL: return 42;
    case ONE_OUT_OF_PLACE: return i == scramble(trial.count) % trial.count ? 0 : i + 1;
    case TWO_ENDS: return -(random & 1);
    case FEW: return scramble(random % 13);
    case FEW_AND_RARE: return other % 5000 ? random % 3 : random;
    case MANY_REPEATS: return scramble(random % 700);
    case ZIPF: return random >> (40 + other % 24);
    case HASHED_ZIPF: return scramble(random >> (40 + other % 24));
    case PREFIX: return 0xfedcba98ull << 32 | random >> 32;
    case NARROW: return UINT64_MAX - random % (trial.count / 5 + 1);
    case CLUSTERS: return scramble(other % 3) << 24 | random >> 40;
    case POWERS: return random >> other % 64;
    case HIGH_AND_LOW_BITS: return other % (trial.count / 6 + 1) * 0x3fffffffff00 + random % 4;
    default: return random;
    }
}

static int by_key(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static int sort(struct trial trial, uint64_t *words) {
    /* The shapes are of ranks, so that each takes the same path whatever the type. */
    uint64_t *end = words + trial.count * trial.words;
    for (uint64_t *key = words; key < end; key += trial.words) *key = key_of(trial.type, *key);
    int error = (trial.words == 1 ? vms_sort_typed_keys : vms_sort_typed_pairs)(words, trial.count, trial.type,
                                                                                &trial.settings);
    for (uint64_t *key = words; key < end; key += trial.words) *key = rank_of(trial.type, *key);
    return error;
}

/* A pair's value is its first index, so the result must be a permutation with the keys in order. */
static void check_pairs(struct trial trial, const vms_pair *pairs) {
    bool *seen = calloc(trial.count + 1, sizeof *seen);
    for (size_t i = 0; i < trial.count; i++) {
        CHECK(pairs[i].value < trial.count && !seen[pairs[i].value]);
        CHECK(pairs[i].key == key_at(trial, pairs[i].value));
        CHECK(i == 0 || pairs[i - 1].key <= pairs[i].key);
        seen[pairs[i].value] = true;
    }
    free(seen);
}

static void check_keys(struct trial trial, const uint64_t *keys) {
    uint64_t *expected = malloc((trial.count + 1) * sizeof *expected);
    for (size_t i = 0; i < trial.count; i++) expected[i] = key_at(trial, i);
    qsort(expected, trial.count, sizeof *expected, by_key);
    CHECK(memcmp(keys, expected, trial.count * sizeof *keys) == 0);
    free(expected);
}

static vms_progress sort_at(struct trial trial, uint64_t *words) {
    vms_progress progress = {0};
    current = trial;
    trial.settings.progress = &progress;
    for (size_t i = 0; i < trial.count; i++) {
        words[i * trial.words] = key_at(trial, i);
        if (trial.words == 2) words[2 * i + 1] = i;
    }
    CHECK(sort(trial, words) == 0);
    if (trial.words == 1)
        check_keys(trial, words);
    else
        check_pairs(trial, (vms_pair *)words);
    size_t size = trial.count * trial.words * sizeof *words;
    CHECK(progress.sorted == size && progress.consumed == size);
    CHECK(progress.committed == size && progress.reserved == size && progress.bucket_count == 0);
    return progress;
}

/* Exactly as large as the items, so that the address sanitizer sees any step outside. */
static void sort_on_heap(struct trial trial) {
    uint64_t *words = malloc(max(trial.count * trial.words * sizeof *words, 1));
    CHECK(sort_at(trial, words).blocks_mapped == 0);
    free(words);
}

/* With `margin` words on each side that must stay as they are. Returns how many blocks were mapped. */
static size_t sort_allocated(struct trial trial, size_t block_size, size_t margin) {
    size_t used = trial.count * trial.words;
    uint64_t *words = vms_allocate((used + 2 * margin) * sizeof *words, block_size);
    CHECK(words);
    for (size_t i = 0; i < margin; i++) words[i] = words[margin + used + i] = ~i;
    size_t mapped = sort_at(trial, words + margin).blocks_mapped;
    for (size_t i = 0; i < margin; i++) CHECK(words[i] == ~i && words[margin + used + i] == ~i);
    vms_free(words);
    return mapped;
}

static void test_kernel(vms_kernel kernel) {
    static const size_t counts[] = {0, 1, 2, 20, 21, 65, 513, 1025, 4096, 4097, 9001};
    for (enum shape shape = 0; shape < SHAPES; shape++)
        for (size_t words = 1; words <= 2; words++) {
            for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
                sort_on_heap((struct trial){shape, counts[i], words, {.kernel = kernel}, (shape + i) % 3});
            struct trial large = {shape, 40000 + kernel, words, {.kernel = kernel, .bucket_size = 16 * KIB},
                                  (shape + kernel) % 3};
            sort_allocated(large, page_size(), 0);
        }
    printf("%s kernel: ok\n", vms_kernel_name(kernel));
}

static void test_threads(void) {
    for (enum shape shape = 0; shape < SHAPES; shape++)
        for (size_t words = 1; words <= 2; words++) {
            unsigned threads = 2 + (shape + words) % 3;
            struct trial trial = {shape, 30011, words, {.threads = threads, .bucket_size = 8 * KIB}, shape % 3};
            sort_on_heap(trial);
            sort_allocated(trial, page_size() << shape % 4, 2 * (shape % 3));
        }
}

/* Buckets large enough to be split into slots, with keys that fit them and keys that overflow them. */
static void test_slots(void) {
    static const enum shape shapes[] = {UNIFORM, ZIPF, NARROW};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        struct trial trial = {shapes[i], 300000, 2, {.threads = 2, .bucket_size = 256 * KIB}, VMS_UINT64};
        CHECK(sort_allocated(trial, 16 * page_size(), 0) > 0);
    }
}

static const struct trial STREAMED = {UNIFORM, 50000, 1, {.threads = 2, .bucket_size = 16 * KIB}, VMS_UINT64};

static void test_part_of_a_buffer(void) {
    CHECK(sort_allocated(STREAMED, page_size(), 1) > 0);
    CHECK(sort_allocated(STREAMED, page_size(), 3 * page_size() / 8 + 5) > 0);
    CHECK(sort_allocated(STREAMED, MIB, 7) > 0); /* all within one block */
    struct trial pairs = STREAMED;
    pairs.words = 2;
    CHECK(sort_allocated(pairs, page_size(), 1) == 0); /* they would straddle the blocks */
}

static void *sort_again_and_again(void *unused) {
    uint64_t *keys = vms_allocate(STREAMED.count * sizeof *keys, page_size());
    for (int round = 0; round < 3; round++) CHECK(sort_at(STREAMED, keys).blocks_mapped > 0);
    vms_free(keys);
    return unused;
}

static void test_sorts_side_by_side(void) {
    pthread_t other;
    CHECK(pthread_create(&other, NULL, sort_again_and_again, NULL) == 0);
    sort_again_and_again(NULL);
    pthread_join(other, NULL);
}

static void test_shared_memory_stays_shared(void) {
    size_t size = STREAMED.count * sizeof(uint64_t);
    int fd = memfd_create("keys", 0);
    CHECK(ftruncate(fd, (off_t)size) == 0);
    uint64_t *ours = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    uint64_t *theirs = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    sort_at(STREAMED, ours);
    check_keys(STREAMED, theirs);
    munmap(ours, size);
    munmap(theirs, size);
    close(fd);
}

static void test_short_of_mappings(void) {
    size_t claimed = 0;
    for (size_t step = (size_t)1 << 32; step >= 16; step /= 2)
        if (mappings_claim(step)) claimed += step;
    CHECK(sort_allocated(STREAMED, page_size(), 0) == 0);
    mappings_return(claimed);
    CHECK(sort_allocated(STREAMED, page_size(), 0) > 0);
}

static void test_argsort(void) {
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        struct trial trial = current = (struct trial){shape, 3000 + shape, 1, {.threads = 2}, VMS_UINT64};
        uint64_t *keys = malloc(trial.count * sizeof *keys), *order = malloc(trial.count * sizeof *order);
        for (size_t i = 0; i < trial.count; i++) keys[i] = key_at(trial, i);
        CHECK(vms_argsort(keys, trial.count, trial.type, order, &trial.settings) == 0);
        for (const uint64_t *index = order + 1; index < order + trial.count; index++)
            CHECK(keys[index[-1]] < keys[*index] || (keys[index[-1]] == keys[*index] && index[-1] < *index));
        free(keys);
        free(order);
    }
}

static void test_refusals(void) {
    uint64_t keys[] = {3, 2, 1};
    CHECK(vms_sort_keys((uint64_t *)((uintptr_t)keys + 4), 2, NULL) == EINVAL);
    CHECK(vms_sort_keys(keys, 3, &(vms_sort_settings){.threads = VMS_MAX_THREADS + 1}) == EINVAL);
    CHECK(vms_sort_keys(keys, 3, &(vms_sort_settings){.bucket_size = 100}) == EINVAL);
    CHECK(vms_sort_keys(keys, 3, &(vms_sort_settings){.kernel = 99}) == ENOTSUP);
    CHECK(vms_sort_typed_keys(keys, 3, 99, NULL) == EINVAL);
    CHECK(keys[0] == 3 && vms_sort_keys(keys, 3, NULL) == 0 && keys[0] == 1);
    CHECK(!vms_allocate(MIB, 3 * page_size()) && errno == EINVAL);
    CHECK(!vms_allocate(SIZE_MAX, 0) && errno == ENOMEM);
    vms_free(NULL);
}

int main(void) {
    for (vms_kernel kernel = VMS_KERNEL_PORTABLE; kernel <= VMS_KERNEL_AVX512; kernel++)
        if (vms_kernel_name(kernel)) test_kernel(kernel);
    test_threads();
    test_slots();
    test_part_of_a_buffer();
    test_sorts_side_by_side();
    test_shared_memory_stays_shared();
    test_short_of_mappings();
    test_argsort();
    test_refusals();
    puts("sort: ok");
}
