#include "dump.h"

void fail(struct hprof *dump, enum hprof_status status) {
    dump->summary.status = status;
    longjmp(dump->failed, 1);
}

void *grow(struct hprof *dump, void *old, size_t *room, size_t needed, size_t size) {
    if (needed > MAX_OBJECTS) fail(dump, HPROF_TOO_LARGE);
    void *grown = realloc(old, 2 * needed * size);
    if (!grown) fail(dump, HPROF_NO_MEMORY);
    dump->table_bytes += (2 * needed - *room) * size;
    *room = 2 * needed;
    return grown;
}

void drop_table(struct hprof *dump, struct table *table) {
    if (table->entries) dump->table_bytes -= (table->mask + 1) * sizeof *table->entries;
    free(table->entries);
    *table = (struct table){0};
}

static void enlarge(struct hprof *dump, struct table *table) {
    struct table larger = {.count = table->count, .mask = 2 * table->mask + 1};
    if (!table->entries) larger.mask = 63;
    dump->table_bytes += (larger.mask + 1) * sizeof *larger.entries;
    shrink_pool(dump);
    larger.entries = calloc(larger.mask + 1, sizeof *larger.entries);
    if (!larger.entries) fail(dump, HPROF_NO_MEMORY);
    for (size_t at = 0; table->entries && at <= table->mask; at++)
        if (table->entries[at].value) *table_find(&larger, table->entries[at].key) = table->entries[at];
    drop_table(dump, table);
    *table = larger;
}

void table_put(struct hprof *dump, struct table *table, uint64_t key, uint32_t value) {
    if (2 * table->count >= table->mask) enlarge(dump, table);
    table->count++;
    *table_find(table, key) = (struct entry){key, value};
}
