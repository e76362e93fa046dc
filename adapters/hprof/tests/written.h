/* Writes dumps of random graphs into memory, and reads them back. */
#ifndef WRITTEN_H
#define WRITTEN_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../src/records.h"

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))

enum { EDGES = 3, NODE_CLASS = 0x100, REFERENCE_CLASS = 0x200, NODE_SIZE = 24 };

static uint8_t *file;
static size_t file_size, file_room;
static uint64_t random_state = 1;

static inline uint32_t below(uint32_t limit) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (random_state >> 33) % limit;
}

static inline void put(uint64_t value, int width) {
    if (file_size + 8 > file_room) CHECK(file = realloc(file, file_room = 2 * file_room + 4096));
    while (width--) file[file_size++] = value >> 8 * width;
}

static inline void put_record(int tag, uint32_t length) { put(tag, 1), put(0, 4), put(length, 4); }

static inline void put_symbol(uint64_t id, const char *text) {
    put_record(1, 8 + strlen(text)), put(id, 8);
    while (*text) put(*text++, 1);
}

static inline uint64_t node_id(uint32_t node) { return node ? 0x10000 + (uint64_t)NODE_SIZE * node : 0; }

static inline void put_class(uint64_t id, uint32_t root, const int *field_names, int fields) {
    put(0x20, 1), put(id, 8), put(0, 4);
    for (int unused = 0; unused < 6; unused++) put(0, 8);
    put(0, 4), put(0, 2);
    put(1, 2), put(2, 8), put(2, 1), put(node_id(root), 8);
    put(fields, 2);
    for (int at = 0; at < fields; at++) put(field_names[at], 8), put(2, 1);
}

/* Nodes 1 to `count` have three references each. A static holds node 1, and a frame node `local`. */
static inline void write_graph(uint32_t count, uint32_t (*edges)[EDGES], uint32_t local) {
    const char *symbols[] = {"Node", "root", "a", "b", "c", "java/lang/ref/Reference", "referent"};
    file_size = 0;
    for (const char *text = "JAVA PROFILE 1.0.2"; *text; text++) put(*text, 1);
    put(0, 1), put(8, 4), put(0, 8);
    for (int at = 0; at < 7; at++) put_symbol(at + 1, symbols[at]);
    put_record(2, 24), put(1, 4), put(NODE_CLASS, 8), put(0, 4), put(1, 8);
    put_record(2, 24), put(2, 4), put(REFERENCE_CLASS, 8), put(0, 4), put(6, 8);
    put_record(4, 40), put(1, 8), put(3, 8), put(3, 8), put(3, 8), put(1, 4), put(7, 4);
    put_record(5, 20), put(1, 4), put(1, 4), put(1, 4), put(1, 8);
    put_record(0x1C, 0);
    size_t start = file_size;
    put_class(NODE_CLASS, 1, (int[]){3, 4, 5}, EDGES);
    put_class(REFERENCE_CLASS, count + 1, (int[]){7}, 1);
    for (uint32_t node = count; node; node--) {
        put(0x21, 1), put(node_id(node), 8), put(0, 4), put(NODE_CLASS, 8), put(8 * EDGES, 4);
        for (int edge = 0; edge < EDGES; edge++) put(node_id(edges[node][edge]), 8);
    }
    /* A weak reference to an array of an array of ten ints. */
    put(0x21, 1), put(node_id(count + 1), 8), put(0, 4), put(REFERENCE_CLASS, 8), put(8, 4), put(node_id(count + 2), 8);
    put(0x22, 1), put(node_id(count + 2), 8), put(0, 4), put(1, 4), put(0x300, 8), put(node_id(count + 3), 8);
    put(0x23, 1), put(node_id(count + 3), 8), put(0, 4), put(10, 4), put(INT, 1);
    for (int value = 0; value < 10; value++) put(value, 4);
    put(3, 1), put(node_id(local), 8), put(1, 4), put(0, 4);
    size_t end = file_size;
    file_size = start - 4, put(end - start, 4), file_size = end;
    put_record(0x2C, 0);
}

static int64_t read_file(void *into, uint64_t length, uint64_t offset) {
    if (offset >= file_size) return 0;
    if (length > file_size - offset) length = file_size - offset;
    memcpy(into, file + offset, length);
    return length;
}

static int go_on(int step) { return step < 0; }

static int scratch_file(void) {
    static FILE *scratch;
    if (!scratch) CHECK(scratch = tmpfile());
    return fileno(scratch);
}

static inline struct hprof *open_with_pages(uint64_t pages) {
    return hprof_open(read_file, go_on, scratch_file, (struct hprof_limit){.least = pages * PAGE_BYTES});
}

#endif
