/* Memory: growing lists and a hash table, for what does not grow with the objects. A failure leaves through `fail`. */
#ifndef STORE_H
#define STORE_H

#include "hprof.h"

/* For what runs once for each object or reference, and is too large for the compiler to inline unasked. */
#define INLINE __attribute__((always_inline)) static inline

#define LIST(type) struct { type *at; size_t count, room; }
/* A new, zeroed last element. */
#define APPEND(dump, list) \
    ((list).at = reserve(dump, (list).at, &(list).room, (list).count + 1, sizeof *(list).at), \
     (__typeof__((list).at))memset(&(list).at[(list).count++], 0, sizeof *(list).at))

struct entry {
    uint64_t key;
    uint32_t value; /* 0: the entry is free */
};

struct table {
    struct entry *entries;
    size_t count, mask;
};

_Noreturn void fail(struct hprof *dump, enum hprof_status status);
void *grow(struct hprof *dump, void *old, size_t *room, size_t needed, size_t size);
void drop_table(struct hprof *dump, struct table *table);
void table_put(struct hprof *dump, struct table *table, uint64_t key, uint32_t value);

static inline void *reserve(struct hprof *dump, void *old, size_t *room, size_t needed, size_t size) {
    return needed <= *room ? old : grow(dump, old, room, needed, size);
}

static inline struct entry *table_find(const struct table *table, uint64_t key) {
    size_t at = (key ^ key >> 29) * 0x9E3779B97F4A7C15u >> 32;
    while (table->entries[at &= table->mask].value && table->entries[at].key != key) at++;
    return &table->entries[at];
}

static inline uint32_t table_get(const struct table *table, uint64_t key) {
    return table->entries ? table_find(table, key)->value : 0;
}

#endif
