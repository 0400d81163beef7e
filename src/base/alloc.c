#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/status.h"

static void *checked(void *memory) {
    if (!memory) fail_memory();
    return memory;
}

void *mem_zeroed(size_t count, size_t size) { return checked(calloc(MAX(count, 1), size)); }

void *mem_aligned(size_t bytes) {
    return checked(bytes > PTRDIFF_MAX / 2 ? NULL : aligned_alloc(4096, round_up(MAX(bytes, 1), 4096)));
}

char *mem_format(const char *format, ...) {
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}

void mem_free(void *memory) { free(memory); }

bool mem_reserve(void *items, size_t *capacity, size_t needed, size_t size) {
    if (needed <= *capacity) return true;
    size_t grown = MAX(MAX(needed, *capacity * 2), 8);
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = checked(reallocarray(memory, grown, size));
    if (!memory) return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return true;
}
