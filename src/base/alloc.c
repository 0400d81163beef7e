#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/heap.h"
#include "base/status.h"

static void *checked(void *memory) {
    if (!memory) fail_memory();
    return memory;
}

void *mem_zeroed(size_t count, size_t size) { return checked(heap_zeroed(MAX(count, 1), size)); }

void *mem_aligned(size_t bytes) {
    return checked(bytes > PTRDIFF_MAX / 2 ? NULL : heap_aligned(4096, round_up(MAX(bytes, 1), 4096)));
}

char *mem_format(const char *format, ...) {
    va_list args, again;
    va_start(args, format);
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, args);
    char *text = checked(length < 0 ? NULL : heap_resize(NULL, (size_t)length + 1, 1));
    if (text) vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    va_end(args);
    return text;
}

void mem_free(void *memory) { heap_free(memory); }

bool mem_reserve(void *items, size_t *capacity, size_t needed, size_t size) {
    if (needed <= *capacity) return true;
    size_t grown = MAX(MAX(needed, *capacity * 2), 8);
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = checked(heap_resize(memory, grown, size));
    if (!memory) return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return true;
}

void fill_with(char *to, size_t bytes, const void *pattern, size_t pattern_bytes) {
    if (bytes) memmove(to, pattern, pattern_bytes);
    for (size_t done = pattern_bytes; done < bytes; done *= 2) memcpy(to + done, to, MIN(done, bytes - done));
}
