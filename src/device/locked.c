/* The page-locked memory that a context hands out. */
#include "device/context.h"

static void free_locked(locked_memory m) {
    if (m.device)
        m.device->backend->release_locked(m.device->driver, m.start, m.handle);
    else
        mem_free(m.start);
}

void release_locked_memory(yoke_context *c) {
    for (size_t i = 0; i < c->locked.count; i++) free_locked(c->locked.items[i]);
    mem_free(c->locked.items);
}

void *locked_alloc(yoke_context *c, uint64_t bytes) {
    locked_memory m = {.bytes = MAX(bytes, 1)};
    for (uint32_t i = 0; i < c->device_count && !m.device; i++)
        if (!c->devices[i].spec.info.shares_host_memory && !device_start(&c->devices[i])) m.device = &c->devices[i];
    /* OpenCL locks only what one buffer can hold. Plain memory works alike, through the staging slots. */
    if (m.device && !m.device->backend->lock_pages && m.bytes > m.device->spec.info.largest_buffer) m.device = NULL;
    if (m.device ? m.device->backend->allocate_locked(m.device->driver, m.bytes, &m.start, &m.handle)
                 : !(m.start = mem_aligned(m.bytes))) {
        fail(YOKE_ERROR_MEMORY, "cannot allocate %" PRIu64 " bytes of page-locked memory: %s", bytes, yoke_error());
        return NULL;
    }
    lock(&c->monitor);
    bool kept = LIST_PUSH(c->locked, m);
    unlock(&c->monitor);
    if (!kept) free_locked(m);
    return kept ? m.start : NULL;
}

yoke_status locked_free(yoke_context *c, const void *memory) {
    locked_memory found = {0};
    lock(&c->monitor);
    for (size_t i = 0; i < c->locked.count && !found.start; i++)
        if (c->locked.items[i].start == memory) {
            found = c->locked.items[i];
            c->locked.items[i] = c->locked.items[--c->locked.count];
        }
    unlock(&c->monitor);
    if (!found.start)
        return fail(YOKE_ERROR_ARGUMENT, "this memory did not come from yoke_locked_alloc on this context");
    free_locked(found);
    return YOKE_OK;
}

const device *locked_for(yoke_context *c, const char *start, int64_t bytes) {
    const device *found = NULL;
    lock(&c->monitor);
    for (size_t i = 0; i < c->locked.count && !found; i++) {
        const locked_memory *m = &c->locked.items[i];
        uintptr_t offset = (uintptr_t)start - (uintptr_t)m->start;
        if (offset <= m->bytes && (uint64_t)bytes <= m->bytes - offset) found = m->device;
    }
    unlock(&c->monitor);
    return found;
}
