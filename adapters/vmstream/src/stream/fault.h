/* The process's SIGSEGV handler, and the ranges that it serves.
 *
 * The handler interrupts any code, so it and all that it reaches may call only: atomic operations; memcpy,
 * memset and strlen; clock_gettime, pread, pwrite, writev, raise, sigaction and the signal-mask functions;
 * the bare system calls mmap, mremap, mprotect, madvise, futex and sched_yield; and what pages.h and pool.h
 * allow it. It never allocates, takes a mutex or uses stdio, and it preserves errno.
 */
#pragma once

#include "../common.h"

/* Not every architecture tells a handler which it was. */
enum access { ACCESS_UNKNOWN, ACCESS_READ, ACCESS_WRITE };

struct region {
    char *start;
    size_t size;
    /* Makes `address` accessible and returns NULL, or returns why it cannot. Runs in the handler. */
    const char *(*resolve)(struct region *region, char *address, enum access access);
    struct region *next;
};

int fault_watch(struct region *region);
/* Once this returns, no handler is looking at the region. */
void fault_forget(struct region *region);

/* Writes one line to standard error. */
void fault_report(const char *cause);
