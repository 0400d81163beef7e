/* Which devices a launch starts with, and what it learns for the next one. */
#include "run/launch.h"
#include "run/selector.h"

/* Threads that may wait for one device to start. Later launches go ahead without it. */
enum { MOST_WAITING = 4 };

variant *variant_among(const yoke_program *p, const bool *chosen, const bool *allowed) {
    variant *best = NULL, *any = NULL;
    for (uint32_t i = 0; i < p->context->device_count; i++) {
        variant *v = p->builds[i].variant;
        if (!chosen[i] || (allowed && !allowed[i])) continue;
        any = v;
        if (!v->failure.status && (!best || v->strength > best->strength)) best = v;
    }
    if (!any) fail(YOKE_ERROR_NO_DEVICE, "the launch asks only for devices that its pool or stage does not have");
    if (!best && any) failure_raise(&any->failure);
    return best;
}

yoke_status chosen_devices(const yoke_program *p, const yoke_launch *o, bool *chosen) {
    uint32_t count = p->context->device_count;
    memset(chosen, true, count);
    if (o->devices) TRY(select_within(o->devices, p->context, chosen));
    if (!o->shares && !o->share_count) return YOKE_OK;
    if (o->chunks) return fail(YOKE_ERROR_ARGUMENT, "a launch takes either shares or a number of chunks, not both");
    if (!o->shares || o->share_count != count)
        return fail(YOKE_ERROR_ARGUMENT, "the launch has %u shares, but the context has %u devices",
                    o->shares ? o->share_count : 0, count);
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        if (!(o->shares[i] >= 0 && o->shares[i] < 1e300))
            return fail(YOKE_ERROR_ARGUMENT, "share %u is %g; it must be zero or more", i, o->shares[i]);
        any |= chosen[i] &= o->shares[i] > 0;
    }
    return any ? YOKE_OK : fail(YOKE_ERROR_ARGUMENT, "no device has a share above zero");
}

static yoke_status check_device(const launch *l, const share *s) {
    const build *b = build_in_use(l->program, s->index);
    if (s->device->is_broken) return failure_raise(&s->device->broken);
    if (b->has_failed) return failure_raise(&b->failure);
    const device_spec *stand_in = s->device->spec.stand_in;
    if (l->has_images && !s->device->spec.has_images && !(stand_in && stand_in->has_images))
        return fail(YOKE_ERROR_NO_DEVICE, "it takes an image, which needs an OpenCL driver that has images");
    TRY(check_reach(l, s->device));
    return check_group(l, &s->device->spec);
}

static const char *why_not_remote(const launch *l) {
    if (l->footprints->why_whole || l->has_images || l->has_device_arrays)
        return "a launch that runs whole stays on the root";
    if (l->has_range_callback) return "a declared range is a function, which other ranks cannot call";
    return l->is_collective ? NULL : "only a collective launch reaches other ranks";
}

static void rule_out(launch *l, share *s) {
    const variant *v = l->program->builds[s->index].variant;
    if (!s->is_chosen)
        s->why_idle = "the launch did not ask for it";
    else if (s->device->spec.is_remote && why_not_remote(l))
        s->why_idle = why_not_remote(l);
    else if (v->failure.status)
        s->why_idle = failure_text(&v->failure);
    else if (v != l->variant)
        s->why_idle = "its macros make the source another program";
    else if (check_device(l, s))
        failure_keep(&s->failure);
    else
        return;
    s->state = SHARE_OUT;
}

static void fix_schedule(launch *l) {
    double weights[MOST_DEVICES];
    for (uint32_t i = 0; i < l->device_count; i++) {
        weights[i] = l->shares[i].state == SHARE_OUT ? 0 : l->options.shares ? l->shares[i].weight : 1;
        if (weights[i]) l->shares[i].state = SHARE_PREPARING;
    }
    if (l->options.chunks)
        schedule_deal(&l->schedule, l->options.chunks, weights);
    else
        schedule_fix_shares(&l->schedule, weights);
}

double preference(const launch *l, const share *s) {
    if (s->state == SHARE_OUT) return -1;
    if (l->plan->devices[s->index].refused) return 0;
    return s->weight ? s->weight : nominal_strength(s->device);
}

share *strongest_share(launch *l) {
    share *best = l->shares;
    for (share *s = l->shares; s < l->shares + l->device_count; s++)
        if (preference(l, s) > preference(l, best)) best = s;
    return best->state == SHARE_OUT ? NULL : best;
}

/* A launch for one device goes where it would end first, behind the launches that are there. An untried device counts
 * as equal to the chosen one. */
static size_t least_busy(const launch *l, const history *h, const bool *usable) {
    size_t best = l->lineup;
    double usual = h->lineups[best].typical, least = 1 + l->shares[best].device->launches;
    for (uint32_t i = 0; l->shares[l->lineup].device->launches && i < l->device_count; i++) {
        double slowness = usual && h->lineups[i].count ? h->lineups[i].typical / usual : 1;
        double turns = slowness * (1 + l->shares[i].device->launches);
        if (usable[i] && turns < least) best = i, least = turns;
    }
    return best;
}

/* Earlier rates are trusted only for the same scalars, or when a wrong guess costs little: a scalar may set the work.
 */
