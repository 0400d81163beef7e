#include "run/context.h"

#include "base/os.h"
#include "base/sized.h"
#include "base/trace_file.h"
#include "run/launch.h"
#include "run/selector.h"

/* With two slots each, this keeps staging memory at 256 MiB however many cores and devices there are. */
enum { MOST_STAGERS = 32, MOST_STAGERS_EACH = 16 };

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

static yoke_context *open_specs(const device_spec *specs, size_t count) {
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
            CLAMP(MIN(os_cores(), MOST_STAGERS) / MAX(staged, 1), 1, d->spec.is_remote ? 1 : MOST_STAGERS_EACH);
        if (d->spec.real) name_sim(d, sims++);
        if (d->spec.is_part) name_part(d);
        if (d->spec.stand_in) open_stand_in(d, d + count);
    }
    if (!start_tracing(c)) return c;
    context_release(c);
    return NULL;
}

yoke_context *yoke_open(const char *selector) {
    if (os_enter()) return NULL;
    if (!selector || !*selector) selector = os_variable("YOKE_DEVICES");
    selection chosen = {0};
    yoke_context *c =
        select_devices(selector ? selector : "all", &chosen) ? NULL : open_specs(chosen.items, chosen.count);
    mem_free(chosen.items);
    return c;
}

yoke_context *yoke_open_devices(const yoke_device_info *const *devices, uint32_t count) {
    if (os_enter()) return NULL;
    if (!devices || !count || count > MOST_DEVICES) {
        fail(YOKE_ERROR_NO_DEVICE, "the list holds %u devices; it needs 1 to %d", devices ? count : 0, MOST_DEVICES);
        return NULL;
    }
    device_spec *specs = NEW(device_spec, count);
    uint32_t copied = 0;
    for (; specs && copied < count && devices[copied]; copied++) specs[copied] = *(const device_spec *)devices[copied];
    if (specs && copied < count) fail(YOKE_ERROR_ARGUMENT, "device %u of the list is NULL", copied);
    yoke_context *c = copied == count ? open_specs(specs, count) : NULL;
    mem_free(specs);
    return c;
}

void context_release(yoke_context *c) {
    if (--c->references) return;
    release_locked_memory(c);
    for (uint32_t i = 0; i < 2 * c->device_count; i++) device_stop(&c->devices[i]);
    mem_free(c->devices);
    arena_release(&c->attached);
    mem_free(c);
}

/* A device that starts in the background may be found lost after its launch has ended. */
static void stop_telling(yoke_context *c) {
    lock(&c->monitor);
    c->on_lost = NULL;
    while (c->tellers && !in_callback) await_change(&c->monitor);
    unlock(&c->monitor);
}

void yoke_close(yoke_context *c) {
    if (!c || os_forked()) return;
    stop_launches(c);
    while (c->arrays) yoke_array_release(c->arrays);
    stop_telling(c);
    while (c->programs) yoke_program_release(c->programs);
    context_release(c);
    timeline_flush();
}

uint32_t yoke_device_count(const yoke_context *c) { return c ? c->device_count : 0; }

const yoke_device_info *yoke_device_at(const yoke_context *c, uint32_t index) {
    if (c && index < c->device_count) return &c->devices[index].spec.info;
    if (c)
        fail(YOKE_ERROR_ARGUMENT, "there is no device %u: the context has %u", index, c->device_count);
    else
        fail_null("context");
    return NULL;
}

yoke_status yoke_device_handles(yoke_context *c, uint32_t index, yoke_handles *out) {
    if (!yoke_device_at(c, index) || os_enter()) return yoke_error_status();
    TRY(check_struct_size(out, "yoke_handles"));
    device *d = &c->devices[index];
    TRY(device_start(d));
    yoke_handles all = {0};
    if (d->backend->give_handles) d->backend->give_handles(d->driver, &all);
    copy_result(out, &all, sizeof all);
    return YOKE_OK;
}

yoke_status yoke_on_device_lost(yoke_context *c, yoke_lost_fn callback, void *user) {
    if (!c) return fail_null("context");
    TRY(os_enter());
    lock(&c->monitor);
    c->on_lost = callback;
    c->on_lost_user = user;
    unlock(&c->monitor);
    return YOKE_OK;
}

yoke_status tell_of_losses(yoke_context *c, yoke_status status) {
    for (device *d = c->devices; d < c->devices + 2UL * c->device_count; d++) {
        if (!d->is_newly_lost || !atomic_exchange(&d->is_newly_lost, false)) continue;
        lock(&c->monitor);
        yoke_lost_fn callback = c->on_lost;
        void *user = c->on_lost_user;
        c->tellers++;
        unlock(&c->monitor);
        failure own = {0};
        bool was_in_callback = in_callback;
        if (status) failure_keep(&own);
        in_callback = true;
        if (callback) callback(user, (uint32_t)(d - c->devices) % c->device_count, failure_text(&d->broken));
        in_callback = was_in_callback;
        lock(&c->monitor);
        c->tellers--;
        announce(&c->monitor);
        unlock(&c->monitor);
        failure_raise(&own);
        failure_clear(&own);
    }
    return status;
}

const char *yoke_driver_notes(void) { return os_enter() ? yoke_error() : find_devices()->notes; }

double nominal_strength(const device *d) {
    if (d->spec.sim.rate) return d->spec.sim.rate / 1e9;
    return (double)d->spec.items_at_once;
}
