/* The system calls behind everything else. No range that we own is ever left unmapped, even briefly:
 * another thread's mmap could land in the hole, and our next fixed mapping would destroy it.
 *
 * The fault handler may call pages_commit, pages_seal, pages_protect and pages_move.
 */
#pragma once

#include "common.h"

#define HUGE_PAGE (2 * MIB)

size_t page_size(void);

/* Inaccessible address space that starts on a huge page. */
char *pages_reserve(size_t size);
/* The same, but readable and writable. Pages arrive when touched, as huge ones where the system allows. */
char *pages_allocate(size_t size);
void pages_release(void *at, size_t size);
/* Keeps the kernel from filling the gaps that moved blocks leave with huge pages of zeros. */
void pages_keep_small(char *at, size_t size);

/* Puts fresh zeroed pages at `at`. */
int pages_commit(char *at, size_t size);
/* Drops the pages at `at` and makes the range inaccessible. */
int pages_seal(char *at, size_t size);
/* Drops the pages at `at`. Touching them brings zeroed ones. */
void pages_empty(char *at, size_t size);
int pages_protect(char *at, size_t size, int protection);

/* Moves the pages, which lie in one mapping, with their protection. `from` stays mapped, but empty. */
int pages_move(char *from, char *to, size_t size);
/* False before Linux 5.7, where pages_move copies to writable pages and seals `from`. */
bool pages_can_move(void);

/* A moved block is a mapping of its own. Claims room for `count` more under vm.max_map_count. */
bool mappings_claim(size_t count);
void mappings_return(size_t count);
