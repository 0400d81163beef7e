/* Which devices a launch starts with. */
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

yoke_status check_device(const share *s) {
    const launch *l = s->launch;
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
    else if (check_device(s))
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
    if (s->is_dozing) return -0.5; /* the last resort */
    return s->weight ? s->weight : nominal_strength(s->device);
}

share *strongest_share(launch *l) {
    share *best = NULL;
    double most = -1;
    for (share *s = l->shares; s < l->shares + l->device_count; s++) {
        double own = preference(l, s);
        if (own > most) best = s, most = own;
    }
    return best;
}

static void pick_by_history(launch *l, const share *favourite) {
    bool usable[MOST_DEVICES + 1], splits = launch_splits(l), any_ready = false;
    uint32_t able = 0;
    if (let_doze(l)) favourite = strongest_share(l);
    for (uint32_t i = 0; i < l->device_count; i++) {
        bool is_able = preference(l, &l->shares[i]) > 0, is_ready = build_in_use(l->program, i)->is_ready;
        usable[i] = is_able && (is_ready || !splits);
        any_ready |= is_able && is_ready;
        able += is_able;
    }
    usable[l->device_count] = splits && able > 1;
    l->lineup = favourite->index;
    choose_by_history(l, usable);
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
    if (!l->options.chunks && !l->options.shares)
        return l->has_kept ? pick_near_data(l, favourite) : pick_by_history(l, favourite);
    l->is_cold = true;
    if (l->footprints->why_whole)
        favourite->state = SHARE_PREPARING;
    else
        fix_schedule(l);
}
