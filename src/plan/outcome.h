/* How a command went. exec/ writes it, until the command is complete. Reports and later plans read it. */
#pragma once

#include "device/device.h"

typedef struct device_outcome {
    const device *device; /* its stand-in, if that ran; else NULL */
    const char *why_idle;
    failure failure, why_stand_in;
    uint64_t items, chunks;
    int64_t peak_bytes;
    double busy_seconds;
    double kernel_seconds, staging_seconds; /* the first is without fetching, and for the whole device */
    unsigned group_shape, stagers;
    bool is_lost;
} device_outcome;

typedef struct outcome {
    failure failure;
    period ran;     /* zeros if it never began */
    bool has_begun; /* on the host: some array may have changed */
    bool is_timed;  /* else that is an estimate */
    bool is_cold;   /* its time says little about later launches */
    bool is_shared; /* devices drew its chunks */
    uint64_t dropped_prints;
    device_outcome *devices;
    traffic *moved; /* for each device */
} outcome;
