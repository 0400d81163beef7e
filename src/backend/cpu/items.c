/* Runs the user's own C function, one work-item at a time, so that debuggers and sanitizers see what was written. */
#include "backend/cpu/cpu.h"

#include "fiber.h"

/* Unoptimised code, a sanitizer's report and printf all need room. Pages that are not touched cost nothing. */
#define SPARE_STACK (256 * KIB)

/* With barriers, each item of a group has one of these, and then its stack. */
typedef struct waiting_item {
    fiber fiber;
    bool has_ended;
} waiting_item;

typedef struct running {
    yoke_item item;
    const yoke_embedded_kernel *kernel;
    void *const *args;
    waiting_item *own;
    fiber home;
} running;

static const yoke_item only_item = {
    .global_size = {1, 1, 1, 1}, .local_size = {1, 1, 1, 1}, .num_groups = {1, 1, 1, 1}, .dimensions = 1};
static _Thread_local running *current;

const yoke_item *yoke_item_(void) { return current ? &current->item : &only_item; }

uint64_t yoke_item_length_(const char *param) {
    for (size_t i = 0; current && current->kernel->lengths[i]; i++)
        if (same_text(current->kernel->lengths[i], param))
            return *(uint64_t *)current->args[current->kernel->first_length + i];
    return 0;
}

void yoke_item_barrier_(void) {
    if (current && current->own) fiber_switch(&current->own->fiber, &current->home);
}

uint64_t item_frame_bytes(const yoke_embedded_kernel *k) {
    return k->has_barriers ? round_up(sizeof(waiting_item) + SPARE_STACK + 4 * k->private_bytes, WIDEST_ALIGNMENT) : 0;
}

static void run_item(void) {
    current->kernel->call(current->args);
    current->own->has_ended = true;
}

static void take_place(yoke_item *item, const uint64_t *corner, const uint64_t *size, uint64_t index) {
    for (int d = 0; d < 3; index /= size[d++]) {
        uint64_t from_offset = (item->global_id[d] = corner[d] + index % size[d]) - item->global_offset[d];
        item->local_id[d] = from_offset % item->local_size[d];
        item->group_id[d] = from_offset / item->local_size[d];
    }
}

/* Runs each item up to its next barrier. Returns whether any has more to do. */
static bool run_round(running *r, const uint64_t *corner, const uint64_t *size, char *frames, bool is_first) {
    uint64_t each = item_frame_bytes(r->kernel);
    bool goes_on = false;
    for (uint64_t i = 0; i < size[0] * size[1] * size[2]; i++) {
        take_place(&r->item, corner, size, i);
        if (!each) {
            r->kernel->call(r->args);
            continue;
        }
        waiting_item *own = r->own = (waiting_item *)(frames + i * each);
        if (is_first) {
            own->has_ended = false;
            fiber_prepare(&own->fiber, run_item, (char *)(own + 1), each - sizeof *own, &r->home);
        }
        if (!own->has_ended) fiber_switch(&r->home, &own->fiber);
        goes_on |= !own->has_ended;
    }
    return goes_on;
}

void run_items(const yoke_embedded_kernel *k, const native_range *range, void *const *args, uint64_t step, uint64_t end,
               char *frames) {
    running r = {only_item, k, args, .own = NULL};
    uint64_t size[3], corner[3];
    r.item.dimensions = range->dimensions;
    for (int d = 0; d < 3; d++) {
        r.item.global_size[d] = range->global[d];
        r.item.global_offset[d] = range->offset[d];
        r.item.local_size[d] = range->local[d];
        r.item.num_groups[d] = range->groups[d];
        size[d] = k->has_groups ? range->local[d] : 1;
    }
    for (current = &r; step < end; step++) {
        for (uint64_t d = 0, left = step; d < 3; left /= range->count[d] / size[d], d++)
            corner[d] = range->first[d] + left % (range->count[d] / size[d]) * size[d];
        for (bool is_first = true; run_round(&r, corner, size, frames, is_first); is_first = false) continue;
    }
    current = NULL;
}
