#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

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

void *mem_pages(size_t bytes) {
    void *memory = mmap(NULL, MAX(bytes, 1), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return fail_memory(), NULL;
    madvise(memory, bytes, MADV_HUGEPAGE); /* else first touching them is several times slower than copying */
    return memory;
}

void mem_free_pages(void *memory, size_t bytes) { munmap(memory, MAX(bytes, 1)); }

void fill_with(char *to, size_t bytes, const void *pattern, size_t pattern_bytes) {
    if (bytes) memmove(to, pattern, pattern_bytes);
    for (size_t done = pattern_bytes; done < bytes; done *= 2) memcpy(to + done, to, MIN(done, bytes - done));
}
