/* The peer that calls read(2) and write(2), and the state of the page cache. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../src/common.h"
#include "bench.h"

static int transfer(int fd, char *buffer, size_t size, bool writing) {
    for (ssize_t moved; size; buffer += moved, size -= (size_t)moved) {
        moved = writing ? write(fd, buffer, size) : read(fd, buffer, size);
        if (moved <= 0) return moved ? errno : EIO;
    }
    return 0;
}

static int run(struct pass *pass, const char *path, size_t size, char *buffer, size_t buffer_size, bool writing) {
    int fd = open(path, (writing ? O_WRONLY : O_RDONLY) | O_CLOEXEC), error = 0;
    if (fd < 0) return errno;
    while (!error && pass->done < size) {
        size_t step = min(buffer_size, size - pass->done);
        if (writing) bench_write(pass, buffer, step);
        error = transfer(fd, buffer, step, writing);
        if (!writing) bench_read(pass, buffer, step);
    }
    close(fd);
    return error;
}

int bench_write_calls(struct pass *pass, const char *path, size_t size, char *buffer, size_t buffer_size) {
    return run(pass, path, size, buffer, buffer_size, true);
}

int bench_read_calls(struct pass *pass, const char *path, size_t size, char *buffer, size_t buffer_size) {
    return run(pass, path, size, buffer, buffer_size, false);
}

double bench_cached_share(int fd, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), pages = divide_up(size, page), cached = 0;
    char *file = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (file == MAP_FAILED) return -1;
    unsigned char flags[4096];
    bool known = true;
    for (size_t first = 0; known && first < pages; first += sizeof flags) {
        size_t count = min(sizeof flags, pages - first);
        known = mincore(file + first * page, count * page, flags) == 0;
        for (size_t i = 0; known && i < count; i++) cached += flags[i] & 1;
    }
    munmap(file, size);
    return known ? (double)cached / (double)pages : -1;
}
