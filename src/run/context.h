#pragma once

#include "memory/device.h"

typedef struct locked_memory {
    char *start;
    uint64_t bytes;
    device *device; /* NULL for plain memory */
    void *handle;
} locked_memory;

/* Programs keep their context alive, and launches their program, so work in the background may outlast yoke_close(). */
struct yoke_context {
    atomic_uint references;
    uint32_t device_count;
    device *devices; /* and then each one's stand-in, which has no back end if there is none */
    monitor monitor;
    yoke_program *programs;
    LIST(locked_memory) locked;
    yoke_array *arrays;
    yoke_lost_fn on_lost;
    void *on_lost_user;
    uint32_t tellers;  /* threads that are in on_lost */
    monitor embedding; /* held while an embedded program compiles */
    monitor evicting;
    struct kept *kept;
    track_group *tracks; /* of its launches; NULL without a trace */
    arena attached;      /* what its remote devices point to */
};

void context_release(yoke_context *c);

/* Calls the user's callback for devices that it has not heard of. The caller holds no lock. Passes the status on. */
yoke_status tell_of_losses(yoke_context *c, yoke_status status);

static inline uint32_t stand_in_for(const yoke_context *c, uint32_t device) { return c->device_count + device; }

/* The device that can reach these bytes directly, or NULL. */
const device *locked_for(yoke_context *c, const char *start, int64_t bytes);

void release_locked_memory(yoke_context *c);

/* A rough order of strength, for choices that come before any timing. */
double nominal_strength(const device *d);
