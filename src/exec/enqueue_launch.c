/* A short launch on kept arrays, as one dispatch on the stream of each device that has a share. */
#include "exec/enqueue.h"
#include "plan/layout.h"

enum { BINDINGS_ON_STACK = 32 };

/* One that another device may have to redo stays with the workers, which see to that. */
bool launch_may_stream(const launch *l) {
    const yoke_launch *o = &l->options;
    if (!l->items || !l->has_kept || l->has_host_arrays || l->has_range_callback || l->writes_through || l->narrowed ||
        o->progress || o->chunk_done || o->chunks || o->time_limit || launch_prints(l))
        return false;
    bool any = false;
    for (uint32_t i = 0; i < l->device_count; i++) {
        if (!l->chosen[i]) continue;
        if (l->first_choice != NO_DEVICE && l->first_choice != i) return false;
        any |= l->program->context->devices[i].backend->place_fence != NULL;
    }
    return any;
}

static unsigned holder_of(const job *j, uint32_t device) {
    return works_in_place(&j->context->devices[device]) ? THE_HOST : device;
}

static bool holds_hull(const region *r, byte_range hull, unsigned holder, holder_set *some) {
    int64_t base = base_in_store(r);
    return holders_of(&r->store->map, base + hull.start, base + hull.end, some) & bit_of(holder);
}

static bool list_lacking(const job *j, size_t r, uint32_t device, store_moves *copies) {
    const region *own = &j->launch->regions[r];
    const yoke_context *c = j->context;
    unsigned holder = holder_of(j, device);
    span_list spans;
    spans_of_chunk(&j->plan, r, share_of(&j->plan, device), true, &spans);
    store_part part = {own->store, base_in_store(own), spans.items, spans.count};
    holder_set peers = 0, sources = 0, absent = bit_of(holder);
    for (uint32_t i = 0; holder != THE_HOST && i < c->device_count; i++)
        if (i != device && has_stream(c, i) && are_peers(&c->devices[i], &c->devices[device])) peers |= bit_of(i);
    EACH_RUN(w, part) {
        if (w.holders & bit_of(holder)) continue;
        if (!(w.holders & peers)) return false;
        sources |= bit_of(first_holder(w.holders & peers));
    }
    EACH_HOLDER(source, sources) {
        if (!list_moves(part, source, device, absent, copies)) return false;
        absent |= bit_of(source);
    }
    return true;
}

static bool is_ready(job *j, store_moves *copies) {
    const region_hull *hulls = analysis_of(&j->plan)->hulls;
    EACH_HOLDER(d, j->entry.on) {
        unsigned holder = holder_of(j, d);
        for (size_t r = 0; r < j->launch->region_count; r++) {
            const region *own = &j->launch->regions[r];
            if (own->store->mirrors[d].is_partial && !mirror_serves(&j->plan, r, d, share_of(&j->plan, d)))
                return false;
            if (!holds_hull(own, hulls[r].touched, holder, &(holder_set){0}) && !list_lacking(j, r, d, copies))
                return false;
        }
    }
    return true;
}

static void describe_units(const job *j, uint32_t index, chunk own, unsigned group_shape, binding *bindings,
                           dispatch *out) {
    const launch *l = j->launch;
    const kernel_build *built = &l->memory->builds[index];
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++) {
        bindings[i] = l->bindings[i];
        if (l->views[i].region < 0) continue;
        const region *r = &l->regions[l->views[i].region];
        if (holder_of(j, index) != THE_HOST)
            bindings[i] = (binding){BIND_MEMORY, NULL, buffer_on(r->store, index),
                                    offset_on(r->store, index, base_in_store(r) + l->views[i].offset),
                                    .bytes = bindings[i].bytes};
        describe_use(&j->plan, &j->context->devices[index], i, own, &bindings[i]);
    }
    grid g = make_grid(l, &j->context->devices[index], built->module, &built->limits, group_shape);
    describe_dispatch(&j->plan, &g, own, bindings, out);
}

void describe_on_stream(const job *j, uint32_t index, unsigned group_shape, binding *bindings, dispatch *out) {
    describe_units(j, index, share_of(&j->plan, index), group_shape, bindings, out);
}

