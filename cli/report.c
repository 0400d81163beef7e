/* The report of a launch: for people on standard error, and as JSON. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "command.h"

void summarise(const yoke_report *r) {
    uint64_t items = 0;
    for (uint32_t i = 0; i < r->device_count; i++) items += r->devices[i]->items;
    if (r->warning) fprintf(stderr, "warning: %s\n", r->warning);
    fprintf(stderr, "%" PRIu64 " items in %.3f ms\n", items, r->seconds * 1e3);
    for (uint32_t i = 0; i < r->device_count && items; i++) {
        const yoke_device_report *d = r->devices[i];
        fprintf(stderr, "  %5.1f%%  %s", 100.0 * (double)d->items / (double)items, d->name);
        if (d->items)
            fprintf(stderr, ": %" PRIu64 " chunk%s, %.1f MB up, %.1f MB down", d->chunks, d->chunks == 1 ? "" : "s",
                    (double)d->bytes_up / 1e6, (double)d->bytes_down / 1e6);
        fprintf(stderr, d->why_idle ? " (%s)\n" : "\n", d->why_idle);
    }
    if (r->why_whole) fprintf(stderr, "Ran whole: %s\n", r->why_whole);
}

/* A file's name need not be UTF-8, but JSON must be. */
static json_t *text(const char *bytes) {
    json_t *value = bytes ? json_string(bytes) : json_null();
    char *plain = value ? NULL : mem_format("%s", bytes);
    for (char *c = plain; c && *c; c++)
        if (*c & 0x80) *c = '?';
    if (plain) value = json_string(plain);
    mem_free(plain);
    return value;
}

yoke_status write_report(const yoke_report *r, const char *path) {
    json_t *devices = json_array(), *params = json_array();
    int failed = 0;
    for (uint32_t i = 0; i < r->device_count; i++) {
        const yoke_device_report *d = r->devices[i];
        failed |= json_array_append_new(
            devices, json_pack("{so sI sI sI sI sI sf sb so}", "name", text(d->name), "items", (json_int_t)d->items,
                               "chunks", (json_int_t)d->chunks, "bytes_up", (json_int_t)d->bytes_up, "bytes_down",
                               (json_int_t)d->bytes_down, "peak_bytes", (json_int_t)d->peak_bytes, "busy_seconds",
                               d->busy_seconds, "lost", (int)d->lost, "why_idle", text(d->why_idle)));
    }
    for (uint32_t i = 0; i < r->param_count; i++)
        failed |= json_array_append_new(
            params, json_pack("{so ss}", "name", text(r->params[i]->name), "class", r->params[i]->class_name));
    json_t *all =
        json_pack("{sf so so si so so}", "seconds", r->seconds, "why_whole", text(r->why_whole), "warning",
                  text(r->warning), "split_dimension", (int)r->split_dimension, "devices", devices, "params", params);
    char *written = all && !failed ? json_dumps(all, JSON_INDENT(1) | JSON_REAL_PRECISION(9)) : NULL;
    yoke_status status = written ? file_replace(path, written, strlen(written), "\n", 1) : fail_memory();
    free(written);
    json_decref(all);
    return status;
}
