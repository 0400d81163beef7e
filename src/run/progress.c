/* How far each device is, for the command's bar. */
#include "run/inspect.h"
#include "run/launch.h"
#include "run/selector.h"

_Thread_local launch *calling_back;
_Static_assert(COUNT_OF(((launch_progress *)0)->devices) >= MOST_DEVICES, "there is room for every device");

void read_progress(launch_progress *out) {
    launch *l = calling_back;
    out->items = 0;
    out->count = l ? l->device_count : 0;
    if (!l) return;
    lock(&l->monitor);
    for (const share *s = l->shares; s < l->shares + l->device_count; s++) {
        uint64_t items = s->items;
        for (size_t i = 0; i < s->uncommitted.count; i++) items += items_in(l, s->uncommitted.items[i]);
        out->devices[s->index].id = s->device->spec.info.id;
        out->items += out->devices[s->index].items = items;
    }
    unlock(&l->monitor);
}
