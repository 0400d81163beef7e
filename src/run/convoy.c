/* Short launches on kept arrays whose shares have settled. One thread enqueues them all, with the halo copies between
 * them, and the devices keep the order among themselves. */
#include "base/os.h"
#include "run/flight.h"

/* A convoy cannot be stopped halfway or learn anything, so it is no longer than a chunk. */
#define LONGEST_CONVOY 0.05

typedef struct carrier {
    device *device;
    channel *channel;
    ordered_queue behind;
    int64_t reserved;
} carrier;

/* One device's part of one launch. */
typedef struct leg {
    flight flight;
    chunk chunk;
    carrier *carrier;
} leg;

typedef struct convoy {
    launch *const *launches;
    size_t launch_count;
    LIST(leg) legs; /* by launch, then by device */
    LIST(store *) stores;
    holder_set devices;
    carrier carriers[MOST_HOLDERS]; /* in the order that they joined */
    size_t carrier_count;
    leg *latest; /* to be enqueued */
} convoy;

static bool is_plain(const launch *l) {
    const yoke_launch *o = &l->options;
    return l->items && l->has_kept && !l->has_images && !l->has_range_callback && !o->progress && !o->chunk_done &&
           !o->chunks && !o->time_limit && !l->variant->unit->print_sites.count;
}

static carrier *carrier_for(convoy *v, const share *s) {
    carrier *m = v->carriers;
    while (m < v->carriers + v->carrier_count && m->device != s->device) m++;
    if (m < v->carriers + v->carrier_count) return m;
    if (v->carrier_count && !are_peers(v->carriers->device, s->device)) return NULL;
    v->devices |= bit_of(s->index);
    v->carrier_count++;
    m->device = s->device;
    return m;
}

static bool add_leg(convoy *v, share *s) {
    launch *l = s->launch;
    if (!l->plan->devices[s->index].is_warm || share_prepare(s)) return false;
    for (size_t r = 0; r < l->region_count; r++)
        if (s->placements[r].kind != PLACE_MIRROR) return false;
    chunk c = l->schedule.is_fixed ? l->schedule.devices[s->index].own : l->schedule.open;
    carrier *m = carrier_for(v, s);
    return m && (!chunk_units(c) || LIST_PUSH(v->legs, (leg){{.share = s}, c, m}));
}

static bool add_store(convoy *v, store *s) {
    for (size_t i = 0; i < v->stores.count; i++)
        if (v->stores.items[i] == s) return true;
    return LIST_PUSH(v->stores, s);
}

static bool add_launch(convoy *v, launch *l) {
    size_t before = v->legs.count;
    uint32_t devices = 0;
    if (!is_plain(l)) return false;
    l->is_in_convoy = true;
    l->working = 1; /* so that cancelling does not end it */
    choose_lineup(l);
    for (const share *s = l->shares; s < l->shares + l->device_count; s++) devices += s->state == SHARE_PREPARING;
    l->is_alone = devices == 1;
    if (l->schedule.is_shared && !l->is_alone) return false;
    for (share *s = l->shares; s < l->shares + l->device_count; s++)
        if (s->state == SHARE_PREPARING && !add_leg(v, s)) return false;
    for (const region *r = l->regions; r < l->regions + l->region_count; r++)
        if (!r->kept || !add_store(v, &r->kept->store)) return false;
    return v->legs.count > before;
}

/* Every array on every carrier, because any of them may be asked for a halo. */
static void pin_all(const convoy *v, int change) {
    for (size_t i = 0; i < v->stores.count; i++)
        for (holder_set left = v->devices; left; left &= left - 1)
            store_pin(v->stores.items[i], (unsigned)__builtin_ctzll(left), change);
}

static bool equip(const convoy *v, carrier *m) {
    int64_t bytes = 0;
    for (size_t i = 0; i < v->stores.count; i++) bytes += block_size(m->device, v->stores.items[i]->bytes);
    if (!device_try_reserve(m->device, bytes)) return false;
    m->reserved = bytes;
    if (channel_take(m->device, &m->channel)) return false;
    m->behind = (ordered_queue){m->channel->queue, v->devices};
    return true;
}

static yoke_status follow(const carrier *later, const carrier *earlier) {
    return later == earlier ? YOKE_OK : later->device->backend->follow(later->behind.queue, earlier->behind.queue);
}

static yoke_status meet_up(const convoy *v) {
    for (size_t i = 1; i < v->carrier_count; i++) TRY(follow(v->carriers, &v->carriers[i]));
    for (size_t i = 1; i < v->carrier_count; i++) TRY(follow(&v->carriers[i], v->carriers));
    return YOKE_OK;
}

/* All fetch before any runs. Among three, one may fetch what another has only just been sent, so they take turns. */
static yoke_status enqueue_launch(convoy *v, leg *first, const leg *end) {
    TRY(meet_up(v));
    for (leg *g = first; g < end; g++) {
        share *s = (v->latest = g)->flight.share;
        s->bytes_up = s->bytes_down = 0;
        if (g > first && v->carrier_count > 2) TRY(follow(g->carrier, g[-1].carrier));
        TRY(fetch_kept(s, g->chunk));
    }
    for (leg *g = first; g < end; g++) TRY(flight_take_off(&(v->latest = g)->flight, g->chunk));
    return YOKE_OK;
}

