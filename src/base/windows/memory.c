#include <windows.h>

#include "base/alloc.h"
#include "base/heap.h"
#include "base/status.h"

/* The heap aligns no further than this. Each block has its own start just before the caller's bytes. */
enum { HEADER = 16 };

static void *hand_out(char *start, size_t alignment) {
    if (!start) return NULL;
    void **memory = (void **)(start + alignment - (uintptr_t)start % alignment);
    memory[-1] = start;
    return memory;
}

static void *start_of(void *memory) { return ((void **)memory)[-1]; }

static size_t with_header(size_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX ? PTRDIFF_MAX : bytes + HEADER;
}

void *heap_zeroed(size_t count, size_t size) { return hand_out(calloc(1, with_header(count, size)), HEADER); }
void *heap_aligned(size_t alignment, size_t bytes) { return hand_out(malloc(bytes + alignment), alignment); }

void *heap_resize(void *memory, size_t count, size_t size) {
    return hand_out(realloc(memory ? start_of(memory) : NULL, with_header(count, size)), HEADER);
}

void heap_free(void *memory) {
    if (memory) free(start_of(memory));
}

void *mem_pages(size_t bytes) {
    void *memory = VirtualAlloc(NULL, MAX(bytes, 1), MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!memory) fail_memory();
    return memory;
}

void mem_free_pages(void *memory, size_t bytes) { (void)bytes, VirtualFree(memory, 0, MEM_RELEASE); }
