#include "sched/homes.h"

#include <math.h>

/* Guesses at waking a second device and trading halos with it, at a link's rate, and at the launches still to come. */
#define TEAM_SECONDS 50e-6
#define LINK_RATE 10e9
#define HORIZON 100

enum { TEAM_TRIALS = 3, STRIKES = 3, FREE_MOVES = 4, TRIAL_LAUNCHES = 8 };

static double seconds_with(const double *weights, const double *rates, size_t count, double items) {
    double longest = 0;
    size_t working = 0;
    for (size_t i = 0; i < count; i++) {
        if (!weights[i]) continue;
        longest = MAX(longest, rates[i] ? weights[i] * items / rates[i] : INFINITY);
        working++;
    }
    return longest + (working > 1 ? TEAM_SECONDS : 0);
}

static void best_weights(const double *rates, size_t count, double items, bool wants_all, double *out) {
    size_t fastest = 0;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += rates[i];
        if (rates[i] > rates[fastest]) fastest = i;
    }
    bool is_team = wants_all || 1.03 * (items / total + TEAM_SECONDS) < items / rates[fastest];
    for (size_t i = 0; i < count; i++) out[i] = is_team ? rates[i] / total : i == fastest;
}

/* The first shares come from launches that mostly fetched, so they move for little. Each move makes the next one
 * harder. */
bool homes_are_settled(const homes *h, const double *rates, size_t count, double items, double bytes, double *out) {
    best_weights(rates, count, items, false, out);
    if (h->trials < TEAM_TRIALS) return false;
    double now = h->is_set ? seconds_with(h->weights, rates, count, items) : INFINITY, moved = 0;
    double gain = now - seconds_with(out, rates, count, items);
    for (size_t i = 0; i < count; i++) moved += fabs(out[i] - h->weights[i]) * bytes;
    bool is_guess = h->moves <= FREE_MOVES && h->stays < TRIAL_LAUNCHES;
    bool pays = is_guess || gain * (double)MAX(h->stays, HORIZON) > moved / LINK_RATE;
    if (isinf(now) || (pays && gain > MIN(0.01 * (h->moves + 1), 0.08) * now)) return false;
    memcpy(out, h->weights, count * sizeof *out);
    return true;
}

void choose_homes(homes *h, const double *rates, size_t count, double items, double bytes, double *out) {
    if (h->trials < TEAM_TRIALS) { /* a device without a share would never correct a rate that is too low */
        best_weights(rates, count, items, true, out);
        *h = (homes){.trials = h->trials + 1,
                     .strikes = STRIKES - 1,
                     .is_set = true,
                     .weights = memcpy(h->weights, out, count * sizeof *out)};
        return;
    }
    h->strikes = homes_are_settled(h, rates, count, items, bytes, out) ? 0 : h->strikes + 1;
    if (h->strikes == STRIKES || !h->is_set || isinf(seconds_with(h->weights, rates, count, items))) {
        memcpy(h->weights, out, count * sizeof *out);
        *h = (homes){.trials = h->trials, .moves = h->moves + 1, .is_set = true, .weights = h->weights};
    }
    h->stays++;
    memcpy(out, h->weights, count * sizeof *out);
}
