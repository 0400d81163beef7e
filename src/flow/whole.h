/* What pipelines and pools share: launches that each run whole, on one of some devices. */
#pragma once

#include "run/launch.h"

/* Refuses a launch that asks to be cut. `owner` is "pool" or "stage". */
yoke_status check_whole(const launch *l, const char *owner);

/* As far as is known without building there. */
bool can_run_on(const launch *l, uint32_t device);

/* It runs on `first`, or on another allowed device if that one drops out. NULL allows no other. */
void confine(launch *l, uint32_t first, const bool *allowed);

/* Of a confined launch that has ended. */
uint32_t device_that_ran(const launch *l);
