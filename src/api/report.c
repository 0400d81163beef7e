/* The report is a copy in the thread's own storage, so that it outlives the launch, its program and its context. */
#include "api/event.h"
#include "base/os.h"
#include "plan/chain.h"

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

/* The analysis finds nothing against cutting a launch along a dimension where it has one unit. */
static const char *why_whole(const launch *l, const footprints *f) {
    if (l->program->is_checked) return "the launch verified its accesses";
    if (f && l->variant->why_not_followed) return l->variant->why_not_followed;
    if (!f || f->why_whole || f->units > 1) return f ? f->why_whole : NULL;
    const uint64_t *local = l->shape.local;
    if (l->items == 1) return "the launch is a single work-item";
    if (l->items == local[0] * local[1] * local[2]) return "the launch is a single work-group";
    if (l->shape.global[f->dimension] > local[f->dimension])
        return "the launch is too small for a cut between its rows";
    return "the launch is one work-group wide, and a cut along its length would part work-items that share memory. "
           "'yoke check' names the line";
}

static const char *why_idle(const command *c, uint32_t index) {
    const plan *p = &c->job.plan;
    const device_outcome *did = &c->job.outcome.devices[index];
    const device_plan *planned = &p->devices[index];
    if (did->failure.status) return failure_text(&did->failure);
    if (planned->failure.status) return failure_text(&planned->failure);
    if (did->items || !c->job.launch || !c->job.launch->items) return NULL;
    if (did->is_lost) return failure_text(&c->job.context->devices[index].broken);
    if (planned->role == ROLE_OUT) return planned->why_idle;
    if (failure_of_command(c)->status) return "the launch stopped";
    if (did->why_idle && (c->job.outcome.is_shared && plan_splits(p))) return did->why_idle;
    if (planned->is_asleep) return "the work so far is too short to pay for starting it";
    if (!plan_splits(p)) return "the launch ran whole on another device";
    if (planned->why_idle) return planned->why_idle;
    if (p->split == SPLIT_FIXED || p->split == SPLIT_DEALT) return "there were too few items to give it any";
    return "the others would finish sooner without it";
}

/* Devices share each step of a chain as they do the whole. */
static uint64_t items_of_step(const command *chain, const launch *step, uint32_t index) {
    double before = 0, all = (double)chain->job.launch->items;
    for (uint32_t i = 0; i < index; i++) before += (double)chain->job.outcome.devices[i].items;
    return share_boundary(step->items, before + (double)chain->job.outcome.devices[index].items, all) -
           share_boundary(step->items, before, all);
}

static const command *main_of(const command *c) { return c->join ? c->join->parts[c->join->main] : c; }

yoke_device_report report_of(const command *c, uint32_t index) {
    const command *main = main_of(c), *ran = main->chain ? main->chain : main;
    const device_outcome *did = &ran->job.outcome.devices[index];
    const device_outcome *all = c->join ? &c->job.outcome.devices[index] : did;
    const traffic *moved = &c->job.outcome.moved[index];
    const device *d = did->device ? did->device : &c->job.context->devices[index];
    bool is_chain = ran->job.launch && ran->job.launch->chain;
    return (yoke_device_report){d->spec.info.name,
                                why_idle(ran, index),
                                is_chain ? items_of_step(ran, last_step_of(main->job.launch), index) : did->items,
                                did->chunks,
                                (uint64_t)moved->up,
                                (uint64_t)moved->down,
                                (uint64_t)all->peak_bytes,
                                c->job.outcome.devices[index].busy_seconds,
                                all->is_lost,
                                d->spec.info.id,
                                did->why_stand_in.status ? failure_text(&did->why_stand_in) : NULL,
                                d->spec.rank};
}

static void put_device(copier *c, yoke_device_report d, const yoke_device_report **list, uint32_t *count) {
    d.name = put_text(c, d.name);
    d.id = put_text(c, d.id);
    d.why_stand_in = put_text(c, d.why_stand_in);
    d.why_idle = put_text(c, d.why_idle);
    const yoke_device_report *kept = put(c, &d, sizeof d);
    if (list) list[(*count)++] = kept;
}

