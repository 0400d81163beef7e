/* What `yoke exec --summary` prints as the program exits. */
#include <stdio.h>
#include <unistd.h>

#include "platform/platform.h"

typedef struct row {
    struct row *next;
    char *name, *why_whole, *why_alone, *warning;
    bool is_kernel;
    uint64_t count, whole, alone, up, down;
    double seconds;
    uint64_t items[]; /* for each device */
} row;

static row *rows;
static pid_t process; /* that wants one; a fork does not */

static void print_row(const row *r, int width, const yoke_context *c) {
    double items = 0;
    (void)fprintf(stderr, r->is_kernel ? "%s%*s" : "(%s)%*s", r->name, width - (int)strlen(r->name) - 2 * !r->is_kernel,
                  "");
    (void)fprintf(stderr, " %9" PRIu64 " %11.3f %10.1f %10.1f", r->count, r->seconds * 1e3, (double)r->up / 1e6,
                  (double)r->down / 1e6);
    for (uint32_t i = 0; i < yoke_device_count(c); i++) items += (double)r->items[i];
    for (uint32_t i = 0; i < yoke_device_count(c) && items; i++)
        (void)fprintf(stderr, " %8.1f%%", 100 * (double)r->items[i] / items);
    (void)fputc('\n', stderr);
}

static void print_summary(void) {
    if (process != getpid()) return;
    const yoke_context *c = open_machine()->context;
    int width = (int)strlen("kernel");
    (void)fflush(stdout);
    if (!lock_all_at_exit()) return;
    for (const row *r = rows; r; r = r->next) width = MAX(width, (int)strlen(r->name) + 2);
    (void)fprintf(stderr, "\n%-*s %9s %11s %10s %10s", width, "kernel", "launches", "ms", "MB up", "MB down");
    for (uint32_t i = 0; i < yoke_device_count(c); i++) (void)fprintf(stderr, " %9s", yoke_device_at(c, i)->id);
    (void)fputc('\n', stderr);
    for (int kernels = 1; kernels >= 0; kernels--)
        for (const row *r = rows; r; r = r->next)
            if (r->is_kernel == kernels) print_row(r, width, c);
    for (const row *r = rows; r; r = r->next) {
        if (r->why_whole)
            (void)fprintf(stderr, "%s ran whole in %" PRIu64 " of %" PRIu64 " launches: %s\n", r->name, r->whole,
                          r->count, r->why_whole);
        if (r->why_alone)
            (void)fprintf(stderr, "%s stayed on one device in %" PRIu64 " of %" PRIu64 " launches: %s\n", r->name,
                          r->alone, r->count, r->why_alone);
        if (r->warning) (void)fprintf(stderr, "warning: %s\n", r->warning);
    }
    unlock_all();
}

static void start_once(void) {
    const char *wanted = getenv("YOKE_SUMMARY");
    if (wanted && *wanted && !atexit(print_summary)) process = getpid();
}

bool start_summary(void) {
    static os_once once;
    run_once(&once, start_once);
    return process;
}

static row *row_for(const char *name, bool is_kernel, uint32_t devices) {
    row **link = &rows;
    while (*link && ((*link)->is_kernel != is_kernel || !same_text((*link)->name, name))) link = &(*link)->next;
    if (*link) return *link;
    row *r = calloc(1, sizeof *r + devices * sizeof *r->items);
    if (!r || !(r->name = strdup(name))) return free(r), NULL;
    r->is_kernel = is_kernel;
    return *link = r;
}

static void note_if_alone(row *r, const yoke_report *report) {
    const yoke_device_report *idle = NULL;
    uint32_t working = 0;
    for (uint32_t i = report->device_count; i--;) {
        working += report->devices[i]->items > 0;
        if (report->devices[i]->why_idle) idle = report->devices[i];
    }
    if (working != 1 || !idle || report->why_whole) return;
    r->alone++;
    if (!r->why_alone && asprintf(&r->why_alone, "%s: %s", idle->id, idle->why_idle) < 0) r->why_alone = NULL;
}

void add_to_summary(const char *what, bool is_kernel) {
    const yoke_report *report = process ? yoke_last_report() : NULL;
    if (!report) return;
    lock_all();
    row *r = row_for(what, is_kernel, report->device_count);
    if (!r) return unlock_all();
    for (uint32_t i = 0; i < report->device_count; i++) {
        r->items[i] += report->devices[i]->items;
        r->up += report->devices[i]->bytes_up;
        r->down += report->devices[i]->bytes_down;
    }
    note_if_alone(r, report);
    r->count++;
    r->seconds += report->seconds;
    r->whole += report->why_whole != NULL;
    if (report->why_whole && !r->why_whole) r->why_whole = strdup(report->why_whole);
    if (report->warning && !r->warning) r->warning = strdup(report->warning);
    unlock_all();
}
