#include "buffer.h"

#include <pthread.h>

#include "pages.h"

/* Smaller blocks cost more system calls and mappings; larger ones leave more half empty in the buckets. */
#define USUAL_BLOCK (256 * KIB)
#define LARGEST_BLOCK (64 * MIB)
enum { MOST_BLOCKS = 16384 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer *buffers;

size_t buffer_block_size(size_t size, size_t asked) {
    if (asked) return asked;
    size_t block_size = max(USUAL_BLOCK, page_size());
    while (size / block_size > MOST_BLOCKS) block_size *= 2;
    return block_size;
}

void *vms_allocate(size_t size, size_t block_size) {
    if (block_size &&
        (block_size < page_size() || block_size > LARGEST_BLOCK || block_size & (block_size - 1)))
        return fail_with(EINVAL);
    if (size > SIZE_MAX / 2) return fail_with(ENOMEM);
    block_size = buffer_block_size(size, block_size);
    size = round_up(max(size, 1), block_size);
    struct buffer *buffer = malloc(sizeof *buffer);
    char *start = buffer ? pages_allocate(size) : NULL;
    if (!start) {
        free(buffer);
        return fail_with(ENOMEM);
    }
    pthread_mutex_lock(&lock);
    *buffer = (struct buffer){.start = start, .size = size, .block_size = block_size, .next = buffers};
    buffers = buffer;
    pthread_mutex_unlock(&lock);
    return start;
}

void vms_free(void *memory) {
    pthread_mutex_lock(&lock);
    struct buffer **link = &buffers;
    while (*link && (*link)->start != memory) link = &(*link)->next;
    struct buffer *buffer = *link;
    if (buffer) *link = buffer->next;
    pthread_mutex_unlock(&lock);
    if (buffer) pages_release(buffer->start, buffer->size);
    free(buffer);
}

struct buffer *buffer_holding(const void *start, size_t size) {
    pthread_mutex_lock(&lock);
    struct buffer *buffer = buffers;
    for (; buffer; buffer = buffer->next) {
        size_t offset = (uintptr_t)start - (uintptr_t)buffer->start;
        if (offset < buffer->size && size <= buffer->size - offset) break;
    }
    pthread_mutex_unlock(&lock);
    return buffer;
}
