#include "progress.h"

#include <stdio.h>

#include "base/thread.h"

#define QUIET_SECONDS 0.5 /* a short run shows nothing */
#define FRAME_SECONDS 0.1

enum { WIDEST = 160, WIDEST_BAR = 40, NARROWEST_BAR = 10, AROUND_BAR = sizeof "[] 100%" - 1 };

typedef struct line {
    char text[4096];
    size_t bytes;
    int columns;
} line;

static monitor guard;    /* of the terminal */
static atomic_int shown; /* columns */
static bool has_stopped, has_colour, shares_screen, is_mid_line;
static uint64_t repeats;
static launch_progress earlier; /* the repeats that have ended */
static double due;

/* Without the last column, where some terminals wrap. */
static int usable_columns(void) {
    int columns = terminal_columns();
    return MIN(columns, WIDEST) - 1;
}

/* Only spaces and returns, which every terminal knows. A Ctrl-C has been echoed at the start of the line. */
void progress_wipe(void) {
    char blank[WIDEST + 2];
    int columns = atomic_exchange(&shown, 0);
    if (!columns) return;
    columns = MIN(columns, usable_columns());
    memset(blank, ' ', sizeof blank);
    blank[0] = blank[columns + 1] = '\r';
    terminal_write(blank, (size_t)columns + 2);
}

void progress_stop(void) {
    lock(&guard);
    has_stopped = true;
    progress_wipe();
    unlock(&guard);
}

static void add_unseen(line *l, const char *text) {
    size_t length = MIN(strlen(text), sizeof l->text - l->bytes);
    memcpy(l->text + l->bytes, text, length);
    l->bytes += length;
}

static void add(line *l, const char *text, int times) {
    for (int i = 0; i < times; i++) add_unseen(l, text);
    l->columns += (int)strlen(text) * MAX(times, 0);
}

/* Each device has a sign of its own, so that colour is not needed. */
static void add_signs(line *l, uint32_t device, int count) {
    static const char *const signs[] = {"#", "=", "+", "*", "o", "x", "~"}, *const colours[] = {"\033[32m", "\033[36m",
                                                                                                "\033[33m", "\033[35m",
                                                                                                "\033[34m", "\033[31m"};
    if (has_colour && count) add_unseen(l, colours[device % COUNT_OF(colours)]);
    add(l, signs[device % COUNT_OF(signs)], count);
    if (has_colour && count) add_unseen(l, "\033[0m");
}

static void add_bar(line *l, const launch_progress *p, double fraction, int cells) {
    uint64_t sum = 0;
    int filled = 0;
    add(l, "[", 1);
    for (uint32_t i = 0; i < p->count; i++) {
        sum += p->devices[i].items;
        int end = (int)(cells * fraction * (double)sum / (double)MAX(p->items, 1) + 0.5);
        add_signs(l, i, end - filled);
        filled = end;
    }
    add(l, ".", cells - filled);
    add(l, "] ", 1);
}

/* As many devices as fit. */
static line legend_of(const launch_progress *p, int room) {
    line l = {.bytes = 0};
    for (uint32_t i = 0; i < p->count; i++) {
        char text[64];
        if (!p->devices[i].items) continue;
        int length = snprintf(text, sizeof text, " %.32s %3.0f%%", p->devices[i].id,
                              100.0 * (double)p->devices[i].items / (double)p->items);
        if (l.columns + 3 + length > room) break;
        add(&l, "  ", 1);
        add_signs(&l, i, 1);
        add(&l, text, 1);
    }
    return l;
}

/* The cursor rests at the start of the line. */
static void draw(const launch_progress *p, double fraction) {
    char percent[8];
    int width = usable_columns();
    line l = {.bytes = 0}, legend = legend_of(p, width - AROUND_BAR - NARROWEST_BAR);
    int cells = MIN(width - AROUND_BAR - legend.columns, WIDEST_BAR);
    snprintf(percent, sizeof percent, "%3d%%", (int)(100 * fraction));
    if (cells > 0) add_bar(&l, p, fraction, cells);
    if (width >= 4) add(&l, percent, 1);
    add_unseen(&l, legend.text);
    l.columns += legend.columns;
    add(&l, " ", MIN(shown, width) - l.columns);
    add_unseen(&l, "\r");
    shown = l.columns;
    terminal_write(l.text, l.bytes);
}

static void on_progress(void *user, uint64_t done, uint64_t items) {
    (void)user;
    double now = os_now();
    bool is_due = now >= due && !is_mid_line;
    if (!is_due && done < items) return;
    launch_progress p;
    read_progress(&p);
    p.items += earlier.items;
    for (uint32_t i = 0; i < p.count; i++) p.devices[i].items += earlier.devices[i].items;
    if (done == items) earlier = p;
    if (!is_due) return;
    due = now + FRAME_SECONDS;
    if (!is_in_foreground()) return;
    lock(&guard);
    if (!has_stopped) draw(&p, MIN((double)p.items / (double)items / (double)repeats, 1));
    unlock(&guard);
}

/* Standard output may block for good, so this does not hold the guard, which Ctrl-C needs, while it writes. */
static void on_print(void *user, const char *text, uint64_t length) {
    (void)user;
    if (shares_screen && length) {
        lock(&guard);
        progress_wipe();
        unlock(&guard);
        is_mid_line = text[length - 1] != '\n';
    }
    os_print(text, length);
}

void progress_attach(yoke_launch *launch, uint64_t times) {
    terminal found = find_terminal();
    if (!found.is_there) return;
    has_colour = found.has_colour && !os_variable("NO_COLOR");
    shares_screen = found.shows_output;
    repeats = times;
    due = os_now() + QUIET_SECONDS;
    launch->progress = on_progress;
    launch->print = on_print;
}
