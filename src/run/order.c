/* The launches in flight. One that touches what an earlier one writes, or writes what it reads, waits for it. Kept
 * arrays count by the address of their host copy, so all kinds of memory are ranges of one address space. */
#include "run/launch.h"

/* Starting one more waits. This bounds their memory, and the comparisons that each costs. */
enum { MOST_IN_FLIGHT = 256 };

static monitor flying;
static launch *in_flight; /* latest first */
static unsigned count;

/* A failure reaches later launches until its caller has heard of it, so that timing does not decide which it reaches.
 */
static launch *unheard;

static bool meet(address_range a, address_range b) { return a.start < b.end && b.start < a.end; }

static address_range within(const region *r, byte_range part) {
    int64_t start = MAX(part.start, 0), end = MIN(part.end, r->size);
    return start < end ? (address_range){(uintptr_t)(r->host + start), (uintptr_t)(r->host + end)}
                       : (address_range){0, 0};
}

static void note_touches(launch *l) {
    for (size_t r = 0; l->footprints && r < l->region_count; r++) {
        region_footprint writes = l->footprints->regions[r];
        l->regions[r].touched = within(&l->regions[r], writes.reach);
        writes.reads.count = 0;
        bool commits_gaps = writes.class == CLASS_MERGED || writes.class == CLASS_REDUCED;
        l->regions[r].written =
            commits_gaps ? l->regions[r].touched : within(&l->regions[r], reach_of(&writes, 0, l->footprints->units));
    }
    l->touch_count = l->region_count;
    for (const binding *b = l->bindings; l->has_images && b < l->bindings + l->kernel->info.param_count; b++) {
        if (b->kind != BIND_IMAGE && b->kind != BIND_WRITTEN_IMAGE) continue;
        uintptr_t pixels = (uintptr_t)((const yoke_image *)b->data)->pixels;
        region *r = &l->regions[l->touch_count++];
        r->touched = (address_range){pixels, pixels + b->bytes};
        if (b->kind == BIND_WRITTEN_IMAGE) r->written = r->touched;
    }
}

static bool meets(const launch *l, address_range range, bool only_writes) {
    for (const region *r = l->regions; r < l->regions + l->touch_count; r++)
        if (meet(only_writes ? r->written : r->touched, range)) return true;
    return false;
}

static bool touches_same(const launch *l, const launch *other, bool only_its_writes) {
    for (const region *r = l->regions; r < l->regions + l->touch_count; r++)
        if (meets(other, r->touched, only_its_writes)) return true;
    return false;
}

bool uses_results_of(const launch *later, const launch *earlier) { return touches_same(later, earlier, true); }

/* A convoy lists copies as done that are only enqueued, so others must keep off what it reads too. */
static bool must_follow(const launch *later, const launch *earlier) {
    return touches_same(later, earlier, !earlier->is_in_convoy && !later->is_in_convoy) ||
           uses_results_of(earlier, later);
}

static void link_in(launch **list, launch *l) {
    if ((l->next = *list)) l->next->link = &l->next;
    *(l->link = list) = l;
    count += list == &in_flight;
}

static void link_out(launch *l) {
    if ((*l->link = l->next)) l->next->link = l->link;
    l->link = NULL;
}

yoke_status inherit_failure(launch *later, const launch *earlier) {
    if (later) later->has_inherited = true;
    return fail(earlier->failure.status, "%s%s",
                earlier->has_inherited ? "" : "a launch that it follows failed: ", failure_text(&earlier->failure));
}

static const launch *failure_before(const launch *l) {
    const launch *earlier = unheard;
    while (earlier && !uses_results_of(l, earlier)) earlier = earlier->next;
    return earlier;
}

yoke_status order_enter(launch *l) {
    note_touches(l);
    lock(&flying);
    while (count >= MOST_IN_FLIGHT && !in_callback) await_change(&flying);
    l->blockers = 1; /* the caller's own, until it has done */
    bool is_listed = true;
    for (launch *earlier = in_flight; earlier && is_listed; earlier = earlier->next) {
        if (!must_follow(l, earlier)) continue;
        is_listed = LIST_PUSH(earlier->followers, l);
        l->references += is_listed;
        l->blockers += is_listed;
    }
    const launch *failed = failure_before(l);
    yoke_status status = failed ? inherit_failure(l, failed) : is_listed ? YOKE_OK : YOKE_ERROR_MEMORY;
    link_in(&in_flight, l);
    unlock(&flying);
    return status;
}

bool order_enter_together(launch *const *launches, size_t how_many) {
    for (size_t i = 0; i < how_many; i++) note_touches(launches[i]);
    lock(&flying);
    bool is_free = true;
    for (size_t i = 0; i < how_many && is_free; i++) {
        is_free = !failure_before(launches[i]);
        for (launch *earlier = in_flight; earlier && is_free; earlier = earlier->next)
            is_free = !must_follow(launches[i], earlier);
    }
    for (size_t i = 0; is_free && i < how_many; i++) link_in(&in_flight, launches[i]);
    unlock(&flying);
    return is_free;
}

void order_leave(launch *l) {
    lock(&flying);
    link_out(l);
    if (l->is_unheard && l->failure.status) link_in(&unheard, l);
    l->has_left = true;
    if (count-- >= MOST_IN_FLIGHT) announce(&flying);
    unlock(&flying);
}

void order_forget(launch *l) {
    if (!l->is_unheard) return;
    lock(&flying);
    if (l->has_left && l->link) link_out(l);
    l->is_unheard = false;
    unlock(&flying);
}

yoke_status check_results(uintptr_t start, uintptr_t end) {
    lock(&flying);
    const launch *l = unheard;
    while (l && !meets(l, (address_range){start, end}, true)) l = l->next;
    yoke_status status = l ? inherit_failure(NULL, l) : YOKE_OK;
    unlock(&flying);
    return status;
}

/* A launch in flight always has a thread or an earlier launch that holds a reference to it, so taking another is safe.
 */
static launch *find_in_flight(bool (*fits)(const launch *, const void *), const void *wanted) {
    lock(&flying);
    launch *l = in_flight;
    while (l && !fits(l, wanted)) l = l->next;
    if (l) l->references++;
    unlock(&flying);
    return l;
}

static bool writes_in(const launch *l, const void *range) {
    return meets(l, *(const address_range *)range, !l->is_in_convoy);
}
static bool touches(const launch *l, const void *range) { return meets(l, *(const address_range *)range, false); }
static bool belongs_to(const launch *l, const void *c) { return !c || l->program->context == c; }
static bool goes_on_in(const launch *l, const void *c) { return belongs_to(l, c) && !l->is_stopping; }

void await_launches(uintptr_t start, uintptr_t end, bool readers_too) {
    address_range range = {start, end};
    for (launch *l; (l = find_in_flight(readers_too ? touches : writes_in, &range)); launch_release(l)) await_end(l);
}

void stop_launches(const yoke_context *c) {
    for (launch *l; (l = find_in_flight(goes_on_in, c)); launch_release(l)) yoke_event_cancel(l);
    if (in_callback) return; /* one of them is waiting for this very thread */
    for (launch *l; (l = find_in_flight(belongs_to, c)); launch_release(l)) {
        yoke_event_cancel(l);
        await_end(l);
    }
}
