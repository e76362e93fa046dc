/* Dominators against their definition, and the shapes that break simpler methods. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "written.h"

enum { SMALL = 60, PLENTY = 1 << 20, LONG_CHAIN = 300000 };

static uint32_t edges[LONG_CHAIN + 1][EDGES];

static struct hprof *scanned(uint64_t pages) {
    struct hprof *dump = open_with_pages(pages);
    CHECK(hprof_scan(dump) == HPROF_OK);
    hprof_rank(dump, FIRST_CLASS, 2);
    return dump;
}

/* A bit for each node that can be reached without passing through `removed`. */
static uint64_t reachable(uint32_t node, uint32_t removed, uint64_t seen) {
    if (!node || node == removed || seen >> node & 1) return seen;
    seen |= 1ull << node;
    for (int edge = 0; edge < EDGES; edge++) seen = reachable(edges[node][edge], removed, seen);
    return seen;
}

/* The file has the two classes first, and then the nodes from the last to the first. */
static uint32_t dominator_of(struct hprof *dump, uint32_t count, uint32_t node) {
    uint32_t object = count + 3 - node;
    if (node == 1) return 0;
    if (has_flag(dump, object, SHARED)) {
        uint32_t index = index_of(dump, object, NUMBERED);
        return count + 3 - GET(dump, dump->owners, index);
    }
    for (uint32_t referrer = 1;; referrer++)
        for (int edge = 0; edge < EDGES; edge++)
            if (edges[referrer][edge] == node) return referrer;
}

/* A tree, with few or many more references. */
static void make_random_graph(uint32_t count) {
    uint32_t extra = below(9);
    for (uint32_t node = 1; node <= count; node++)
        for (int edge = 0; edge < EDGES; edge++) edges[node][edge] = below(8) < extra ? 1 + below(count) : 0;
    for (uint32_t node = 2, spread = 1 + below(8); node <= count; node++)
        edges[node - 1 - below(node - 1) % spread][below(EDGES)] = node;
    write_graph(count, edges, 0);
}

static void test_dominators_of_a_random_graph(uint64_t pages) {
    uint32_t count = 2 + below(SMALL);
    make_random_graph(count);
    struct hprof *dump = scanned(pages);
    lay_out_classes(dump), build_graph(dump), search_from_roots(dump), find_dominators(dump);
    uint64_t all = reachable(1, 0, 0), dominated[SMALL + 2] = {0};
    for (uint32_t node = 1; node <= count; node++)
        for (uint32_t at = node; at && all >> node & 1; at = dominator_of(dump, count, at))
            dominated[at] |= 1ull << node;
    for (uint32_t node = 1; node <= count; node++) CHECK(dominated[node] == (all & ~reachable(1, node, 0)));
    form_groups(dump), add_up(dump);
    CHECK(dump->types.at[FIRST_CLASS].bytes == (uint64_t)NODE_SIZE * __builtin_popcountll(all));
    CHECK(dump->summary.garbage == (uint64_t)NODE_SIZE * (count - __builtin_popcountll(all)));
    CHECK(dump->summary.weak == 24 + 56 && dump->summary.ending == HPROF_WHOLE);
    hprof_close(dump);
}

static uint64_t retained_by_static(struct hprof *dump) {
    CHECK(hprof_analyze(dump) == HPROF_OK);
    uint64_t retained = dump->groups.at[2].retained;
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
    CHECK(retained_by_static(scanned(PLENTY)) == (uint64_t)NODE_SIZE * LONG_CHAIN);
}

static void test_spilling_changes_no_group(void) {
    make_random_graph(5000);
    struct hprof *roomy = scanned(PLENTY), *tight = scanned(1 + below(40));
    CHECK(hprof_analyze(roomy) == HPROF_OK && !roomy->summary.spilled);
    CHECK(hprof_analyze(tight) == HPROF_OK && tight->summary.spilled && tight->pool.frames.count <= 40);
    CHECK(tight->groups.count == roomy->groups.count);
    for (size_t at = 0; at < roomy->groups.count; at++)
        CHECK(!memcmp(&tight->groups.at[at], &roomy->groups.at[at], sizeof *roomy->groups.at));
    hprof_close(roomy), hprof_close(tight);
}

static void test_a_disk_that_fills(void) {
    make_random_graph(5000);
    struct hprof *dump = scanned(8);
    int kept = dup(scratch_file()), full = open("/dev/full", O_RDWR);
    dup2(full, scratch_file());
    CHECK(hprof_analyze(dump) == HPROF_SCRATCH_FAILED && dump->summary.error == ENOSPC);
    dup2(kept, scratch_file());
    hprof_close(dump);
}

static void test_every_cut_of_a_dump(void) {
    memset(edges, 0, sizeof edges);
    for (uint32_t node = 1; node < 5; node++) edges[node][0] = node + 1;
    write_graph(5, edges, 0);
    for (file_size--; file_size > 31; file_size--) {
        struct hprof *dump = scanned(PLENTY);
        CHECK(hprof_analyze(dump) == HPROF_OK && dump->summary.ending == HPROF_CUT && !dump->summary.garbage);
        hprof_close(dump);
    }
}

int main(void) {
    for (int round = 0; round < 3000; round++) test_dominators_of_a_random_graph(round % 16 ? PLENTY : 1 + below(8));
    for (int round = 0; round < 3; round++) test_spilling_changes_no_group();
    test_a_disk_that_fills();
    test_two_long_chains_with_common_items();
    test_every_cut_of_a_dump();
    free(file);
    puts("ok");
}
