/* The producer-consumer model. A block goes from the write view to the read view and back, and waits in
 * between where its last user left it. Each change to a mapping in use interrupts the other thread's CPU, to
 * flush its TLB, so they are kept few.
 *
 * The paper's two semaphores are the counts `freed` and `written`, since a handler may not call sem_wait.
 */
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../pages.h"
#include "stream.h"

enum { BLOCKS_IN_VIEW = 2 };
enum { WRITE, READ }; /* the views */

static void raise_count(struct exchange *exchange, uint64_t *count) {
    __atomic_fetch_add(count, 1, __ATOMIC_SEQ_CST);
    __atomic_fetch_add(&exchange->changes, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&exchange->sleepers, __ATOMIC_SEQ_CST))
        syscall(SYS_futex, &exchange->changes, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* Waits until the count is past `block`. False if the stream ends first. */
static bool await_count(struct exchange *exchange, const uint64_t *count, size_t block) {
    for (;;) {
        uint32_t changes = __atomic_load_n(&exchange->changes, __ATOMIC_SEQ_CST);
        bool ended = __atomic_load_n(&exchange->ended, __ATOMIC_SEQ_CST);
        if (__atomic_load_n(count, __ATOMIC_SEQ_CST) > block) return true;
        if (ended) return false;
        __atomic_fetch_add(&exchange->sleepers, 1, __ATOMIC_SEQ_CST);
        syscall(SYS_futex, &exchange->changes, FUTEX_WAIT_PRIVATE, changes, NULL, NULL, 0);
        __atomic_fetch_sub(&exchange->sleepers, 1, __ATOMIC_SEQ_CST);
    }
}

static bool await_written(vms_stream *stream, size_t block) {
    return await_count(&stream->exchange, &stream->exchange.written, block);
}

/* Shuts the oldest block of a view and tells the other side, which will fetch it from where it lies. */
static int hand_on(vms_stream *stream, struct view *view) {
    struct exchange *exchange = &stream->exchange;
    char *oldest = block_at(stream, view, counter_add(&view->low, 1));
    uint64_t began = mapping_begins();
    int error = mapping_ends(stream, began, pages_protect(oldest, stream->block_size, PROT_NONE));
    if (!error) raise_count(exchange, view == &stream->views[WRITE] ? &exchange->written : &exchange->freed);
    return error;
}

static int fetch(vms_stream *stream, const struct view *other, size_t block, char *to, int protection) {
    int error = pages_move(block_at(stream, other, block), to, stream->block_size);
    if (!error) error = pages_protect(to, stream->block_size, protection);
    /* What a move leaves behind is shut already. Sealing it only frees mappings and page tables, so that can wait. */
    bool due = (block + 1) % stream->block_count == 0;
    return error || !due ? error : pages_seal(other->start, (block + 1) * stream->block_size);
}

/* The writer's first blocks come from the pool, and each later one is the reader's of a round before. */
static int fetch_empty(vms_stream *stream, size_t block, char *to) {
    if (block < stream->block_count) return pages_move(pool_oldest(&stream->pool), to, stream->block_size);
    return fetch(stream, &stream->views[READ], block - stream->block_count, to, PROT_READ | PROT_WRITE);
}

/* Waits for the view's next block, and maps it. */
static int take(vms_stream *stream, struct view *view) {
    struct exchange *exchange = &stream->exchange;
    bool writing = view == &stream->views[WRITE];
    size_t block = view->high;
    /* Nothing but a failure of the file's thread leaves the user's writer without blocks. */
    if (!await_count(exchange, writing ? &exchange->freed : &exchange->written, block))
        return writing && stream->ends == TO_FILE ? ENOMEM : ENODATA;
    char *to = block_at(stream, view, block);
    uint64_t began = mapping_begins();
    int error = writing ? fetch_empty(stream, block, to) : fetch(stream, &stream->views[WRITE], block, to, PROT_READ);
    if (!error) counter_add(&view->high, 1);
    return mapping_ends(stream, began, error);
}

static int advance(vms_stream *stream, struct view *view) {
    int error = view->high - view->low == BLOCKS_IN_VIEW ? hand_on(stream, view) : 0;
    return error ? error : take(stream, view);
}

/* The file's thread is the other side. It asks for each block where a user's would fault. */
static void *serve_file(void *argument) {
    vms_stream *stream = argument;
    bool producing = stream->ends == FROM_FILE;
    struct view *view = &stream->views[producing ? WRITE : READ];
    int error = 0;
    for (size_t block = 0; !error && block * stream->block_size < counter_get(&stream->length); block++) {
        if ((error = take(stream, view))) break;
        char *at = block_at(stream, view, block);
        if (!producing) file_write_block(stream, block, at);
        error = producing && !file_read_block(stream, block, at) ? ENODATA : hand_on(stream, view);
    }
    if (error && error != ENODATA) counter_set(&stream->file_error, (uint64_t)error);
    raise_count(&stream->exchange, &stream->exchange.ended);
    return NULL;
}

static int start_file_thread(vms_stream *stream) {
    sigset_t all, before; /* the caller's signals are not for a thread that it does not know of */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&stream->exchange.file_thread, NULL, serve_file, stream);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    stream->exchange.has_thread = !error;
    return error;
}

static int open_exchange(vms_stream *stream) {
    stream->exchange.freed = stream->block_count;
    int error = stream_fill_pool(stream);
    return error || stream->ends == MEMORY ? error : start_file_thread(stream);
}

static void end_exchange(struct exchange *exchange) {
    raise_count(exchange, &exchange->ended);
    if (exchange->has_thread) pthread_join(exchange->file_thread, NULL);
    exchange->has_thread = false;
}

static int finish(vms_stream *stream) {
    int error = 0;
    while (!error && stream->writer->low < stream->writer->high) error = hand_on(stream, stream->writer);
    end_exchange(&stream->exchange);
    return error;
}

static void close_exchange(vms_stream *stream) { end_exchange(&stream->exchange); }

const struct model producer_consumer_model = {
    .views = 2,
    .open = open_exchange,
    .advance = advance,
    .finish = finish,
    .await = await_written,
    .close = close_exchange,
};
