/* Measuring a device, and ranking a context's devices. */
#include "measure/measure.h"

#include <math.h>

#include "base/sized.h"
#include "device/selector.h"

extern const char measuring_kernels[];

static yoke_status (*const measures[])(const bench *, yoke_speeds *) = {[YOKE_BY_SINGLE_FLOPS] = measure_singles,
                                                                        [YOKE_BY_DOUBLE_FLOPS] = measure_doubles,
                                                                        [YOKE_BY_MEMORY] = measure_memory,
                                                                        [YOKE_BY_LINK] = measure_link,
                                                                        [YOKE_BY_LATENCY] = measure_latency};

/* Half of what the caller's context has left. */
static uint64_t room_on(device *d) {
    lock(&d->monitor);
    int64_t left = device_capacity(d) - d->allocated;
    unlock(&d->monitor);
    return (uint64_t)MAX(left, 0) / 2;
}

static yoke_status measure_apart(device *d, uint32_t first, uint32_t last, yoke_speeds *out) {
    if (d->spec.is_remote) return fail(YOKE_ERROR_NO_DEVICE, "each rank measures its own devices");
    TRY(device_start(d)); /* so that the driver stays up for the caller */
    bench b = {yoke_open_devices((const yoke_device_info *[]){&d->spec.info}, 1), .room = room_on(d)};
    if (!b.context) return yoke_error_status();
    b.device = b.context->devices;
    b.program = yoke_compile(b.context, measuring_kernels, YOKE_COMPILE_OPTIONS(.name = "Yoke's measuring kernels"));
    yoke_status status = b.program ? device_start(b.device) : yoke_error_status();
    for (uint32_t figure = first; figure <= last && !status; figure++) status = measures[figure](&b, out);
    yoke_close(b.context);
    return status;
}

static yoke_status measure(device *d, uint32_t first, uint32_t last, yoke_speeds *out) {
    yoke_status status = measure_apart(d, first, last, out);
    return status ? fail(status, "cannot measure %s: %s", d->spec.info.name, yoke_error()) : YOKE_OK;
}

yoke_status yoke_device_measure(yoke_context *c, uint32_t index, yoke_speeds *out) {
    if (!yoke_device_at(c, index) || os_enter()) return yoke_error_status();
    TRY(check_struct_size(out, "yoke_speeds"));
    yoke_speeds all = {0};
    TRY(measure(&c->devices[index], YOKE_BY_SINGLE_FLOPS, YOKE_BY_LATENCY, &all));
    copy_result(out, &all, sizeof all);
    return YOKE_OK;
}

/* More is better. */
static double merit(const yoke_speeds *s, uint32_t figure) {
    switch (figure) {
    case YOKE_BY_SINGLE_FLOPS: return s->single_flops;
    case YOKE_BY_DOUBLE_FLOPS: return s->double_flops;
    case YOKE_BY_MEMORY: return s->memory_bandwidth;
    case YOKE_BY_LINK: return s->up_bandwidth ? 1 / (1 / s->up_bandwidth + 1 / s->down_bandwidth) : INFINITY;
    default: return 1 / s->launch_seconds;
    }
}

yoke_status yoke_device_rank(yoke_context *c, uint32_t figure, const yoke_device_info **ranked) {
    if (!c) return fail_null("context");
    TRY(os_enter());
    if (figure < YOKE_BY_SINGLE_FLOPS || figure > YOKE_BY_LATENCY)
        return fail(YOKE_ERROR_ARGUMENT, "%u is not a yoke_figure", figure);
    if (!ranked) return fail(YOKE_ERROR_ARGUMENT, "the list for the ranked devices is NULL");
    double merits[MOST_DEVICES];
    yoke_status status = YOKE_OK;
    for (uint32_t i = 0; i < c->device_count; i++) {
        yoke_speeds speeds = {0};
        status = measure(&c->devices[i], figure, figure, &speeds);
        if (status == YOKE_ERROR_MEMORY) return status; /* which says nothing about the device */
        double own = status ? -1 : merit(&speeds, figure);
        uint32_t at = i;
        for (; at && merits[at - 1] < own; at--) {
            merits[at] = merits[at - 1];
            ranked[at] = ranked[at - 1];
        }
        merits[at] = own;
        ranked[at] = &c->devices[i].spec.info;
    }
    return status && merits[0] < 0 ? status : YOKE_OK;
}
