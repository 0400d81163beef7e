/* yoke bench */
#include <stdio.h>
#include <stdlib.h>

#include "json.h"

static const struct column {
    const char *title, *unit, *key;
    size_t offset;
    double scale;
} columns[] = {{"single", "GFLOPS", "single_gflops", offsetof(yoke_speeds, single_flops), 1e-9},
               {"double", "GFLOPS", "double_gflops", offsetof(yoke_speeds, double_flops), 1e-9},
               {"memory", "GB/s", "memory_gbps", offsetof(yoke_speeds, memory_bandwidth), 1e-9},
               {"up", "GB/s", "up_gbps", offsetof(yoke_speeds, up_bandwidth), 1e-9},
               {"down", "GB/s", "down_gbps", offsetof(yoke_speeds, down_bandwidth), 1e-9},
               {"launch", "us", "launch_us", offsetof(yoke_speeds, launch_seconds), 1e6},
               {"queued", "us", "queued_us", offsetof(yoke_speeds, queued_seconds), 1e6}};

static double figure_in(const yoke_speeds *s, const struct column *c) {
    return c->scale * *(const double *)((const char *)s + c->offset);
}

static void print_heading(void) {
    printf("%-9s", "");
    for (size_t i = 0; i < COUNT_OF(columns); i++) printf(" %7s", columns[i].title);
    printf("\n%-9s", "");
    for (size_t i = 0; i < COUNT_OF(columns); i++) printf(" %7s", columns[i].unit);
    printf("\n");
}

static void print_row(const yoke_device_info *d, const yoke_speeds *s) {
    printf("%-9s", d->id);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        double x = figure_in(s, &columns[i]);
        if (!x)
            printf(" %7s", "-");
        else
            printf(x < 99.95 ? " %#7.*g" : " %7.*f", x < 99.95 ? x < 0.01 ? 1 : 3 : 0, x);
    }
    printf("  %s\n", d->name);
    fflush(stdout);
}

static yoke_status add_entry(json_t *list, const yoke_device_info *d, const yoke_speeds *s, const char *error) {
    json_t *entry = json_pack("{ss so so so}", "id", d->id, "name", json_text(d->name), "driver", json_text(d->driver),
                              "error", json_text(error));
    int failed = !entry;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        double x = figure_in(s, &columns[i]);
        failed |= json_object_set_new(entry, columns[i].key, x ? json_real(x) : json_null());
    }
    return json_array_append_new(list, entry) || failed ? fail_memory() : YOKE_OK;
}

/* A device that fails does not keep the others' figures from the user. Without a list, this prints a table. */
static yoke_status measure_each(yoke_context *context, json_t *list, uint32_t *failed) {
    if (!list) print_heading();
    for (uint32_t i = 0; i < yoke_device_count(context); i++) {
        yoke_speeds speeds = {.size = sizeof speeds};
        const char *error = yoke_device_measure(context, i, &speeds) ? yoke_error() : NULL;
        if (error) fprintf(stderr, "yoke: %s\n", error);
        *failed += error != NULL;
        if (list)
            TRY(add_entry(list, yoke_device_at(context, i), &speeds, error));
        else
            print_row(yoke_device_at(context, i), &speeds);
    }
    return YOKE_OK;
}

static yoke_status print_json(yoke_context *context, uint32_t *failed) {
    json_t *all = json_pack("{s[]}", "devices");
    yoke_status status = all ? measure_each(context, json_object_get(all, "devices"), failed) : fail_memory();
    if (!status && (json_dumpf(all, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(6)) || puts("") < 0))
        status = fail(YOKE_ERROR_FILE, "cannot write to standard output");
    json_decref(all);
    return status;
}

yoke_status bench_devices(const command *c) {
    if (c->words.count)
        return fail(YOKE_ERROR_ARGUMENT, "'yoke bench' takes no '%s'. To pick devices, use --devices.",
                    c->words.items[0]);
    yoke_context *context = yoke_open(c->devices);
    if (!context) return yoke_error_status();
    uint32_t failed = 0, count = yoke_device_count(context);
    yoke_status status = c->wants_json ? print_json(context, &failed) : measure_each(context, NULL, &failed);
    yoke_close(context);
    return status || !failed ? status : fail(YOKE_ERROR_DEVICE, "%u of %u devices were not measured", failed, count);
}
