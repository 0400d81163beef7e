/* All heap memory comes through here. On failure each function records the error and returns NULL or false. */
#pragma once

#include "base/common.h"

void *mem_zeroed(size_t count, size_t size);
void *mem_aligned(size_t bytes); /* to a page; not zeroed */
char *mem_format(const char *format, ...) PRINTF_LIKE(1);
void mem_free(void *memory);

/* Zeroed pages, which take no memory until they are touched. */
void *mem_pages(size_t bytes);
void mem_free_pages(void *memory, size_t bytes);

/* Repeats a pattern, of which `bytes` is a multiple. */
void fill_with(char *to, size_t bytes, const void *pattern, size_t pattern_bytes);

/* Makes room for `needed` items. `items` is the address of the array's pointer. */
bool mem_reserve(void *items, size_t *capacity, size_t needed, size_t size);

#define NEW(type, count) ((type *)mem_zeroed(count, sizeof(type)))

#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

#define LIST_PUSH(list, ...)                                                                                           \
    (mem_reserve(&(list).items, &(list).capacity, (list).count + 1, sizeof(__typeof__(*(list).items))) &&              \
     ((list).items[(list).count++] = (__VA_ARGS__), true))
