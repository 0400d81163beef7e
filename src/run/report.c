/* The report is a copy in the thread's own storage, so that it outlives the launch, its program and its context. */
#include "base/os.h"
#include "run/launch.h"

static _Thread_local const yoke_report *latest;

const yoke_report *yoke_last_report(void) { return latest; }
void clear_report(void) { latest = NULL; }

/* Measures all, and writes what fits. */
typedef struct copier {
    char *memory;
    size_t used, capacity;
} copier;

static void *put(copier *c, const void *bytes, size_t size) {
    char *at = c->used + size <= c->capacity ? c->memory + c->used : NULL;
    c->used += round_up(size, sizeof(void *));
    return at && bytes ? memcpy(at, bytes, size) : at;
}

static const char *put_text(copier *c, const char *text) { return text ? put(c, text, strlen(text) + 1) : NULL; }

static const char *why_idle(const launch *l, const share *s) {
    if (s->failure.status) return failure_text(&s->failure);
    if (s->why_idle || s->items || !l->footprints) return s->why_idle;
    if (s->shortage.status) return failure_text(&s->shortage); /* the others finished while it planned again */
    if (l->failure.status) return "the launch stopped";
    if (s->is_dozing) return "the work so far is too short to pay for starting it";
    if (l->footprints->why_whole) return "the launch ran whole on another device";
    if (l->schedule.is_fixed || l->footprints->units == 1) return "there were too few items to give it any";
    if (!l->schedule.is_shared) return "earlier launches of this size were faster without it";
    return s->was_cold ? "it was still starting" : "the others would finish sooner without it";
}

yoke_device_report report_of(const share *s) {
    const launch *l = s->launch;
    return (yoke_device_report){s->device->spec.info.name,
                                why_idle(l, s),
                                s->items,
                                s->chunks,
                                (uint64_t)s->bytes_up,
                                (uint64_t)s->bytes_down,
                                (uint64_t)s->peak_bytes,
                                l->schedule.devices[s->index].busy_seconds,
                                s->is_lost,
                                s->device->spec.info.id,
                                s->why_stand_in.status ? failure_text(&s->why_stand_in) : NULL,
                                s->device->spec.rank};
}

static void put_device(copier *c, yoke_device_report d, const yoke_device_report **list, uint32_t *count) {
    d.name = put_text(c, d.name);
    d.id = put_text(c, d.id);
    d.why_stand_in = put_text(c, d.why_stand_in);
    d.why_idle = put_text(c, d.why_idle);
    const yoke_device_report *kept = put(c, &d, sizeof d);
    if (list) list[(*count)++] = kept;
}

static void put_devices(copier *c, const launch *l, yoke_report *r) {
    const yoke_device_report **devices = put(c, NULL, (l->device_count + l->far_count) * sizeof(void *));
    const yoke_device_report **ranks = put(c, NULL, l->device_count * sizeof(void *));
    for (const share *s = l->shares; s < l->shares + l->device_count; s++)
        put_device(c, report_of(s), s->device->spec.is_remote ? ranks : devices,
                   s->device->spec.is_remote ? &r->rank_count : &r->device_count);
    for (uint32_t i = 0; i < l->far_count; i++) put_device(c, l->far[i], devices, &r->device_count);
    r->devices = devices;
    r->ranks = ranks;
}

static const yoke_report *put_report(copier *c, const launch *l) {
    const footprints *f = l->footprints;
    const yoke_param_report **params = put(c, NULL, l->kernel->info.param_count * sizeof(void *));
    yoke_report r = {.seconds = l->seconds,
                     .waited_seconds = l->started_at ? l->started_at - l->submitted_at : 0,
                     .params = params,
                     .split_dimension = f ? f->dimension : 0};
    r.why_whole = put_text(c, !f ? NULL : l->variant->why_not_followed ? l->variant->why_not_followed : f->why_whole);
    if (l->program->is_checked) r.why_whole = "the launch verified its accesses";
    char dropped[96];
    if (l->dropped_prints)
        os_format(dropped, sizeof dropped, "%" PRIu64 " calls of printf found their buffer full, and printed nothing.",
                  l->dropped_prints);
    r.warning = put_text(c, l->dropped_prints ? dropped : f ? f->warning : NULL);
    put_devices(c, l, &r);
    for (uint32_t i = 0; f && i < l->kernel->info.param_count - l->program->is_checked; i++) {
        if (l->views[i].region < 0) continue;
        yoke_param_report param = {put_text(c, l->kernel->info.params[i]->name),
                                   class_name(f->regions[l->views[i].region].class)};
        const yoke_param_report *kept = put(c, &param, sizeof param);
        if (params) params[r.param_count++] = kept;
    }
    return put(c, &r, sizeof r);
}

void publish_report(const launch *l) {
    enum { USUAL_BYTES = 4096 };
    latest = NULL;
    for (copier c = {.used = USUAL_BYTES}; !latest;) {
        c = (copier){thread_storage(c.used), 0, c.used};
        if (!c.memory) return;
        latest = put_report(&c, l);
    }
}
