/* How fast a device is. Each function fills its own figures. */
#pragma once

#include "device/context.h"

/* A device in a context of its own, so that the caller's learns nothing from these launches and keeps no memory. */
typedef struct bench {
    yoke_context *context;
    device *device;
    yoke_program *program;
    uint64_t room; /* bytes that it may take on the device */
} bench;

/* Each figure is the median of some tries, which together take about this long. */
#define TRYING_SECONDS 0.15

/* A try this long outweighs its launch, and is far from any watchdog. */
#define LONG_TRY_SECONDS 0.02

/* launches.c */
yoke_status measure_singles(const bench *b, yoke_speeds *out);
yoke_status measure_doubles(const bench *b, yoke_speeds *out);
yoke_status measure_memory(const bench *b, yoke_speeds *out);
yoke_status measure_latency(const bench *b, yoke_speeds *out);

/* link.c */
yoke_status measure_link(const bench *b, yoke_speeds *out);

/* Does `size` of some work, and tells how long that took. */
typedef struct trial {
    yoke_status (*run)(const struct trial *t, uint64_t size, double *seconds);
    const void *work;
    uint64_t step, most; /* sizes are multiples of the step */
} trial;

/* trial.c: grows the size until a try takes that long, or can grow no more. */
yoke_status trial_grow(const trial *t, double seconds, uint64_t *size);

/* Size for each second, at a size that takes long enough. */
yoke_status trial_rate(const trial *t, double *rate);