/* The interior runs on the stream at once, and the edges on the side queue, behind their halos. */
static yoke_status run_overlapped(const job *j, uint32_t index, queue *q, unsigned group_shape, binding *bindings) {
    const backend *b = j->context->devices[index].backend;
    queue *side = j->context->streams->devices[index].side->queue;
    chunk own = share_of(&j->plan, index), interior = interior_of(j, index);
    const chunk parts[] = {interior, {own.first, interior.first, false}, {interior.end, own.end, false}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!chunk_units(parts[i])) continue;
        dispatch d;
        describe_units(j, index, parts[i], group_shape, bindings, &d);
        TRY(b->run(i ? side : q, &d));
    }
    TRY(b->flush(side));
    return b->follow(q, side);
}

static yoke_status issue(job *j, uint32_t index, queue *q, unsigned group_shape) {
    uint32_t count = j->launch->kernel->info.param_count;
    binding few[BINDINGS_ON_STACK], *bindings = count <= BINDINGS_ON_STACK ? few : NEW(binding, count);
    if (!bindings) return YOKE_ERROR_MEMORY;
    chunk own = share_of(&j->plan, index);
    yoke_status status;
    if (j->entry.overlapped & bit_of(index)) {
        status = run_overlapped(j, index, q, group_shape, bindings);
    } else {
        dispatch d;
        describe_units(j, index, own, group_shape, bindings, &d);
        const backend *b = j->context->devices[index].backend;
        status = j->launch->can_cut ? YOKE_OK : b->prepare(q, &d); /* built code has limits of its own */
        if (!status) status = b->run(q, &d);
    }
    if (bindings != few) mem_free(bindings);
    j->outcome.devices[index].items = items_in(&j->plan, own);
    j->outcome.devices[index].chunks = 1;
    return status;
}

/* A device that is alone and holds all between its writes takes that too, so that the map stays one run. */
static yoke_status claim_region(job *j, size_t r, uint32_t device) {
    const region *own = &j->launch->regions[r];
    byte_range hull = analysis_of(&j->plan)->hulls[r].written;
    unsigned holder = holder_of(j, device);
    holder_set some;
    span_list spans;
    if (hull.start >= hull.end) return YOKE_OK;
    if (j->plan.workers > 1 || !holds_hull(own, hull, holder, &some))
        spans_of_chunk(&j->plan, r, share_of(&j->plan, device), false, &spans);
    else if (some == bit_of(holder))
        return YOKE_OK;
    else
        one_span(&spans, hull.start, hull.end - hull.start);
    return store_change((store_part){own->store, base_in_store(own), spans.items, spans.count}, 0, bit_of(holder));
}

static yoke_status claim(job *j) {
    EACH_HOLDER(d, j->entry.on) {
        for (size_t r = 0; r < j->launch->region_count; r++) TRY(claim_region(j, r, d));
    }
    return YOKE_OK;
}

static void spoil(job *j, holder_set trusted) {
    span_list spans;
    for (size_t r = 0; r < j->launch->region_count; r++) {
        const region *own = &j->launch->regions[r];
        if (!j->plan.footprints->regions[r].writes.count) continue;
        spans_of_chunk(&j->plan, r, all_units(&j->plan), false, &spans);
        store_lose((store_part){own->store, base_in_store(own), spans.items, spans.count}, trusted);
    }
}

const stream_kind launch_kind = {is_ready, issue, claim, spoil, NULL};

static bool suits_stream(const job *j, uint32_t index) {
    const launch *l = j->launch;
    const kernel_build *built = &l->memory->builds[index];
    const device *d = &j->context->devices[index];
    if (!has_stream(j->context, index) || !built->is_ready || !built->module ||
        check_kernel_limits(l, d, &built->limits))
        return false;
    for (size_t r = 0; r < l->region_count; r++)
        if (works_in_place(d) ? !suits_host(&j->plan, r, d) : !suits_mirror(&j->plan, r, index, j->plan.workers == 1))
            return false;
    return true;
}

enqueue_result enqueue_launch(job *j, holder_set behind) {
    const plan *p = &j->plan;
    stream_entry *e = &j->entry;
    if (!p->seconds || p->seconds > LONGEST_CHUNK || p->study.is_due) return DECLINED;
    e->on = 0;
    for (uint32_t i = 0; i < j->launch->device_count; i++) {
        if (p->devices[i].role != ROLE_WORKS || !chunk_units(share_of(p, i))) continue;
        if (!suits_stream(j, i)) return DECLINED;
        e->on |= bit_of(i);
    }
    e->kind = &launch_kind;
    e->stores = j->launch->stores;
    e->store_count = j->launch->store_count;
    e->seconds = p->seconds;
    enqueue_result result = e->on ? enqueue_job(j, behind) : DECLINED;
    if (result == ENQUEUED) count_sleep(p, p->seconds);
    return result;
}
