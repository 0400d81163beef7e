#include <stdlib.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/heap.h"
#include "base/status.h"

void *heap_zeroed(size_t count, size_t size) { return calloc(count, size); }
void *heap_aligned(size_t alignment, size_t bytes) { return aligned_alloc(alignment, bytes); }
void *heap_resize(void *memory, size_t count, size_t size) { return reallocarray(memory, count, size); }
void heap_free(void *memory) { free(memory); }

void *mem_pages(size_t bytes) {
    void *memory = mmap(NULL, MAX(bytes, 1), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return fail_memory(), NULL;
    /* Else first touching them is several times slower than copying. */
    if (bytes >= 2 * MIB) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void mem_free_pages(void *memory, size_t bytes) { munmap(memory, MAX(bytes, 1)); }
