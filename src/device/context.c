#include "device/context.h"

#include "base/os.h"
#include "base/trace_file.h"

static void name_sim(device *d, unsigned index) {
    os_format(d->id, sizeof d->id, "sim:%u", index);
    os_format(d->name, sizeof d->name, "sim %u", index);
    d->spec.info.id = d->id;
    d->spec.info.name = d->name;
}

static void name_part(device *d) {
    const char *suffix = strstr(d->spec.info.name, ", part of "); /* it may come from another context's list */
    os_format(d->name, sizeof d->name, "%.*s, part of %u units", suffix ? (int)(suffix - d->spec.info.name) : 64,
              d->spec.info.name, d->spec.info.units);
    d->spec.info.name = d->name;
}

static void open_stand_in(const device *own, device *d) {
    const device_spec *other = own->spec.stand_in;
    d->spec = own->spec.real ? sim_device(other, own->spec.sim, own->spec.info.memory) : *other;
    d->spec.info.memory = MIN(d->spec.info.memory, own->spec.info.memory);
    d->spec.is_capped = own->spec.is_capped;
    d->backend = d->spec.backend;
    d->most_stagers = own->most_stagers;
    d->shared_stagers = own->shared_stagers;
    if (own->spec.real) d->spec.info = own->spec.info;
}

static yoke_status start_tracing(yoke_context *c) {
    const char *wanted = os_variable("YOKE_TRACE");
    if (wanted && !timeline_is_on()) {
        char *path = trace_path_of_rank(wanted);
        yoke_status status = path ? timeline_open(path) : YOKE_ERROR_MEMORY;
        mem_free(path);
        if (status) return fail(status, "%s (from YOKE_TRACE)", yoke_error());
    }
    if (!timeline_is_on()) return YOKE_OK;
    for (uint32_t i = 0; i < 2 * c->device_count; i++)
        if (c->devices[i].backend) TRY(device_trace(&c->devices[i], i < c->device_count ? i : i - c->device_count));
    return (c->tracks = timeline_group("Yoke")) ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static bool add_task_queues(yoke_context *c) {
    for (device *d = c->devices; d < c->devices + c->device_count; d++)
        if (!(d->workers = task_queue_create(LAUNCHES_PER_DEVICE)) || !(d->builders = task_queue_create(os_cores())))
            return false;
    return true;
}

yoke_context *context_create(const device_spec *specs, size_t count) {
    os_copy_variables();
    yoke_context *c = NEW(yoke_context, 1);
    if (c) c->devices = NEW(device, 2 * count);
    if (!c || !c->devices) {
        mem_free(c);
        return NULL;
    }
    c->references = 1;
    c->device_count = (uint32_t)count;
    unsigned sims = 0, staged = 0;
    for (size_t i = 0; i < count; i++) staged += !specs[i].info.shares_host_memory && !specs[i].is_remote;
    for (size_t i = 0; i < count; i++) {
        device *d = &c->devices[i];
        d->spec = specs[i];
        d->backend = specs[i].backend;
        d->most_stagers =
            CLAMP(MIN(os_cores(), MOST_STAGERS / MAX(staged, 1)), 1, d->spec.is_remote ? 1 : MOST_STAGERS_EACH);
        d->shared_stagers = CLAMP(os_cores() / MAX(staged, 1), 1, d->most_stagers);
        if (d->spec.real) name_sim(d, sims++);
        if (d->spec.is_part) name_part(d);
        if (d->spec.stand_in) open_stand_in(d, d + count);
    }
    c->embedding.rank = RANK_COMPILE;
    for (device *d = c->devices; d < c->devices + 2 * count; d++) {
        d->monitor.rank = RANK_DEVICE;
        d->starting.rank = RANK_STARTING;
    }
    if (add_task_queues(c) && !start_tracing(c)) return c;
    context_release(c);
    return NULL;
}

void context_release(yoke_context *c) {
    if (--c->references) return;
    release_locked_memory(c);
    for (uint32_t i = 0; i < 2 * c->device_count; i++) device_stop(&c->devices[i]);
    mem_free(c->devices);
    arena_release(&c->attached);
    mem_free(c->residency);
    mem_free(c->streams);
    mem_free(c->queue);
    mem_free(c);
}
