/* The line-up of a launch on kept arrays. Trying line-ups in turn would move whole arrays, so after a first launch on
 * all devices, each keeps its share. */
#include "run/launch.h"
#include "run/selector.h"

/* Launches that are open to all devices, for the sake of one that has no rate yet. */
enum { KEPT_TRIALS = 3 };

static kept *leading_array(const launch *l, double *bytes) {
    const region *best = NULL;
    for (const region *r = l->regions; r < l->regions + l->region_count; r++) {
        if (!r->kept) continue;
        *bytes += (double)(r->touched.end - r->touched.start);
        if (!best || r->written.end - r->written.start > best->written.end - best->written.start) best = r;
    }
    return best ? best->kept : NULL;
}

/* False while there are devices whose rates are still worth finding out. */
static bool recall_rates(launch *l, double *rates) {
    bool is_known = true, any = false;
    lock(&l->memory->monitor);
    history *h = history_for(l->memory, l->items, l->device_count);
    for (uint32_t i = 0; i < l->device_count; i++) {
        bool is_able = preference(l, &l->shares[i]) > 0;
        rates[i] = h && is_able ? h->lineups[i].kept_rate : 0;
        is_known &= rates[i] || !is_able;
        any |= rates[i] > 0;
    }
    is_known = h && any && (is_known || h->kept_trials >= KEPT_TRIALS);
    if (h && !is_known && !l->is_in_convoy) h->kept_trials++;
    unlock(&l->memory->monitor);
    return is_known && launch_splits(l);
}

/* The others follow the leader, so that arrays which swap roles agree. */
static void share_homes(const launch *l, const kept *leader, homes chosen, const double *weights) {
    for (const region *r = l->regions; r < l->regions + l->region_count; r++) {
        if (!r->kept || r->kept == leader) continue;
        lock(&r->kept->store.monitor);
        chosen.weights = memcpy(r->kept->homes.weights, weights, l->device_count * sizeof *weights);
        r->kept->homes = chosen;
        unlock(&r->kept->store.monitor);
    }
}

void pick_near_data(launch *l, share *favourite) {
    double rates[MOST_DEVICES], weights[MOST_DEVICES], bytes = 0;
    kept *leader = leading_array(l, &bytes);
    bool is_known = recall_rates(l, rates);
    l->is_cold = true;
    lock(&leader->store.monitor);
    homes *own = &leader->homes;
    if (is_known && l->is_in_convoy) /* it brings no new timings, so it moves nothing */
        is_known = homes_are_settled(own, rates, l->device_count, (double)l->items, bytes, weights);
    else if (is_known)
        choose_homes(own, rates, l->device_count, (double)l->items, bytes, weights);
    for (share *s = l->shares; !launch_splits(l) && s < l->shares + l->device_count; s++)
        if (preference(l, s) > 0 && own->weights[s->index] > own->weights[favourite->index]) favourite = s;
    homes chosen = *own;
    unlock(&leader->store.monitor);
    if (is_known) share_homes(l, leader, chosen, weights);
    if (is_known) schedule_fix_shares(&l->schedule, weights);
    l->schedule.is_shared = launch_splits(l) && !is_known;
    for (share *s = l->shares; s < l->shares + l->device_count; s++) {
        if (is_known) s->appetite.rate = rates[s->index] * (double)l->footprints->units / (double)l->items;
        if (s == favourite && !is_known) s->state = SHARE_PREPARING;
        if (is_known ? weights[s->index] > 0 : launch_splits(l) && preference(l, s) > 0)
            s->state = SHARE_PREPARING;
        else if (s->state == SHARE_IDLE)
            s->why_idle = "moving the kept arrays to it would not pay";
    }
}
