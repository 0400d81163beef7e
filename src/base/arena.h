/* Memory for trees that die together. Allocation never returns NULL: on failure it records the error and jumps to
 * *escape, which the entry point of the pass has set. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>

#include "base/common.h"

typedef struct arena {
    struct arena_block *blocks;
    char *next, *end;
    size_t bytes;
    jmp_buf *escape;
} arena;

void *arena_alloc(arena *a, size_t bytes) __attribute__((returns_nonnull)); /* zeroed */
void *arena_copy(arena *a, const void *from, size_t bytes) __attribute__((returns_nonnull));
char *arena_text(arena *a, const char *text, size_t length);
char *arena_format(arena *a, const char *format, ...) PRINTF_LIKE(2);
void arena_grow(arena *a, void *items, size_t *capacity, size_t size);
void arena_release(arena *a);

/* Leaves the pass after fail() has recorded why. */
_Noreturn void arena_escape(arena *a);

#define ARENA_NEW(a, type, count) ((type *)arena_alloc(a, (size_t)(count) * sizeof(type)))

/* Appends to a LIST that lives in an arena. The value must not touch the list. */
#define ARENA_PUSH(a, list, ...)                                                                                       \
    do {                                                                                                               \
        if ((list).count == (list).capacity)                                                                           \
            arena_grow(a, &(list).items, &(list).capacity, sizeof(__typeof__(*(list).items)));                         \
        (list).items[(list).count] = (__VA_ARGS__);                                                                    \
        (list).count++;                                                                                                \
    } while (0)

/* Text that grows in an arena, always terminated. */
typedef struct writer {
    arena *arena;
    char *text;
    size_t length, capacity;
} writer;

void write_bytes(writer *w, const char *bytes, size_t length);
void write_format(writer *w, const char *format, ...) PRINTF_LIKE(2);
void write_list(writer *w, const char *format, va_list args);
static inline void write_text(writer *w, const char *text) { write_bytes(w, text, strlen(text)); }
