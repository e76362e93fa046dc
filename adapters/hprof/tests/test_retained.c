/* Dominators against their definition, and the shapes that break simpler methods. */
#include "written.h"

enum { SMALL = 24, LONG_CHAIN = 300000 };

static uint32_t edges[LONG_CHAIN + 1][EDGES];

static struct hprof *scanned(void) {
    struct hprof *dump = hprof_open(read_file, go_on);
    CHECK(hprof_scan(dump) == HPROF_OK);
    hprof_rank(dump, FIRST_CLASS, 2);
    return dump;
}

/* A bit for each node that can be reached without passing through `removed`. */
static uint32_t reachable(uint32_t node, uint32_t removed, uint32_t seen) {
    if (!node || node == removed || seen >> node & 1) return seen;
    seen |= 1u << node;
    for (int edge = 0; edge < EDGES; edge++) seen = reachable(edges[node][edge], removed, seen);
    return seen;
}

static void test_dominators_of_a_random_graph(void) {
    uint32_t count = 2 + below(SMALL), nulls = below(3);
    for (uint32_t node = 1; node <= count; node++)
        for (int edge = 0; edge < EDGES; edge++) edges[node][edge] = below(4) < nulls ? 0 : 1 + below(count);
    write_graph(count, edges, 0);
    struct hprof *dump = scanned();
    lay_out_classes(dump), build_graph(dump), search_from_roots(dump), find_dominators(dump);
    /* Objects are numbered by address, and the two classes come first. */
    uint32_t all = reachable(1, 0, 0);
    for (uint32_t removed = 1; removed <= count; removed++) {
        uint32_t dominated = 0;
        for (uint32_t node = 1; node <= count; node++)
            for (uint32_t at = node + 2; at && all >> node & 1; at = dump->dominator[at])
                if (at == removed + 2) dominated |= 1u << node;
        CHECK(dominated == (all & ~reachable(1, removed, 0)));
    }
    form_groups(dump), add_up(dump);
    CHECK(dump->types.at[FIRST_CLASS].bytes == (uint64_t)NODE_SIZE * __builtin_popcount(all));
    CHECK(dump->summary.garbage == (uint64_t)NODE_SIZE * (count - __builtin_popcount(all)));
    CHECK(dump->summary.weak == 24 + 56 && dump->summary.ending == HPROF_WHOLE);
    hprof_close(dump);
}

static uint64_t retained_by_static(struct hprof *dump) {
    CHECK(hprof_analyze(dump) == HPROF_OK);
    uint64_t retained = dump->groups.at[dump->group_of[record_of(dump, 1)[3]]].retained;
    CHECK(dump->groups.count < 100);
    hprof_close(dump);
    return retained;
}

/* A queue whose items are all in a second chain as well. */
static void test_two_long_chains_with_common_items(void) {
    uint32_t third = LONG_CHAIN / 3;
    memset(edges, 0, sizeof edges);
    for (uint32_t at = 1; at <= third; at++) {
        edges[at][0] = at < third ? at + 1 : 0;
        edges[third + at][0] = at < third ? third + at + 1 : 0;
        edges[at][1] = edges[third + at][1] = 2 * third + at;
    }
    edges[1][2] = third + 1;
    write_graph(LONG_CHAIN, edges, third / 2);
    CHECK(retained_by_static(scanned()) == (uint64_t)NODE_SIZE * LONG_CHAIN);
}

static void test_every_cut_of_a_dump(void) {
    memset(edges, 0, sizeof edges);
    for (uint32_t node = 1; node < 5; node++) edges[node][0] = node + 1;
    write_graph(5, edges, 0);
    for (file_size--; file_size > 31; file_size--) {
        struct hprof *dump = scanned();
        CHECK(hprof_analyze(dump) == HPROF_OK && dump->summary.ending == HPROF_CUT && !dump->summary.garbage);
        hprof_close(dump);
    }
}

int main(void) {
    for (int round = 0; round < 3000; round++) test_dominators_of_a_random_graph();
    test_two_long_chains_with_common_items();
    test_every_cut_of_a_dump();
    free(file);
    puts("ok");
}
