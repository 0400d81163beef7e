/* The devices that the drivers offered an earlier process. Loading the drivers takes longer than a small job. */
#pragma once

#include "backend/backend.h"

/* Appends them, if the machine still looks the same. Leaves through the arena. */
bool recall_devices(arena *a, spec_list *found);

/* Take the key before drivers load: some of them set variables. */
digest remembered_key(void);
void remember_devices(arena *a, digest key, const device_spec *devices, size_t count);
void forget_devices(digest key);
