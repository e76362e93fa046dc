/* fuzz ROUNDS [DUMP]: damages a dump in seeded ways. Whatever is left must add up, and upset no sanitizer. */
#include "written.h"

static void load(const char *path) {
    FILE *input = fopen(path, "rb");
    CHECK(input);
    for (int byte; (byte = getc(input)) != EOF;) put(byte, 1);
    fclose(input);
}

static void generate(void) {
    uint32_t edges[17][EDGES];
    for (int node = 1; node <= 16; node++)
        for (int edge = 0; edge < EDGES; edge++) edges[node][edge] = below(17);
    write_graph(16, edges, below(17));
}

static void damage(void) {
    static const uint8_t telling[] = {0, 1, 2, 3, 4, 8, 11, 0x0C, 0x1C, 0x20, 0x21, 0x22, 0x23, 0x7F, 0x80, 0xFF};
    size_t at = below(file_size), from = below(file_size), length = 1 + below(64);
    if (at + length > file_size || from + length > file_size) return;
    switch (below(8)) {
    case 0: file[at] ^= 1 << below(8); break;
    case 1: memset(file + at, 0xFF, length % 5); break;
    case 2: memmove(file + at, file + from, length); break;
    case 3: memmove(file + at, file + from, length % 9); break;
    case 4: file_size -= below(4) ? 0 : below(file_size); break;
    default: file[at] = telling[below(sizeof telling)];
    }
}

static void ask_about_objects(struct hprof *dump) {
    uint32_t element;
    uint8_t values[16];
    for (uint32_t object = 0; object < 32; object++) {
        CHECK(hprof_type_of(dump, object) < dump->types.count);
        CHECK(hprof_follow(dump, object, "a") <= dump->objects);
        CHECK(!hprof_elements(dump, object, &element, 1) || element <= dump->objects);
        CHECK(hprof_values(dump, object, values, sizeof values) <= sizeof values);
    }
    for (size_t at = 2; at < dump->groups.count; at++) {
        const struct hprof_group *group = &dump->groups.at[at];
        CHECK(group->parent && group->parent < at && group->via && group->via < at);
        CHECK(group->retained <= dump->groups.at[group->parent].retained);
    }
    const struct hprof_summary *summary = hprof_summary(dump);
    uint64_t sizes[2] = {0};
    for (uint32_t object = 1; object <= dump->objects; object++) {
        struct record record = record_of(dump, object);
        sizes[has_flag(dump, object, VISITED)] += size_in(dump, &record);
    }
    CHECK(sizes[0] == summary->garbage && sizes[1] == summary->strong + summary->soft + summary->weak);
}

static void try_file(void) {
    struct hprof *dump = open_with_pages(below(4) ? 1 << 20 : 1 + file_size / 16 / PAGE_BYTES);
    if (hprof_scan(dump) == HPROF_OK) {
        for (uint32_t type = 0; type < dump->types.count; type++) hprof_rank(dump, type, below(3));
        if (!below(4)) damage(); /* between the two readings */
        if (hprof_analyze(dump) == HPROF_OK) ask_about_objects(dump);
    }
    hprof_close(dump);
}

int main(int count, char **arguments) {
    CHECK(count > 1);
    for (long round = atol(arguments[1]); round > 0; round--) {
        file_size = 0;
        if (count > 2) load(arguments[2]);
        else generate();
        for (int left = below(count > 2 ? 200 : 6); left >= 0; left--) damage();
        try_file();
    }
    free(file);
    puts("ok");
}