static void trust_rate(share *s, double rate, digest values) {
    const launch *l = s->launch;
    if (digest_equal(values, l->memory->latest_values) || (double)l->items < rate * 1e-3)
        s->appetite.rate = rate * (double)l->footprints->units / (double)l->items;
}

static void consult_history(launch *l, const bool *usable) {
    digest values = digest_add((digest){0}, l->values, l->value_bytes);
    lock(&l->memory->monitor);
    history *h = history_for(l->memory, l->items, l->device_count);
    if (h) l->lineup = history_choose(h, usable, l->lineup, (double)l->items);
    if (h && l->lineup < l->device_count) l->lineup = least_busy(l, h, usable);
    for (uint32_t i = 0; h && i < l->device_count; i++) trust_rate(&l->shares[i], h->lineups[i].rate, values);
    l->memory->latest_values = values;
    unlock(&l->memory->monitor);
}

static void recall_rate(launch *l, share *s) {
    digest values = digest_add((digest){0}, l->values, l->value_bytes);
    lock(&l->memory->monitor);
    const history *h = history_for(l->memory, l->items, l->device_count);
    double rate = !h ? 0 : l->has_kept ? h->lineups[s->index].kept_rate : h->lineups[s->index].rate;
    trust_rate(s, rate, values);
    l->memory->latest_values = values;
    unlock(&l->memory->monitor);
}

static void pick_by_history(launch *l, share *favourite) {
    bool usable[MOST_DEVICES + 1], splits = !l->footprints->why_whole && l->footprints->units > 1, any_ready = false;
    uint32_t able = 0;
    for (uint32_t i = 0; i < l->device_count; i++) {
        bool is_able = preference(l, &l->shares[i]) > 0, is_ready = build_in_use(l->program, i)->is_ready;
        usable[i] = is_able && (is_ready || !splits);
        any_ready |= is_able && is_ready;
        able += is_able;
    }
    usable[l->device_count] = splits && able > 1;
    l->lineup = favourite->index;
    consult_history(l, usable);
    l->schedule.is_shared = l->lineup == l->device_count;
    for (share *s = l->shares; s < l->shares + l->device_count; s++) {
        const build *b = build_in_use(l->program, s->index);
        if (l->schedule.is_shared ? preference(l, s) <= 0 : s->index != l->lineup) continue;
        l->is_cold |= s->was_cold = !b->is_ready;
        if (b->is_ready || !any_ready || !l->schedule.is_shared || l->program->builds[s->index].waiting < MOST_WAITING)
            s->state = SHARE_PREPARING;
    }
}

/* Parts vary in size, so no line-up can be compared with another. The rates are those of the parts before. */
static void pick_all(launch *l) {
    uint32_t count = 0;
    l->is_cold = true;
    for (share *s = l->shares; s < l->shares + l->device_count; s++) {
        if (s->state == SHARE_OUT) continue;
        s->state = SHARE_PREPARING;
        recall_rate(l, s);
        count++;
    }
    l->schedule.is_shared = count > 1;
}

void choose_lineup(launch *l) {
    for (uint32_t i = 0; i < l->device_count; i++) rule_out(l, &l->shares[i]);
    share *favourite = strongest_share(l);
    if (!favourite) return;
    if (l->first_choice) {
        l->lineup = (l->first_choice->state == SHARE_OUT ? favourite : l->first_choice)->index;
        l->shares[l->lineup].state = SHARE_PREPARING;
        l->is_cold = true; /* it shares the device with others */
        return recall_rate(l, &l->shares[l->lineup]);
    }
    if (l->narrowed) return pick_all(l);
    if (!l->options.chunks && !l->options.shares) return (l->has_kept ? pick_near_data : pick_by_history)(l, favourite);
    l->is_cold = true;
    if (l->footprints->why_whole)
        favourite->state = SHARE_PREPARING;
    else
        fix_schedule(l);
}

void learn_from(launch *l) {
    lock(&l->memory->monitor);
    history *h = history_for(l->memory, l->items, l->device_count);
    if (h && !l->is_cold) history_record(h, l->lineup, (double)l->items, l->seconds);
    bool computes = false, stages = false;
    for (share *s = l->shares; h && s < l->shares + l->device_count; s++) {
        double busy = l->schedule.devices[s->index].busy_seconds;
        if (!s->items || s->failure.status) continue;
        double *rate = l->has_kept ? &h->lineups[s->index].kept_rate : &h->lineups[s->index].rate;
        busy = MAX(busy - 1e-9 * (double)s->fetching_nanoseconds, busy / 100);
        double latest = (double)s->items / busy;
        /* Shares of kept arrays should follow the devices, not the noise; but a first launch runs cold. */
        *rate = l->has_kept && latest < 1.25 * *rate && latest > 0.8 * *rate ? (*rate + latest) / 2 : latest;
        computes |= s->device->driver->works_in_place;
        stages |= !s->device->driver->works_in_place && s->staging_seconds > l->seconds / 10;
        l->plan->devices[s->index].stagers = s->peak_workers;
    }
    if (h) h->fights_for_host |= computes && stages;
    unlock(&l->memory->monitor);
}
