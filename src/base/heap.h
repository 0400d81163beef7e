/* The system's allocator, for alloc.c. Each gives NULL on failure, and one function frees what any of them gave. */
#pragma once

#include <stddef.h>

void *heap_zeroed(size_t count, size_t size);
void *heap_aligned(size_t alignment, size_t bytes);
void *heap_resize(void *memory, size_t count, size_t size); /* not what heap_aligned() gave */
void heap_free(void *memory);
