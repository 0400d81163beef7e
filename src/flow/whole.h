/* What pipelines and pools share: launches that each run whole, on one of some devices. */
#pragma once

#include "api/check.h"
#include "api/event.h"

/* Refuses a launch that asks to be cut. `owner` is "pool" or "stage". */
yoke_status check_whole(const launch *l, const char *owner);

/* As far as is known without building there. */
bool can_run_on(const launch *l, uint32_t device);

/* Of a confined launch that has ended. */
uint32_t device_that_ran(const command *c);

/* Before a call that may wait for the pool or pipeline. Refuses it in a callback of one of that flow's own launches. */
yoke_status check_may_wait(const void *flow, const char *owner);
