/* Sorts without moving pages: partitions in place until the pieces fit the scratch. This is for memory that
 * is not ours, and for buckets that came out too large. */
#include "item.h"

enum { PIVOT_SAMPLE = 63, MOST_GUESSES = 48 };

struct task {
    struct piece piece;
    unsigned depth;
};

struct tasks {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t waiting, running;
    struct task stack[VMS_MAX_BUCKETS];
};

/* Keys up to the pivot go left. It is below the span's top, so both sides get a narrower span. */
static uint64_t choose_pivot(struct task task) {
    struct piece piece = task.piece;
    /* Keys made to defeat the sample end here: halving the span can go on for only 64 more levels. */
    if (task.depth > MOST_GUESSES) return piece.span.low + (piece.span.high - piece.span.low) / 2;
    item sample[PIVOT_SAMPLE];
    for (size_t i = 0; i < PIVOT_SAMPLE; i++)
        sample[i] = piece.items[scramble(piece.count + i) % piece.count];
    insertion_sort(sample, PIVOT_SAMPLE, sample);
    return min(KEY(sample[PIVOT_SAMPLE / 2]), piece.span.high - 1);
}

/* Every item is swapped, so that there is no branch to mispredict. */
static size_t partition(item *items, size_t count, uint64_t pivot) {
    size_t left = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        if (i % 8 == 0) __builtin_prefetch(items + i + 256, 1);
        item next = items[i];
        items[i] = items[left];
        items[left] = next;
        left += KEY(next) <= pivot;
    }
    return left;
}

static bool share(struct tasks *tasks, struct task task) {
    pthread_mutex_lock(&tasks->lock);
    bool room = tasks->waiting < VMS_MAX_BUCKETS;
    if (room) tasks->stack[tasks->waiting++] = task;
    pthread_cond_signal(&tasks->changed);
    pthread_mutex_unlock(&tasks->lock);
    return room;
}

static void halve(struct worker *worker, struct tasks *tasks, struct task task) {
    struct piece *piece = &task.piece;
    while (piece->span.low < piece->span.high && piece->count * sizeof(item) > worker->job->scratch_size) {
        uint64_t pivot = choose_pivot(task);
        size_t left = partition(piece->items, piece->count, pivot);
        struct task right = {{piece->items + left, piece->count - left, {pivot + 1, piece->span.high}},
                             ++task.depth};
        if (!share(tasks, right)) halve(worker, tasks, right);
        piece->count = left;
        piece->span.high = pivot;
    }
    if (piece->span.low < piece->span.high)
        sort_piece(worker, *piece);
    else
        items_to_keys(worker->job, piece->items, piece->count);
    counter_add(&worker->job->progress->sorted, piece->count * sizeof(item));
}

static void take_tasks(struct worker *worker, void *argument) {
    struct tasks *tasks = argument;
    pthread_mutex_lock(&tasks->lock);
    while (tasks->waiting || tasks->running) {
        if (!tasks->waiting) {
            pthread_cond_wait(&tasks->changed, &tasks->lock);
            continue;
        }
        struct task task = tasks->stack[--tasks->waiting];
        tasks->running++;
        pthread_mutex_unlock(&tasks->lock);
        halve(worker, tasks, task);
        pthread_mutex_lock(&tasks->lock);
        tasks->running--;
    }
    pthread_cond_broadcast(&tasks->changed);
    pthread_mutex_unlock(&tasks->lock);
}

void halve_pieces(struct job *job, const struct piece *pieces, size_t count) {
    struct tasks tasks = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    for (; tasks.waiting < count; tasks.waiting++) tasks.stack[tasks.waiting].piece = pieces[tasks.waiting];
    if (count) job_run(job, take_tasks, &tasks);
}
