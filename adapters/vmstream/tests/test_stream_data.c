/* What goes into a stream comes out of it. */
#include "stream_cases.h"

static void every_size_of_block_and_pool(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t sizes[] = {page, 3 * page, 16 * page, 2 * MIB}, counts[] = {4, 5, 9};
    for (size_t i = 0; i < 12; i++) {
        settings.block_size = sizes[i / 3];
        settings.block_count = counts[i % 3];
        size_t size = 20 * settings.block_size + page;
        vms_stream *stream = opened(vms_stream_open(size, &settings));
        pass_through(stream, size);
        vms_stream_stats stats = vms_stream_statistics(stream);
        REQUIRE(stats.faults == (has_two_views() ? 42 : 21));
        REQUIRE(stats.committed == settings.block_size * settings.block_count);
        REQUIRE(stats.reserved > size && stats.mapping_ns > 0 && stats.held_to == 21 * settings.block_size);
        vms_stream_close(stream);
    }
}

static void lengths_around_the_pool(void) {
    for (size_t blocks = 0; blocks <= COUNT + 1; blocks++) {
        vms_stream *stream = opened(vms_stream_open(blocks * BLOCK, &settings));
        pass_through(stream, blocks * BLOCK);
        REQUIRE(vms_stream_statistics(stream).committed <= max(blocks, 1) * BLOCK);
        REQUIRE(vms_stream_available(stream, blocks * BLOCK) == 0);
        vms_stream_close(stream);
    }
}

enum { BOUNDARIES = 40 };

/* One instruction, which can complete only while both blocks are mapped. */
typedef volatile uint64_t __attribute__((aligned(1))) unaligned;

static size_t straddling(size_t boundary) { return boundary * BLOCK - 1 - boundary % 7; }

static void write_across(vms_stream *stream, size_t boundary) {
    *(unaligned *)((char *)vms_stream_writer(stream) + straddling(boundary)) = ~boundary * 0x0101010101010101;
}

static void *write_across_all(void *stream) {
    for (size_t boundary = 1; boundary <= BOUNDARIES; boundary++) write_across(stream, boundary);
    REQUIRE(vms_stream_finish(stream, (BOUNDARIES + 1) * BLOCK) == 0);
    return NULL;
}

static void accesses_straddle_blocks(void) {
    vms_stream *stream = opened(vms_stream_open((BOUNDARIES + 1) * BLOCK, &settings));
    const char *reader = vms_stream_reader(stream);
    pthread_t writer = 0;
    if (has_two_views()) REQUIRE(pthread_create(&writer, NULL, write_across_all, stream) == 0);
    for (size_t boundary = 1; boundary <= BOUNDARIES; boundary++) {
        if (!has_two_views()) write_across(stream, boundary);
        REQUIRE(*(const unaligned *)(reader + straddling(boundary)) == ~boundary * 0x0101010101010101);
    }
    if (has_two_views()) pthread_join(writer, NULL);
    vms_stream_close(stream);
}

static void a_reader_learns_the_length(void) {
    size_t size = 2 * BLOCK + 4 * KIB, offset = 0;
    struct production production = {.stream = opened(vms_stream_open((size_t)1 << 34, &settings)), .size = size};
    REQUIRE(pthread_create(&production.thread, NULL, produce, &production) == 0);
    if (!has_two_views()) pthread_join(production.thread, NULL);
    FILE *copy = tmpfile();
    const char *reader = vms_stream_reader(production.stream);
    for (size_t step; (step = vms_stream_available(production.stream, offset)); offset += step)
        REQUIRE(write(fileno(copy), reader + offset, step) == (ssize_t)step);
    REQUIRE(offset == size);
    if (has_two_views()) pthread_join(production.thread, NULL);
    fclose(copy);
    vms_stream_close(production.stream);
}

static void *open_use_and_close(void *unused) {
    for (int round = 0; round < 5; round++) {
        vms_stream *stream = opened(vms_stream_open(12 * BLOCK, &settings));
        pass_through(stream, 12 * BLOCK);
        vms_stream_close(stream);
    }
    return unused;
}

static void threads_have_streams_at_once(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) REQUIRE(pthread_create(&threads[i], NULL, open_use_and_close, NULL) == 0);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static void bad_settings_are_refused(void) {
    vms_model model = settings.model;
    REQUIRE(!vms_stream_open(MIB, &(vms_stream_settings){model, 1000, 0}) && errno == EINVAL);
    REQUIRE(!vms_stream_open(MIB, &(vms_stream_settings){model, 0, 3}) && errno == EINVAL);
    REQUIRE(!vms_stream_open(MIB, &(vms_stream_settings){VMS_COMMIT + 1, 0, 0}) && errno == EINVAL);
    REQUIRE(!vms_stream_open(SIZE_MAX, &settings) && errno == ENOMEM);
    REQUIRE(!vms_stream_open((size_t)1 << 56, &(vms_stream_settings){model, BLOCK, SIZE_MAX}) && errno == ENOMEM);
    vms_stream_close(opened(vms_stream_open(MIB, NULL)));
    vms_stream_close(NULL);
}

static void finishing_needs_the_bytes_to_be_there(void) {
    vms_stream *stream = opened(vms_stream_open(3 * BLOCK, &settings));
    poke(vms_stream_writer(stream), 0);
    REQUIRE(vms_stream_finish(stream, BLOCK + 1) == EINVAL);
    REQUIRE(vms_stream_finish(stream, 1) == 0);
    REQUIRE(vms_stream_finish(stream, 1) == EINVAL);
    REQUIRE(vms_stream_available(stream, 0) == 1 && peek(vms_stream_reader(stream), 0) == 1);
    vms_stream_close(stream);
}

RUN_CASES(CASE(every_size_of_block_and_pool), CASE(lengths_around_the_pool), CASE(accesses_straddle_blocks),
          CASE(a_reader_learns_the_length), CASE(threads_have_streams_at_once), CASE(bad_settings_are_refused),
          CASE(finishing_needs_the_bytes_to_be_there))
