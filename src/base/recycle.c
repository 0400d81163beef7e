#include "base/recycle.h"

#include "base/thread.h"

enum { STEP = 256, SIZES = 16 };

/* AddressSanitizer can tell a use after free only of what is really freed. */
#ifdef __SANITIZE_ADDRESS__
enum { MOST_KEPT = 0 };
#else
enum { MOST_KEPT = 256 };
#endif

static struct shelf {
    spin_lock lock;
    int count;
    void *first; /* each starts with a pointer to the next */
} shelves[SIZES];

void *recycled_take(size_t bytes) {
    if (bytes / STEP >= SIZES) return mem_zeroed(1, bytes);
    struct shelf *s = &shelves[bytes / STEP];
    spin_take(&s->lock);
    void **memory = s->first;
    if (memory) s->first = *memory, s->count--;
    spin_give(&s->lock);
    return memory ? memset((void *)memory, 0, bytes) : mem_zeroed(bytes / STEP + 1, STEP);
}

void recycled_give(void *memory, size_t bytes) {
    if (bytes / STEP >= SIZES) return mem_free(memory);
    struct shelf *s = &shelves[bytes / STEP];
    spin_take(&s->lock);
    bool is_kept = s->count < MOST_KEPT;
    if (is_kept) *(void **)memory = s->first, s->first = memory, s->count++;
    spin_give(&s->lock);
    if (!is_kept) mem_free(memory);
}
