/* Misuse is loud, and the faults of others stay theirs. */
#include <setjmp.h>

#include "stream_cases.h"

#define SIZE (12 * BLOCK)

static vms_stream *used_stream(void) {
    vms_stream *stream = opened(vms_stream_open(SIZE, &settings));
    pass_through(stream, SIZE);
    return stream;
}

static void reading_a_recycled_block(void) { peek(vms_stream_reader(used_stream()), SIZE - COUNT * BLOCK - 1); }

static void writing_a_recycled_block(void) { poke(vms_stream_writer(used_stream()), 0); }

static void reading_past_the_end(void) { peek(vms_stream_reader(used_stream()), SIZE); }

static void writing_past_the_end(void) { poke(vms_stream_writer(opened(vms_stream_open(BLOCK, &settings))), BLOCK); }

static void reading_past_the_finish(void) {
    vms_stream *stream = opened(vms_stream_open(SIZE, &settings));
    pass_through(stream, BLOCK);
    peek(vms_stream_reader(stream), BLOCK);
}

static void misusing_the_reader(void) {
    vms_stream *stream = opened(vms_stream_open(SIZE, &settings));
    poke(vms_stream_writer(stream), 0);
    if (has_two_views()) {
        REQUIRE(vms_stream_finish(stream, 1) == 0 && peek(vms_stream_reader(stream), 0) == 1);
        poke((void *)vms_stream_reader(stream), 0);
    }
#ifdef __x86_64__
    peek(vms_stream_reader(stream), BLOCK);
#else /* here a read cannot be told from the writer's fault */
    writing_past_the_end();
#endif
}

static char *forbidden(void) { return mmap(NULL, BLOCK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

static void a_fault_elsewhere(void) {
    used_stream();
    poke(forbidden(), 0);
}

static void a_signal_that_was_sent(void) {
    used_stream();
    raise(SIGSEGV);
}

static void *volatile faulted_at;
static volatile int calls;

static void allow_access(int number, siginfo_t *info, void *context) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    REQUIRE(context && sigismember(&blocked, number) && sigismember(&blocked, SIGUSR1));
    faulted_at = info->si_addr;
    calls++;
    mprotect(info->si_addr, 1, PROT_READ | PROT_WRITE);
}

static struct sigaction handle_with(void (*handler)(int, siginfo_t *, void *), int flags) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags}, before;
    sigaddset(&action.sa_mask, SIGUSR1);
    sigaction(SIGSEGV, &action, &before);
    return before;
}

static void the_previous_handler_is_called_and_restored(void) {
    handle_with(allow_access, 0);
    vms_stream *first = used_stream(), *second = opened(vms_stream_open(SIZE, &settings));
    vms_stream_close(first);
    char *page = forbidden();
    poke(page, 0);
    pass_through(second, SIZE);
    REQUIRE(faulted_at == page && calls == 1);
    vms_stream_close(second);
    REQUIRE(handle_with(allow_access, 0).sa_sigaction == allow_access);
}

static void a_one_shot_handler_is_called_once(void) {
    handle_with(allow_access, SA_RESETHAND);
    used_stream();
    poke(forbidden(), 0);
    fprintf(stderr, "%d call\n", calls);
    poke(forbidden(), 0);
}

static struct sigaction ours;

static void forward(int number, siginfo_t *info, void *context) { ours.sa_sigaction(number, info, context); }

static void a_later_handler_is_left_in_place(void) {
    handle_with(allow_access, 0);
    vms_stream *stream = used_stream();
    ours = handle_with(forward, 0);
    vms_stream_close(stream);
    stream = used_stream();
    poke(forbidden(), 0);
    vms_stream_close(stream);
    REQUIRE(calls == 1 && handle_with(forward, 0).sa_sigaction == forward);
}

static _Thread_local sigjmp_buf escape;

static void jump_out(int number) { siglongjmp(escape, number); }

static uint64_t front, seen;

/* Stays on the block that is to be recycled next, so that it is there when that happens. */
static void *read_the_oldest(void *stream) {
    sigsetjmp(escape, true);
    for (size_t block; (block = __atomic_load_n(&front, __ATOMIC_ACQUIRE)) != UINT64_MAX;) {
        counter_set(&seen, block);
        if (block >= COUNT) REQUIRE(peek(vms_stream_reader(stream), (block + 1 - COUNT) * BLOCK) == 1);
    }
    return NULL;
}

static void a_late_reader_never_sees_wrong_data(void) {
    enum { BLOCKS = 100 };
    if (has_two_views()) reading_a_recycled_block(); /* its writer waits, so only going back is late */
    signal(SIGSEGV, jump_out);
    vms_stream *stream = opened(vms_stream_open(BLOCKS * BLOCK, &settings));
    pthread_t reader;
    REQUIRE(pthread_create(&reader, NULL, read_the_oldest, stream) == 0);
    for (size_t block = 0; block < BLOCKS; block++) {
        poke(vms_stream_writer(stream), block * BLOCK);
        __atomic_store_n(&front, block, __ATOMIC_RELEASE);
        while (counter_get(&seen) != block) usleep(1);
    }
    __atomic_store_n(&front, UINT64_MAX, __ATOMIC_RELEASE);
    pthread_join(reader, NULL);
    vms_stream_close(stream);
    signal(SIGSEGV, SIG_DFL);
    reading_a_recycled_block();
}

static void errno_survives_a_fault(void) {
    vms_stream *stream = opened(vms_stream_open(SIZE, &settings));
    *(volatile int *)&errno = EDOM;
    poke(vms_stream_writer(stream), 2 * BLOCK);
    REQUIRE(*(volatile int *)&errno == EDOM);
    vms_stream_close(stream);
}

RUN_CASES(DIES(reading_a_recycled_block, SIGSEGV, "recycled"), DIES(writing_a_recycled_block, SIGSEGV, "recycled"),
          DIES(reading_past_the_end, SIGSEGV, "past the end"), DIES(writing_past_the_end, SIGSEGV, "past the end"),
          DIES(reading_past_the_finish, SIGSEGV, "past the end"), DIES(misusing_the_reader, SIGSEGV, "vmstream: a"),
          DIES(a_fault_elsewhere, SIGSEGV, ""), DIES(a_signal_that_was_sent, SIGSEGV, ""),
          CASE(the_previous_handler_is_called_and_restored),
          DIES(a_one_shot_handler_is_called_once, SIGSEGV, "1 call"), CASE(a_later_handler_is_left_in_place),
          DIES(a_late_reader_never_sees_wrong_data, SIGSEGV, "recycled"), CASE(errno_survives_a_fault))
