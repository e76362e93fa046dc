/* Files through streams. */
#include <fcntl.h>
#include <sys/stat.h>

#include "stream_cases.h"

static char byte_at(size_t offset) { return (char)(offset % 251); }

static int write_file(int fd, size_t size) {
    vms_stream *stream = opened(vms_stream_to_file(fd, size + 3 * BLOCK, &settings));
    char *writer = vms_stream_writer(stream);
    REQUIRE(!vms_stream_reader(stream) && vms_stream_available(stream, 0) == 0);
    for (size_t i = 0; i < size; i++) writer[i] = byte_at(i);
    int error = vms_stream_finish(stream, size);
    vms_stream_close(stream);
    return error;
}

static int file_of(size_t size) {
    int fd = memfd_create("file", 0);
    REQUIRE(write_file(fd, size) == 0);
    return fd;
}

static void every_length_goes_out_and_comes_back(void) {
    const size_t sizes[] = {11 * BLOCK + 17, COUNT * BLOCK + 1, COUNT * BLOCK, BLOCK + 1, BLOCK, BLOCK - 1, 1, 0};
    static char contents[12 * BLOCK];
    int fd = memfd_create("file", 0); /* each is shorter than the one that it replaces */
    for (const size_t *size = sizes; size < sizes + sizeof sizes / sizeof *sizes; size++) {
        REQUIRE(write_file(fd, *size) == 0 && pread(fd, contents, sizeof contents, 0) == (ssize_t)*size);
        vms_stream *stream = opened(vms_stream_from_file(fd, &settings));
        const char *reader = vms_stream_reader(stream);
        for (size_t i = 0; i < *size; i++) REQUIRE(contents[i] == byte_at(i) && reader[i] == byte_at(i));
        REQUIRE(*size % BLOCK == 0 || reader[*size] == 0);
        REQUIRE(!vms_stream_writer(stream) && vms_stream_finish(stream, 0) == EINVAL);
        REQUIRE(vms_stream_available(stream, *size) == 0 && lseek(fd, 0, SEEK_CUR) == 0);
        vms_stream_close(stream);
    }
}

static void memcpy_goes_from_one_file_to_another(void) {
    size_t size = 20 * BLOCK + 5, step = BLOCK - 3;
    int copy = memfd_create("copy", 0);
    vms_stream *from = opened(vms_stream_from_file(file_of(size), &settings));
    vms_stream *to = opened(vms_stream_to_file(copy, size, &settings));
    const char *reader = vms_stream_reader(from);
    for (size_t done = 0; done < size; done += step)
        memcpy((char *)vms_stream_writer(to) + done, reader + done, min(step, size - done));
    REQUIRE(vms_stream_finish(to, size) == 0);
    vms_stream_close(from);
    vms_stream_close(to);
    const char *contents = mmap(NULL, size, PROT_READ, MAP_SHARED, copy, 0);
    for (size_t i = 0; i < size; i++) REQUIRE(contents[i] == byte_at(i));
}

static void a_reader_may_skip_and_stop_early(void) {
    vms_stream *stream = opened(vms_stream_from_file(file_of(40 * BLOCK), &settings));
    REQUIRE(peek(vms_stream_reader(stream), 20 * BLOCK + 9) == byte_at(20 * BLOCK + 9));
    REQUIRE(vms_stream_available(stream, 21 * BLOCK + 1) == BLOCK - 1);
    vms_stream_close(stream);
}

static void a_writer_may_give_up(void) {
    vms_stream *stream = opened(vms_stream_to_file(memfd_create("file", 0), 40 * BLOCK, &settings));
    poke(vms_stream_writer(stream), 20 * BLOCK);
    REQUIRE(vms_stream_statistics(stream).held_to == 21 * BLOCK);
    vms_stream_close(stream);
}

static void a_failed_write_is_reported(void) {
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){3 * BLOCK + 5, RLIM_INFINITY});
    REQUIRE(write_file(memfd_create("file", 0), 20 * BLOCK) == EFBIG);
}

static void the_wrong_kind_of_file_is_refused(void) {
    int ends[2], fd = file_of(1);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    REQUIRE(pipe(ends) == 0 && !vms_stream_from_file(ends[0], &settings) && errno == EINVAL);
    REQUIRE(!vms_stream_from_file(-1, &settings) && errno == EBADF);
    REQUIRE(!vms_stream_from_file(open(path, O_WRONLY), &settings) && errno == EBADF);
    REQUIRE(!vms_stream_to_file(open(path, O_RDONLY), 1, &settings) && errno == EBADF);
    REQUIRE(!vms_stream_to_file(open(path, O_WRONLY | O_APPEND), 1, &settings) && errno == EINVAL);
}

static void a_file_that_shrinks(void) {
    int fd = file_of(20 * BLOCK);
    vms_stream *stream = opened(vms_stream_from_file(fd, &settings));
    REQUIRE(ftruncate(fd, 10 * BLOCK + 1) == 0);
    REQUIRE(peek(vms_stream_reader(stream), 9 * BLOCK) == byte_at(9 * BLOCK));
    peek(vms_stream_reader(stream), 10 * BLOCK);
}

static void writing_to_a_file_that_is_read(void) {
    const void *reader = vms_stream_reader(opened(vms_stream_from_file(file_of(BLOCK), &settings)));
    peek(reader, 0);
    poke((void *)reader, 0);
}

RUN_CASES(CASE(every_length_goes_out_and_comes_back), CASE(memcpy_goes_from_one_file_to_another),
          CASE(a_reader_may_skip_and_stop_early), CASE(a_writer_may_give_up), CASE(a_failed_write_is_reported),
          CASE(the_wrong_kind_of_file_is_refused), DIES(a_file_that_shrinks, SIGBUS, "has shrunk"),
          DIES(writing_to_a_file_that_is_read, SIGSEGV, "read-only"))
