/* What a stream takes from the kernel. A sanitizer's own memory would drown it. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "../src/pages.h"
#include "stream_cases.h"

/* For the stack, the heap and the page tables above the lowest level. */
#define SLACK (256 * KIB)

static size_t status_size(const char *name) {
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    size_t kib = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, name, strlen(name)) == 0) kib = strtoull(line + strlen(name), NULL, 10);
    fclose(status);
    return kib * KIB;
}

static size_t mappings(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    size_t lines = 0;
    for (int letter; (letter = getc(maps)) != EOF;) lines += letter == '\n';
    fclose(maps);
    return lines;
}

/* Small blocks leave the most behind, if anything is left. */
static void mappings_and_page_tables_do_not_pile_up(void) {
    size_t size = 256 * MIB, mappings_before = mappings(), tables_before = status_size("VmPTE:");
    vms_stream *stream = opened(vms_stream_open(size, &settings));
    pass_through(stream, size);
    REQUIRE(mappings() <= mappings_before + 3 * COUNT + 16);
    REQUIRE(status_size("VmPTE:") <= tables_before + SLACK / 2);
    vms_stream_close(stream);
}

static void a_pool_past_max_map_count_is_refused(void) {
    FILE *limit = fopen("/proc/sys/vm/max_map_count", "r");
    REQUIRE(fscanf(limit, "%zu", &settings.block_count) == 1);
    REQUIRE(!vms_stream_open(settings.block_count * BLOCK, &settings) && errno == ENOMEM);
}

static void closing_gives_everything_back(void) {
    size_t before = status_size("VmSize:");
    for (int round = 0; round < 50; round++) vms_stream_close(opened(vms_stream_open((size_t)1 << 40, &settings)));
    REQUIRE(status_size("VmSize:") <= before + SLACK);
}

static void a_file_is_larger_than_the_memory_allowed(void) {
    size_t size = 48 * MIB, allowed = status_size("VmData:") + 24 * MIB;
    REQUIRE(setrlimit(RLIMIT_DATA, &(struct rlimit){allowed, allowed}) == 0 && !pages_allocate(size));
    int fd = fileno(tmpfile());
    vms_stream *stream = opened(vms_stream_to_file(fd, size, &settings));
    produce(&(struct production){.stream = stream, .size = size});
    vms_stream_close(stream);
    struct pass reading = {0};
    bench_read(&reading, vms_stream_reader(opened(vms_stream_from_file(fd, &settings))), size);
    REQUIRE(reading.checksum == bench_checksum(size));
}

static void no_privilege_is_needed(void) {
    enum { NOBODY = 65534 };
    if (geteuid() == 0 && setuid(NOBODY)) REQUIRE(errno == EINVAL); /* a user namespace may have only root */
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0});
    pass_through(opened(vms_stream_open(20 * BLOCK, &settings)), 20 * BLOCK);
}

static void a_kernel_that_cannot_move_pages(void) {
    struct sock_filter refuse_mremap[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mremap, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    bool filtered = prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, refuse_mremap}) == 0;
    REQUIRE(!filtered || !pages_can_move());
    vms_stream *stream = opened(vms_stream_open(20 * BLOCK, &settings));
    pass_through(stream, 20 * BLOCK);
    a_file_is_larger_than_the_memory_allowed();
    peek(vms_stream_reader(stream), 0);
}

RUN_CASES(CASE(mappings_and_page_tables_do_not_pile_up), CASE(a_pool_past_max_map_count_is_refused),
          CASE(closing_gives_everything_back), CASE(a_file_is_larger_than_the_memory_allowed),
          CASE(no_privilege_is_needed), DIES(a_kernel_that_cannot_move_pages, SIGSEGV, "recycled"))
