/* The devices that a caller has opened together. */
#pragma once

#include "base/list.h"
#include "device/device.h"

typedef struct locked_memory {
    char *start;
    uint64_t bytes;
    device *device; /* NULL for plain memory */
    void *handle;
} locked_memory;

/* Programs and arrays keep their context alive, and commands those, so work in the background may outlast
 * yoke_close(). */
struct yoke_context {
    atomic_uint references;
    atomic_bool is_closed; /* or closing */
    uint32_t device_count;
    device *devices;     /* and then each one's stand-in, which has no back end if there is none */
    track_group *tracks; /* of its commands; NULL without a trace */
    arena attached;      /* what its remote devices point to */

    /* What the folders above keep for it. Each is one allocation, which goes with the context. */
    struct residency *residency;
    struct streams *streams;
    struct command_queue *queue;

    monitor monitor;
    linked_list programs, arrays; /* that the caller has not released */
    LIST(locked_memory) locked;
    yoke_lost_fn on_lost;
    void *on_lost_user;
    monitor embedding; /* held while an embedded program or an algorithm compiles */
};

yoke_context *context_create(const device_spec *specs, size_t count);
void context_release(yoke_context *c);

static inline uint32_t stand_in_for(const yoke_context *c, uint32_t device) { return c->device_count + device; }

/* locked.c */
void *locked_alloc(yoke_context *c, uint64_t bytes);
yoke_status locked_free(yoke_context *c, const void *memory);
void release_locked_memory(yoke_context *c);

/* The device that these bytes are page-locked for, or NULL. */
const device *locked_for(yoke_context *c, const char *start, int64_t bytes);
