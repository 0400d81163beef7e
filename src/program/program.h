#pragma once

#include "device/context.h"
#include "lang/footprint/cache.h"
#include "program/settings.h"
#include "sched/history.h"

/* A kernel on one device. */
typedef struct kernel_build {
    atomic_bool is_ready, is_requested; /* the second: in the background */
    module *module;                     /* NULL if it takes the device's stand-in */
    kernel_limits limits;
    _Atomic uint64_t refused; /* the id of the latest analysis that the device could not hold or run */
} kernel_build;

enum { SIZE_CLASSES = 128, CHAINS_REMEMBERED = 16 };

/* What a kernel's launches remember. */
typedef struct kernel_memory {
    analysis_cache analyses;
    kernel_build *builds; /* for each device */
    monitor monitor;
    history *histories[SIZE_CLASSES]; /* two for each doubling */
    digest latest_values;
    atomic_uint unweighed;                     /* launches since one weighed the devices */
    atomic_uint chain_misses, chain_skips;     /* weighings in a row that found no chain; launches until the next */
    atomic_bool is_launched, has_first_launch; /* the second once this is filled in: */
    expected_launch first_launch;
    bool is_rewritten; /* for its images, so that only these run */
    struct image_program *_Atomic image_programs;
    struct kernel_memory *_Atomic chains[CHAINS_REMEMBERED]; /* that start with it, by a hash of their steps */
} kernel_memory;

/* The program as some devices' macros make it. */
typedef struct variant {
    unit *unit;
    failure failure;
    const char *why_not_followed;
    const char *why_fewer;           /* kernels than its source has; or NULL */
    struct checked_program *checked; /* made by the first launch that verifies */
    kernel_memory *kernels;          /* one for each of the unit's */
    double strength;                 /* of its devices together */
} variant;

static inline kernel_memory *memory_of(const variant *v, const unit_kernel *kernel) {
    return &v->kernels[kernel - v->unit->kernels.items];
}

/* The program on one device. */
typedef struct build {
    variant *variant;
    const char *options;
    monitor monitor; /* held while building */
    module *module;
    failure failure;
    atomic_bool is_ready, has_failed;
    atomic_uint waiting;
} build;

struct yoke_program {
    atomic_uint references;
    yoke_context *context;
    list_link link; /* in the context's list */
    arena arena;
    settings settings;
    const char *warnings;                         /* or NULL */
    uint64_t number;                              /* among its cluster's, from 1; else 0 */
    const struct yoke_embedded *_Atomic embedded; /* that it was made from, or NULL */
    digest algorithm_text;                        /* if Yoke has written it for an algorithm; else zeros */
    bool is_checked;                              /* it is another program's copy for verifying, and in no list */
    yoke_program *readable;                       /* its kernels that need no driver, if others do; in no list */
    monitor checking;
    size_t variant_count;
    variant *variants, *main; /* signatures come from the strongest that compiles */
    build *builds;            /* parallel to the context's devices, stand-ins too */
};

/* A program that is not the caller's. */
yoke_program *program_from_source(yoke_context *c, source input, const yoke_compile_options *options);

/* One from preprocessed text that Yoke has made of `p`, with the same settings. No driver is asked about it. */
yoke_program *program_derive(const yoke_program *p, const char *text);
void program_release(yoke_program *p);

const char *warning_of(const yoke_program *p, const unit_kernel *kernel); /* about its own code; or NULL */

/* Mends a variant that the front end has not followed, or gives it the best reason why it fails. */
void ask_drivers(yoke_program *p, variant *v);

/* Sets p->readable, so that one kernel that only a driver can read does not keep the rest from being split. */
yoke_status find_readable(yoke_program *p, const source *input);

/* The program, or its readable part if that has the kernel. */
static inline yoke_program *program_for(const yoke_program *p, const char *kernel) {
    return p->readable && kernel && unit_find_kernel(p->readable->main->unit, kernel) ? p->readable : (yoke_program *)p;
}

/* Fails, as a compile error, if the device cannot even be asked to build it. */
yoke_status check_takes(const yoke_program *p, const variant *v, const device_spec *spec);

/* The device's build, or its stand-in's once its own has been refused. */
const build *build_in_use(const yoke_program *p, uint32_t device);

/* False once it is known that neither the device nor its stand-in can build the program. */
bool program_may_build(const yoke_program *p, uint32_t device);

/* Starts the device and builds there, if that has not been done. Blocks. */
yoke_status program_build_on(yoke_program *p, uint32_t device);

/* The same for one kernel, on the device or else on its stand-in. Sets *device to the one that has it. The reason for a
 * stand-in is the thread's latest failure. With no kernel, it builds only the program. */
yoke_status program_build_kernel(yoke_program *p, const char *kernel, uint32_t *device, kernel_limits *limits);

/* The same without waiting, once. If it fails, the kernel is never ready there. */
void program_build_later(yoke_program *p, const unit_kernel *kernel, uint32_t device);

/* Narrows the limits to what a device allows. Builds the kernel there. */
yoke_status narrow_limits(yoke_program *p, const char *kernel, uint32_t device, yoke_group_limits *all);

/* Builds on every device. Without `kernels_too`, those that need the lowering compile nothing yet. */
yoke_status program_build_all(yoke_program *p, bool kernels_too);

/* Fails with a message that lists the kernels there are. */
const unit_kernel *find_kernel_in(const variant *v, const char *name);
