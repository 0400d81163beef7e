/* Sizing a piece of work to a device whose speed is not known yet. */
#include "measure/measure.h"

yoke_status trial_grow(const trial *t, double wanted, uint64_t *size) {
    uint64_t most = t->most - t->most % t->step;
    for (*size = t->step;;) {
        double seconds, again;
        TRY(t->run(t, *size, &seconds));
        if (*size == most) return YOKE_OK;
        if (seconds >= wanted) { /* or it was compiling, or the thread lost its core */
            TRY(t->run(t, *size, &again));
            if ((seconds = MIN(seconds, again)) >= wanted) return YOKE_OK;
        }
        double factor = MIN(1.25 * wanted / MAX(seconds, 1e-9), 8);
        *size = MIN(round_up((uint64_t)(factor * (double)*size), t->step), most);
    }
}

yoke_status trial_rate(const trial *t, double *rate) {
    uint64_t size;
    TRY(trial_grow(t, LONG_TRY_SECONDS, &size));
    *rate = 0;
    double start = os_now(), seconds;
    for (int tries = 0; tries < 2 || os_now() - start < TRYING_SECONDS; tries++) {
        TRY(t->run(t, size, &seconds));
        *rate = MAX(*rate, (double)size / seconds);
    }
    return YOKE_OK;
}
