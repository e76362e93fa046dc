/* The producer-consumer model. A block goes round: the pool, the write view, the queue of full blocks, the
 * read view and the pool again. Only its own thread touches or changes a view.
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

static char *take_empty(vms_stream *stream, size_t block) {
    return await_count(&stream->exchange, &stream->exchange.freed, block) ? pool_oldest(&stream->pool) : NULL;
}

static char *take_full(vms_stream *stream, size_t block) {
    return await_written(stream, block) ? pool_oldest(&stream->exchange.full) : NULL;
}

/* Takes the oldest block out of a view and gives it to the other side. */
static int hand_on(vms_stream *stream, struct view *view) {
    struct exchange *exchange = &stream->exchange;
    bool writing = view == stream->writer;
    char *oldest = block_at(stream, view, counter_add(&view->low, 1));
    uint64_t began = mapping_begins();
    int error = writing ? 0 : pages_protect(oldest, stream->block_size, PROT_READ | PROT_WRITE);
    if (!error) error = pool_park(writing ? &exchange->full : &stream->pool, oldest);
    if (!error) error = view_seal_behind(stream, view);
    if (!mapping_ends(stream, began, error)) raise_count(exchange, writing ? &exchange->written : &exchange->freed);
    return error;
}

static int advance(vms_stream *stream, struct view *view) {
    bool writing = view == stream->writer;
    int error = view->high - view->low == BLOCKS_IN_VIEW ? hand_on(stream, view) : 0;
    if (error) return error;
    char *block = (writing ? take_empty : take_full)(stream, view->high), *fresh = block_at(stream, view, view->high);
    if (!block) return ENODATA;
    uint64_t began = mapping_begins();
    error = pages_move(block, fresh, stream->block_size);
    if (!error && !writing) error = pages_protect(fresh, stream->block_size, PROT_READ);
    if (!error) counter_add(&view->high, 1);
    return mapping_ends(stream, began, error);
}

/* The file's side needs no view: it reads and writes blocks where they lie in the queues. */
static void *produce_from_file(void *argument) {
    vms_stream *stream = argument;
    struct exchange *exchange = &stream->exchange;
    char *at;
    for (size_t block = 0; block * stream->block_size < stream->length && (at = take_empty(stream, block)); block++) {
        if (!file_read_block(stream, block, at)) break;
        pool_give(&exchange->full, at);
        raise_count(exchange, &exchange->written);
    }
    raise_count(exchange, &exchange->ended);
    return NULL;
}

static void *consume_to_file(void *argument) {
    vms_stream *stream = argument;
    char *at;
    for (size_t block = 0; (at = take_full(stream, block)); block++) {
        file_write_block(stream, block, at);
        pool_give(&stream->pool, at);
        raise_count(&stream->exchange, &stream->exchange.freed);
    }
    return NULL;
}

static int start_file_thread(vms_stream *stream) {
    sigset_t all, before; /* the caller's signals are not for a thread that it does not know of */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&stream->exchange.file_thread, NULL,
                               stream->ends == FROM_FILE ? produce_from_file : consume_to_file, stream);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    stream->exchange.has_thread = !error;
    return error;
}

static int open_exchange(vms_stream *stream) {
    size_t count = stream->exchange.freed = stream->block_count;
    int error = stream_fill_pool(stream);
    if (!error) error = pool_open(&stream->exchange.full, stream->block_size, count, 0, count);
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

static void close_exchange(vms_stream *stream) {
    end_exchange(&stream->exchange);
    pool_close(&stream->exchange.full);
}

const struct model producer_consumer_model = {
    .views = 2,
    .open = open_exchange,
    .advance = advance,
    .finish = finish,
    .await = await_written,
    .close = close_exchange,
};