static bool is_stopping(const convoy *v) {
    for (size_t i = 0; i < v->launch_count; i++)
        if (v->launches[i]->is_stopping) return true;
    return false;
}

static yoke_status enqueue_all(convoy *v, uint64_t *repeats) {
    leg *all = v->legs.items, *end = all + v->legs.count;
    uint64_t wanted = *repeats;
    for (*repeats = 0; *repeats < wanted && !is_stopping(v); ++*repeats)
        for (leg *first = all, *next = all; first < end; first = next) {
            while (next < end && next->flight.share->launch == first->flight.share->launch) next++;
            TRY(enqueue_launch(v, first, next));
        }
    return YOKE_OK;
}

static yoke_status drive(convoy *v, uint64_t *repeats) {
    yoke_status status = enqueue_all(v, repeats);
    if (status) share_fail(v->latest->flight.share, true);
    for (leg *g = v->legs.items; g < v->legs.items + v->legs.count; g++)
        if (g->carrier->device->backend->finish(g->carrier->behind.queue) && !status) {
            status = fail(yoke_error_status(), "%s (or another step of its sequence did)", yoke_error());
            share_fail((v->latest = g)->flight.share, true);
        }
    if (status) *repeats = 0;
    return status ? failure_raise(&v->latest->flight.share->launch->failure) : YOKE_OK;
}

/* After a failure, nobody knows which of the copies arrived. */
static void distrust_carriers(const convoy *v, const launch *l) {
    span_list all;
    for (const region *r = l->regions; r < l->regions + l->region_count; r++) {
        one_span(&all, (int64_t)(r->touched.start - (uintptr_t)r->kept->store.host),
                 (int64_t)(r->touched.end - r->touched.start));
        if (v->carrier_count > 1) store_lose(&r->kept->store, ~v->devices, 0, &all);
    }
}

static void end_launches(const convoy *v, yoke_status status, double seconds_each) {
    for (const leg *g = v->legs.items; !status && g < v->legs.items + v->legs.count; g++) {
        share *s = g->flight.share;
        s->items = items_in(s->launch, g->chunk);
        s->chunks = 1;
        s->launch->schedule.devices[s->index].busy_seconds = seconds_each;
    }
    for (size_t i = 0; status && i < v->launch_count; i++) distrust_carriers(v, v->launches[i]);
    for (size_t i = 0; i < v->launch_count; i++) {
        launch *l = v->launches[i];
        lock(&l->monitor);
        if (status) launch_fail(l);
        l->submitted_at = l->started_at = os_now() - seconds_each;
        l->items_committed = l->is_stopping ? 0 : l->items;
        l->working = 0;
        launch_settle(l);
        unlock(&l->monitor);
    }
}

static yoke_status run_ordered(convoy *v, uint64_t *repeats) {
    double start = os_now();
    for (carrier *m = v->carriers; m < v->carriers + v->carrier_count; m++) m->device->launches++;
    v->latest = v->legs.items;
    yoke_status status = drive(v, repeats);
    for (carrier *m = v->carriers; m < v->carriers + v->carrier_count; m++) m->device->launches--;
    timeline_end(v->launches[0]->program->context->tracks, SLICE_LAUNCH, "steps of a sequence", 0, start);
    end_launches(v, status, (os_now() - start) / (double)(MAX(*repeats, 1) * v->launch_count));
    tell_of_losses(v->launches[0]->program->context, status);
    for (size_t i = 0; i < v->launch_count && !status; i++) status = yoke_event_wait(v->launches[i]);
    return status;
}

static bool open_legs(const convoy *v) {
    for (leg *g = v->legs.items; g < v->legs.items + v->legs.count; g++) {
        if (open_mirrors(g->flight.share)) return false;
        g->flight.share->convoy = &g->carrier->behind;
        g->flight.channel = g->carrier->channel;
    }
    return true;
}

static void disband(convoy *v) {
    for (leg *g = v->legs.items; g < v->legs.items + v->legs.count; g++) {
        g->flight.channel = NULL;
        flight_release(&g->flight);
    }
    for (carrier *m = v->carriers; m < v->carriers + v->carrier_count; m++) {
        channel_give(m->device, m->channel);
        device_unreserve(m->device, m->reserved);
    }
    mem_free(v->legs.items);
    mem_free(v->stores.items);
}

yoke_status convoy_run(launch *const *launches, size_t count, double seconds, uint64_t *repeats) {
    convoy v = {.launches = launches, .launch_count = count};
    uint64_t wanted = MIN(*repeats, (uint64_t)(LONGEST_CONVOY / MAX(seconds, 1e-6)));
    yoke_status status = YOKE_OK;
    bool suits = wanted > 0;
    *repeats = 0;
    for (size_t i = 0; i < count && suits; i++) suits = !check_kept(launches[i]) && add_launch(&v, launches[i]);
    for (size_t i = 0; i < v.carrier_count && suits; i++) suits = equip(&v, &v.carriers[i]);
    if (suits) {
        pin_all(&v, 1);
        if (open_legs(&v) && order_enter_together(launches, count)) {
            *repeats = wanted;
            status = run_ordered(&v, repeats);
        }
        pin_all(&v, -1);
    }
    disband(&v);
    return status;
}
