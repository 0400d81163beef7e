/* Selectors such as "gpu,-nvidia,sim:rate=40M" (docs/devices.md). */
#pragma once

#include "device/context.h"

enum { MOST_DEVICES = 256 };

typedef LIST(device_spec) selection;

/* Among the machine's devices. The caller frees out->items. */
yoke_status select_devices(const char *selector, selection *out);

/* Among a context's devices. */
yoke_status select_within(const char *selector, const yoke_context *c, bool *chosen);
