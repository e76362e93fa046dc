#include "pages.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif

enum { ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS, DEFAULT_MAX_MAP_COUNT = 65530 };

static uint64_t claimed_mappings;

size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

char *pages_reserve(size_t size) {
    if (size > SIZE_MAX / 2) return fail_with(ENOMEM);
    size = round_up(size, page_size());
    char *start = mmap(NULL, size + HUGE_PAGE, PROT_NONE, ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    size_t lead = -(uintptr_t)start % HUGE_PAGE;
    if (lead) munmap(start, lead);
    munmap(start + lead + size, HUGE_PAGE - lead);
    return start + lead;
}

char *pages_allocate(size_t size) {
    char *start = pages_reserve(size);
    if (!start) return NULL;
    int error = pages_protect(start, size, PROT_READ | PROT_WRITE);
    if (error) {
        pages_release(start, size);
        return fail_with(error);
    }
    madvise(start, size, MADV_HUGEPAGE); /* only a hint */
    return start;
}

void pages_release(void *at, size_t size) {
    if (at) munmap(at, size);
}

void pages_keep_small(char *at, size_t size) { madvise(at, size, MADV_NOHUGEPAGE); }

static int map_over(char *at, size_t size, int protection, int flags) {
    return mmap(at, size, protection, ANONYMOUS | MAP_FIXED | flags, -1, 0) == MAP_FAILED ? errno : 0;
}

int pages_commit(char *at, size_t size) { return map_over(at, size, PROT_READ | PROT_WRITE, MAP_POPULATE); }

int pages_seal(char *at, size_t size) { return map_over(at, size, PROT_NONE, 0); }

void pages_empty(char *at, size_t size) { madvise(at, size, MADV_DONTNEED); }

int pages_protect(char *at, size_t size, int protection) { return mprotect(at, size, protection) ? errno : 0; }

/* Not the C library's mremap: older ones refuse a flag that they do not know. */
static int remap(char *from, char *to, size_t size) {
    long flags = MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP;
    return syscall(SYS_mremap, from, size, size, flags, to) == -1 ? errno : 0;
}

int pages_move(char *from, char *to, size_t size) {
    int error = remap(from, to, size);
    if (error != EINVAL) return error;
    if ((error = pages_commit(to, size)) || (error = pages_protect(from, size, PROT_READ))) return error;
    memcpy(to, from, size);
    return pages_seal(from, size);
}

bool pages_can_move(void) {
    size_t page = page_size();
    char *probe = pages_reserve(2 * page);
    bool moved = probe && remap(probe, probe + page, page) == 0;
    pages_release(probe, 2 * page);
    return moved;
}

static size_t mapping_limit(void) {
    size_t limit = DEFAULT_MAX_MAP_COUNT;
    FILE *file = fopen("/proc/sys/vm/max_map_count", "re");
    if (!file) return limit;
    if (fscanf(file, "%zu", &limit) != 1) limit = DEFAULT_MAX_MAP_COUNT;
    fclose(file);
    return limit;
}

static size_t mappings_in_use(void) {
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return 0;
    char text[4096];
    size_t lines = 0;
    for (ssize_t got; (got = read(fd, text, sizeof text)) > 0;)
        for (ssize_t i = 0; i < got; i++) lines += text[i] == '\n';
    close(fd);
    return lines;
}

bool mappings_claim(size_t count) {
    size_t limit = mapping_limit();
    size_t claimed = counter_add(&claimed_mappings, count) + count;
    /* An eighth is left for whatever else the process maps. */
    if (claimed + mappings_in_use() <= limit - limit / 8) return true;
    mappings_return(count);
    return false;
}

void mappings_return(size_t count) { counter_add(&claimed_mappings, -count); }
