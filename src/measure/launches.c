/* The figures that come from the kernels in kernels.cl. */
#include "measure/measure.h"

enum { FLOPS_EACH = 2 * 128 * 16, READS_EACH = 16, STORED_EACH = 16 * sizeof(float) };

typedef struct work {
    const bench *bench;
    const char *kernel;
    const yoke_arg *args;
    uint32_t arg_count;
} work;

static uint64_t group_of(const bench *b) { return MIN(b->device->spec.info.group_items, 256); }

static yoke_status run_items(const trial *t, uint64_t items, double *seconds) {
    const work *w = t->work;
    TRY(yoke_run(w->bench->program, YOKE_LAUNCH(.kernel = w->kernel, .global = {items}, .local = {t->step},
                                                .args = w->args, .arg_count = w->arg_count, .chunks = 1)));
    if (!yoke_last_report()) return fail_memory();
    *seconds = yoke_last_report()->seconds;
    return YOKE_OK;
}

static yoke_status measure_arithmetic(const bench *b, const char *kernel, double *flops) {
    yoke_array *y = yoke_array_create(b->context, 1, YOKE_F32, sizeof(float));
    if (!y) return yoke_error_status();
    work w = {b, kernel, YOKE_ARGS(yoke_kept(y), 0.999, 0.25)};
    yoke_status status = trial_rate(&(trial){run_items, &w, group_of(b), 1 << 30}, flops);
    if (!status) *flops *= FLOPS_EACH;
    yoke_array_release(y);
    return status;
}

yoke_status measure_singles(const bench *b, yoke_speeds *out) {
    return measure_arithmetic(b, "singles", &out->single_flops);
}

yoke_status measure_doubles(const bench *b, yoke_speeds *out) {
    return b->device->spec.info.fp64 ? measure_arithmetic(b, "doubles", &out->double_flops) : YOKE_OK;
}

/* Devices differ in the width that they read best. Memory that was never written may be one page of zeros. */
static yoke_status read_widths(const bench *b, yoke_array *x, yoke_array *y, double *bandwidth) {
    static const struct {
        const char *kernel;
        uint64_t lanes;
    } widths[] = {{"read1", 1}, {"read4", 4}, {"read16", 16}};
    uint64_t stored = READS_EACH * group_of(b);
    work store = {b, "store", YOKE_ARGS(yoke_kept(x))};
    trial storing = {run_items, &store, group_of(b), yoke_array_count(y)};
    TRY(run_items(&storing, stored, &(double){0}));
    uint64_t grown;
    TRY(trial_grow(&storing, 10 * LONG_TRY_SECONDS, &grown));
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        work w = {b, widths[i].kernel, YOKE_ARGS(yoke_kept(x), yoke_kept(y))};
        double items_a_second;
        TRY(trial_rate(&(trial){run_items, &w, group_of(b), MAX(stored, grown) / widths[i].lanes}, &items_a_second));
        *bandwidth = MAX(*bandwidth, items_a_second * (double)(READS_EACH * widths[i].lanes * sizeof(float)));
    }
    return YOKE_OK;
}

/* Well beyond a processor's caches; and a card is so fast that it needs more to outweigh the launch. */
yoke_status measure_memory(const bench *b, yoke_speeds *out) {
    const device_spec *spec = &b->device->spec;
    uint64_t wanted = spec->info.shares_host_memory || spec->real ? 512 * MIB : 2048 * MIB,
             least = group_of(b) * READS_EACH * STORED_EACH,
             bytes = MIN(MIN(wanted, b->room), spec->info.largest_buffer / 2);
    if (bytes < least)
        return fail(YOKE_ERROR_MEMORY, "that needs %" PRIu64 " bytes of its memory to be free", 2 * least);
    bytes -= bytes % least;
    yoke_array *x = yoke_array_create(b->context, bytes / sizeof(float), YOKE_F32, sizeof(float)),
               *y = x ? yoke_array_create(b->context, bytes / STORED_EACH, YOKE_F32, sizeof(float)) : NULL;
    yoke_status status = y ? read_widths(b, x, y, &out->memory_bandwidth) : yoke_error_status();
    yoke_array_release(x);
    yoke_array_release(y);
    return status;
}

static yoke_status run_empty(const trial *t, uint64_t items, double *seconds) {
    const bench *b = t->work;
    double start = os_now();
    TRY(yoke_run(b->program, YOKE_LAUNCH(.kernel = "nothing", .global = {items})));
    *seconds = os_now() - start;
    return YOKE_OK;
}

yoke_status measure_latency(const bench *b, yoke_speeds *out) {
    double a_second;
    TRY(trial_rate(&(trial){run_empty, b, 1, 1}, &a_second));
    out->launch_seconds = 1 / a_second;
    const backend *own = b->device->backend;
    return own->time_queueing ? own->time_queueing(b->device->driver, TRYING_SECONDS, &out->queued_seconds) : YOKE_OK;
}
