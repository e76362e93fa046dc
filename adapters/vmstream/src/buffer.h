/* The memory that vms_allocate hands out, which is the only memory that the sort may remap. */
#pragma once

#include "common.h"

struct buffer {
    char *start;
    size_t size; /* whole blocks */
    size_t block_size;
    struct buffer *next;
};

size_t buffer_block_size(size_t size, size_t asked);

/* The buffer that holds the whole range, or NULL. */
struct buffer *buffer_holding(const void *start, size_t size);
