/* The report of a launch: for people on standard error, and as JSON. */
#include <stdio.h>
#include <stdlib.h>

#include "json.h"

static void print_bytes(uint64_t bytes, const char *direction) {
    double amount = (double)bytes;
    const char *prefix = "kMGT";
    if (bytes < 1000) return (void)fprintf(stderr, ", %" PRIu64 " B %s", bytes, direction);
    while ((amount /= 1000) >= 999.95 && prefix[1]) prefix++;
    fprintf(stderr, ", %.1f %cB %s", amount, *prefix, direction);
}

void summarise(const yoke_report *r) {
    uint64_t items = 0;
    for (uint32_t i = 0; i < r->device_count; i++) items += r->devices[i]->items;
    if (r->warning) fprintf(stderr, "warning: %s\n", r->warning);
    fprintf(stderr, "%" PRIu64 " items in %.3f ms\n", items, r->seconds * 1e3);
    for (uint32_t i = 0; i < r->device_count && items; i++) {
        const yoke_device_report *d = r->devices[i];
        fprintf(stderr, "  %5.1f%%  %s", 100.0 * (double)d->items / (double)items, d->name);
        if (d->items) fprintf(stderr, ": %" PRIu64 " chunk%s", d->chunks, d->chunks == 1 ? "" : "s");
        if (d->bytes_up || d->bytes_down) {
            print_bytes(d->bytes_up, "up");
            print_bytes(d->bytes_down, "down");
        }
        fprintf(stderr, d->why_idle ? " (%s)\n" : "\n", d->why_idle);
    }
    for (uint32_t i = 0; i < r->device_count; i++)
        if (r->devices[i]->why_stand_in)
            fprintf(stderr, "OpenCL stood in as %s: %s\n", r->devices[i]->id, r->devices[i]->why_stand_in);
    if (r->why_whole) fprintf(stderr, "Ran whole: %s\n", r->why_whole);
}

static int add_devices(json_t *list, const yoke_device_report *const *devices, uint32_t count) {
    int failed = 0;
    for (uint32_t i = 0; i < count; i++) {
        const yoke_device_report *d = devices[i];
        failed |= json_array_append_new(
            list, json_pack("{so sI sI sI sI sI sf sb so ss so si}", "name", json_text(d->name), "items",
                            (json_int_t)d->items, "chunks", (json_int_t)d->chunks, "bytes_up", (json_int_t)d->bytes_up,
                            "bytes_down", (json_int_t)d->bytes_down, "peak_bytes", (json_int_t)d->peak_bytes,
                            "busy_seconds", d->busy_seconds, "lost", (int)d->lost, "why_idle", json_text(d->why_idle),
                            "id", d->id, "why_stand_in", json_text(d->why_stand_in), "rank", (int)d->rank));
    }
    return failed;
}

yoke_status write_report(const yoke_report *r, const char *path) {
    json_t *devices = json_array(), *ranks = json_array(), *params = json_array();
    int failed = add_devices(devices, r->devices, r->device_count) | add_devices(ranks, r->ranks, r->rank_count);
    for (uint32_t i = 0; i < r->param_count; i++)
        failed |= json_array_append_new(
            params, json_pack("{so ss}", "name", json_text(r->params[i]->name), "class", r->params[i]->class_name));
    json_t *all = json_pack("{sf sf so so si so so so}", "seconds", r->seconds, "analysis_seconds", r->analysis_seconds,
                            "why_whole", json_text(r->why_whole), "warning", json_text(r->warning), "split_dimension",
                            (int)r->split_dimension, "devices", devices, "ranks", ranks, "params", params);
    char *written = all && !failed ? json_dumps(all, JSON_INDENT(1) | JSON_REAL_PRECISION(9)) : NULL;
    yoke_status status = written ? file_replace(path, written, strlen(written), "\n", 1) : fail_memory();
    free(written);
    json_decref(all);
    return status;
}
