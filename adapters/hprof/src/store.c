#include <sys/mman.h>

#include "dump.h"

enum { HUGE_PAGE = 2 << 20 };

void fail(struct hprof *dump, enum hprof_status status) { longjmp(dump->failed, status); }

void *grow(struct hprof *dump, void *old, size_t *room, size_t needed, size_t size) {
    if (needed > MAX_OBJECTS) fail(dump, HPROF_TOO_LARGE);
    void *grown = realloc(old, 2 * needed * size);
    if (!grown) fail(dump, HPROF_NO_MEMORY);
    *room = 2 * needed;
    return grown;
}

uint32_t *allocate_words(struct hprof *dump, size_t count) {
    uint32_t *words = calloc(count + 1, sizeof *words);
    if (!words) fail(dump, HPROF_NO_MEMORY);
    /* With small pages, faults and TLB misses cost more than the work itself. */
    uintptr_t start = ((uintptr_t)words + HUGE_PAGE) & -(uintptr_t)HUGE_PAGE;
    uintptr_t end = (uintptr_t)(words + count) & -(uintptr_t)HUGE_PAGE;
    if (start < end) madvise((void *)start, end - start, MADV_HUGEPAGE);
    return words;
}

static void enlarge(struct hprof *dump, struct table *table) {
    struct table larger = {.count = table->count, .mask = 2 * table->mask + 1};
    if (!table->entries) larger.mask = 63;
    larger.entries = calloc(larger.mask + 1, sizeof *larger.entries);
    if (!larger.entries) fail(dump, HPROF_NO_MEMORY);
    for (size_t at = 0; table->entries && at <= table->mask; at++)
        if (table->entries[at].value) *table_find(&larger, table->entries[at].key) = table->entries[at];
    free(table->entries);
    *table = larger;
}

void table_put(struct hprof *dump, struct table *table, uint64_t key, uint32_t value) {
    if (2 * table->count >= table->mask) enlarge(dump, table);
    table->count++;
    *table_find(table, key) = (struct entry){key, value};
}