static void put_devices(copier *c, const command *own, const far_report *far, yoke_report *r) {
    const yoke_context *context = own->job.context;
    const yoke_device_report **devices = put(c, NULL, (context->device_count + far->count) * sizeof(void *));
    const yoke_device_report **ranks = put(c, NULL, context->device_count * sizeof(void *));
    for (uint32_t i = 0; i < context->device_count; i++) {
        bool is_rank = context->devices[i].spec.is_remote;
        put_device(c, report_of(own, i), is_rank ? ranks : devices, is_rank ? &r->rank_count : &r->device_count);
    }
    for (uint32_t i = 0; i < far->count; i++) put_device(c, far->devices[i], devices, &r->device_count);
    r->devices = devices;
    r->ranks = ranks;
}

static const char *put_warnings(copier *c, const job *j, const footprints *f, uint64_t dropped_prints) {
    const launch *l = last_step_of(j->launch);
    const kernel_analysis *a = j->plan.tight ? j->plan.tight : l->analysis;
    char dropped[96], odd[320], all[4096];
    const yoke_param_info *param = l->odd_param ? l->kernel->info.params[l->odd_param - 1] : NULL;
    if (dropped_prints)
        os_format(dropped, sizeof dropped, "%" PRIu64 " calls of printf found their buffer full, and printed nothing.",
                  dropped_prints);
    if (param)
        os_format(odd, sizeof odd,
                  "'%.80s' points to %.80s, but its array was described with elements of %" PRIu64
                  " bytes. Is that the wrong sizeof?",
                  param->name, param->type_name, l->odd_bytes);
    const char *each[] = {a ? a->race : NULL, dropped_prints ? dropped : NULL,   f ? f->warning : NULL,
                          param ? odd : NULL, warning_of(l->program, l->kernel), l->program->settings.warning};
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(each) && length < sizeof all; i++)
        if (each[i])
            length += (size_t)os_format(all + length, sizeof all - length, "%s%s", length ? "\n" : "", each[i]);
    return put_text(c, length ? all : NULL);
}

static void put_launch(copier *c, const job *j, uint64_t dropped_prints, yoke_report *r) {
    const launch *l = last_step_of(j->launch);
    const footprints *f = j->plan.footprints && l == j->launch ? j->plan.footprints
                          : l->analysis                        ? l->analysis->footprints
                                                               : NULL;
    const yoke_param_report **params = put(c, NULL, l->kernel->info.param_count * sizeof(void *));
    r->params = params;
    r->analysis_seconds = j->launch->analysis_seconds + j->plan.analysis_seconds;
    r->split_dimension = f ? f->dimension : 0;
    r->why_whole = put_text(c, why_whole(l, f));
    r->warning = put_warnings(c, j, f, dropped_prints);
    for (uint32_t i = 0; f && i < l->kernel->info.param_count - l->program->is_checked; i++) {
        if (l->views[i].region < 0) continue;
        yoke_param_report param = {put_text(c, l->kernel->info.params[i]->name),
                                   class_name(f->regions[l->views[i].region].class)};
        const yoke_param_report *kept = put(c, &param, sizeof param);
        if (params) params[r->param_count++] = kept;
    }
}

static const yoke_report *put_report(copier *c, const command *own, const far_report *far, const char *chains) {
    const outcome *o = &own->job.outcome;
    yoke_report r = {.seconds = o->ran.end - o->ran.start,
                     .waited_seconds = o->ran.start ? o->ran.start - submitted_at(own) : 0};
    r.chains = put_text(c, chains);
    put_devices(c, own, far, &r);
    if (main_of(own)->job.launch) put_launch(c, &main_of(own)->job, o->dropped_prints + far->dropped_prints, &r);
    return put(c, &r, sizeof r);
}

static void publish(const command *own, const far_report *far, const char *chains) {
    enum { USUAL_BYTES = 4096 };
    latest = NULL;
    for (copier c = {.used = USUAL_BYTES}; !latest;) {
        c = (copier){thread_storage(c.used), 0, c.used};
        if (!c.memory) return;
        latest = put_report(&c, own, far ? far : &(far_report){0}, chains);
    }
}

void publish_report(const command *own, const far_report *far) { publish(own, far, own->chain_note); }
void publish_last_step(const command *own, const char *chains) { publish(own, NULL, chains); }
