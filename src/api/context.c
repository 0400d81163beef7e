/* The public calls on contexts and their devices. */
#include "api/array.h"
#include "api/inspect.h"
#include "base/os.h"
#include "base/sized.h"
#include "device/selector.h"
#include "queue/command.h"

static yoke_context *open_specs(const device_spec *specs, size_t count) {
    yoke_context *c = context_create(specs, count);
    if (!c) return NULL;
    if ((c->residency = residency_create(c->device_count)) && (c->streams = streams_create(c->device_count)) &&
        (c->queue = queue_create()))
        return c;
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

void yoke_close(yoke_context *c) {
    if (!c || os_lost_threads()) return;
    c->is_closed = true;
    queue_drain(c, true);
    while (c->arrays.first) yoke_array_release(ITEM(c->arrays.first, yoke_array, link));
    lock(&c->monitor);
    c->on_lost = NULL;
    unlock(&c->monitor);
    while (c->programs.first) yoke_program_release(ITEM(c->programs.first, yoke_program, link));
    streams_close(c);
    queue_close(c);
    context_release(c);
    timeline_flush();
}

yoke_status yoke_finish(yoke_context *c) {
    if (!c) return fail_null("context");
    TRY(os_enter());
    return queue_finish(c);
}

typedef struct starting {
    yoke_context *context;
    atomic_uint next;
} starting;

static void start_some(void *user) {
    starting *all = user;
    for (uint32_t i; (i = all->next++) < all->context->device_count;)
        if (!device_start(&all->context->devices[i])) device_stock(&all->context->devices[i]);
}

yoke_status yoke_start_devices(yoke_context *c) {
    if (!c) return fail_null("context");
    TRY(os_enter());
    pool_fan_out(start_some, &(starting){c, 0}, c->device_count);
    streams_prepare(c);
    for (const device *d = c->devices; d < c->devices + c->device_count; d++)
        if (d->has_started && !d->is_broken) return YOKE_OK;
    return device_start(c->devices); /* for its reason */
}

yoke_status yoke_time_commands(yoke_context *c, int on) {
    if (!c) return fail_null("context");
    c->queue->times_commands = on;
    return YOKE_OK;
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

yoke_status yoke_device_traffic(yoke_context *c, uint32_t index, yoke_traffic *out) {
    if (!yoke_device_at(c, index)) return yoke_error_status();
    TRY(check_struct_size(out, "yoke_traffic"));
    const traffic *totals = &c->devices[index].totals;
    copy_result(out, &(yoke_traffic){.bytes_up = (uint64_t)totals->up, .bytes_down = (uint64_t)totals->down},
                sizeof *out);
    return YOKE_OK;
}

void *yoke_locked_alloc(yoke_context *c, uint64_t bytes) {
    if (!c) return fail_null("context"), NULL;
    return os_enter() ? NULL : locked_alloc(c, bytes);
}

void yoke_locked_free(yoke_context *c, void *memory) {
    if (c && memory && !os_lost_threads()) locked_free(c, memory);
}

const char *yoke_driver_notes(void) { return os_enter() ? yoke_error() : find_devices()->notes; }

const char *opencl_driver_at(size_t index) {
    const device_catalog *all = recall_catalog() ? recall_catalog() : find_devices();
    const char *latest = "";
    for (const device_spec *d = all->devices; d < all->devices + all->count; d++) {
        if (!d->library || same_text(d->library, latest)) continue;
        if (!index--) return d->library;
        latest = d->library;
    }
    return NULL;
}

yoke_context *open_without_devices(void) {
    static const device_spec absent = {.info = {.id = "none:0", .name = "no device"},
                                       .macros = "__OPENCL_VERSION__=120 cl_khr_fp64"};
    yoke_context *c = yoke_open_devices((const yoke_device_info *[]){&absent.info}, 1);
    if (!c) return NULL;
    fail(YOKE_ERROR_NO_DEVICE, "there is no device");
    device_break(&c->devices[0]);
    return c;
}
