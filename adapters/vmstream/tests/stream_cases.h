/* What the streams' tests share. Each case runs in a process of its own, once for each model. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../bench/bench.h"
#include "../src/common.h"
#include "vmstream_streams.h"

#define BLOCK (64 * KIB)
enum { COUNT = 4, PATIENCE_SECONDS = 240 };

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), _exit(1)))

struct stream_case {
    const char *name;
    void (*run)(void);
    int signal;       /* that must end it */
    const char *says; /* on standard error */
};
#define CASE(function) {#function, function, 0, ""}
#define DIES(function, signal, says) {#function, function, signal, says}

/* Of the case that is running. */
static vms_stream_settings settings;

INLINE bool has_two_views(void) { return settings.model == VMS_PRODUCER_CONSUMER; }

INLINE vms_stream *opened(vms_stream *stream) {
    REQUIRE(stream);
    return stream;
}

INLINE char peek(const void *base, size_t offset) { return ((const volatile char *)base)[offset]; }
INLINE void poke(void *base, size_t offset) { ((volatile char *)base)[offset] = 1; }

struct production {
    vms_stream *stream;
    size_t size;
    pthread_t thread;
};

static void *produce(void *argument) {
    struct production *production = argument;
    bench_write(&(struct pass){0}, vms_stream_writer(production->stream), production->size);
    REQUIRE(vms_stream_finish(production->stream, production->size) == 0);
    return NULL;
}

/* Writes the pattern and reads it back, as the model requires: on two threads, or in turns. */
INLINE void pass_through(vms_stream *stream, size_t size) {
    struct pass reading = {0};
    if (has_two_views()) {
        struct production production = {.stream = stream, .size = size};
        REQUIRE(pthread_create(&production.thread, NULL, produce, &production) == 0);
        bench_read(&reading, vms_stream_reader(stream), size);
        pthread_join(production.thread, NULL);
    } else {
        size_t stride = settings.block_size * settings.block_count;
        bench_take_turns(&(struct pass){0}, &reading, vms_stream_writer(stream), size, stride);
        REQUIRE(vms_stream_finish(stream, size) == 0);
    }
    REQUIRE(reading.checksum == bench_checksum(size));
}

static bool passes(const struct stream_case *one) {
    FILE *errors = tmpfile();
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(errors), STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGSEGV, SIG_DFL); /* in place of a sanitizer's, which would exit rather than die */
        signal(SIGBUS, SIG_DFL);
        alarm(PATIENCE_SECONDS);
        one->run();
        exit(0);
    }
    int status;
    char said[8192] = "";
    waitpid(child, &status, 0);
    bool heard = pread(fileno(errors), said, sizeof said - 1, 0) > 0;
    fclose(errors);
    bool ended_well = one->signal ? WIFSIGNALED(status) && WTERMSIG(status) == one->signal : status == 0;
    bool passed = ended_well && (*one->says ? strstr(said, one->says) != NULL : !heard);
    if (!passed) fprintf(stderr, "FAILED %s, model %d: status %#x\n%s\n", one->name, settings.model, status, said);
    return passed;
}

static int run_cases(const struct stream_case *cases, size_t count) {
    size_t runs = 0, failures = 0;
    for (vms_model model = VMS_SINGLE_BUFFER; model <= VMS_COMMIT; model++) {
        settings = (vms_stream_settings){model, BLOCK, COUNT};
        for (size_t i = 0; i < count; i++, runs++) failures += !passes(&cases[i]);
    }
    printf("%zu of %zu passed\n", runs - failures, runs);
    return failures != 0;
}

#define RUN_CASES(...)                                          \
    int main(void) {                                            \
        static const struct stream_case cases[] = {__VA_ARGS__}; \
        return run_cases(cases, sizeof cases / sizeof *cases);  \
    }
