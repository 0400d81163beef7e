/* Sizing a piece of work to a device whose speed is not known yet. */
#include "measure/measure.h"

#include <stdlib.h>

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

static int by_value(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

yoke_status trial_rate(const trial *t, double *rate) {
    uint64_t size;
    double times[1001];
    size_t count = 0;
    TRY(trial_grow(t, LONG_TRY_SECONDS, &size));
    for (double start = os_now(); count < 3 || (count < COUNT_OF(times) && os_now() - start < TRYING_SECONDS); count++)
        TRY(t->run(t, size, &times[count]));
    qsort(times, count, sizeof *times, by_value);
    *rate = (double)size / times[count / 2];
    return YOKE_OK;
}
