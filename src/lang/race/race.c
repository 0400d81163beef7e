/* When to look for a race, what to suppose without a launch, and what to say. */
#include "lang/race/race.h"

#include "lang/deep.h"
#include "lang/footprint/scalars.h"
#include "lang/race/conflict.h"

static void write_item(writer *w, const launch_shape *shape, const uint64_t id[3]) {
    write_text(w, shape->dimensions > 1 ? "(" : "");
    for (uint64_t d = 0; d < shape->dimensions; d++)
        write_format(w, "%s%" PRIu64, d ? "," : "", shape->offset[d] + id[d]);
    write_text(w, shape->dimensions > 1 ? ")" : "");
}

static const char *name_of(const object *o) { return o->variable->name ? o->variable->name->text : "an array"; }

static void write_element(writer *w, const touch *t) {
    const type *array = t->object->variable->type;
    int64_t offset = t->offset - t->object->start;
    write_text(w, name_of(t->object));
    for (bool is_given = t->object->variable->is_param; is_given || array->kind == T_ARRAY; is_given = false) {
        array = array->element;
        write_format(w, "[%" PRId64 "]", offset / MAX(array->size, 1));
        offset %= MAX(array->size, 1);
    }
}

static void write_other_line(writer *w, place at, place named) {
    if (!same_text(at.file, named.file))
        write_format(w, " at %s:%u", at.file, at.line);
    else if (at.line != named.line)
        write_format(w, " on line %u", at.line);
}

static void write_stale_read(writer *w, const race_request *r, const conflict *c) {
    write_text(w, "work-item ");
    write_item(w, r->shape, c->other_item);
    write_text(w, " reads ");
    write_element(w, &c->other);
    write_text(w, ", which work-item ");
    write_item(w, r->shape, c->writer);
    bool has_groups = r->kernel->info.observes_groups;
    write_text(w, has_groups && !c->is_in_group ? " of another group writes" : " writes");
    write_other_line(w, c->write.op->at, c->other.op->at);
    if (has_groups && c->is_in_group)
        write_format(w,
                     ", with no barrier between. Put a barrier there that the whole group reaches: items do not run "
                     "in step%s.",
                     c->other.op->is_volatile ? ", and volatile does not make them" : "");
    else
        write_format(w, ". %s it in an earlier launch, or write to another array than the one that is read.",
                     has_groups ? "No barrier orders groups: write" : "Write");
}

static void write_two_writers(writer *w, const race_request *r, const conflict *c) {
    write_text(w, "work-items ");
    write_item(w, r->shape, c->writer);
    write_text(w, " and ");
    write_item(w, r->shape, c->other_item);
    write_text(w, c->kind == LOST_UPDATE ? " both update " : " store different values in ");
    write_element(w, &c->write);
    write_other_line(w, c->write.op->at, c->other.op->at);
    write_text(w, c->kind == LOST_UPDATE
                      ? ", so one may undo the other. Use an atomic, such as atomic_add, or give each its own element."
                      : ", and either may be last. Let only one of them store it, or give each its own element.");
}

static void write_supposition(writer *w, const race_request *r, const conflict *c) {
    write_text(w, !r->kernel->info.observes_groups ? " if the launch has more than one work-item"
                  : c->is_in_group                 ? " if a group has more than one work-item"
                                                   : " if the launch has more than one group");
    int d = 2;
    while (d && c->writer[d] == c->other_item[d]) d--;
    if (r->shape->dimensions > 1) write_format(w, " in dimension %d", d);
}

static race describe(arena *a, const race_request *r, const conflict *c) {
    if (!c->kind) return (race){0};
    place at = c->other.op->at;
    writer w = {.arena = a};
    write_format(&w, "%s:%u: kernel '%s' has a race", at.file, at.line, r->kernel->info.name);
    if (!r->footprints) write_supposition(&w, r, c);
    write_text(&w, ": ");
    (c->kind == STALE_READ ? write_stale_read : write_two_writers)(&w, r, c);
    return (race){w.text,
                  arena_format(a, "%s:%u: work-items race on '%s'", at.file, at.line, name_of(c->other.object))};
}

typedef struct pass {
    arena *arena;
    const race_request *request;
    conflict found;
} pass;

static void run_pass(void *user) {
    pass *p = user;
    p->found = find_conflict_of_items(p->arena, p->request);
}

static conflict search(arena *a, const race_request *r) {
    pass p = {a, r, {0}};
    run_deep(a, run_pass, &p);
    return p.found;
}

/* Where each unit is one item, windows that keep apart are a proof. */
static bool may_race(const race_request *r) {
    const footprints *f = r->footprints;
    bool may = r->kernel->info.observes_groups;
    for (const region_footprint *each = f->regions; each < f->regions + f->region_count; each++)
        may |= each->writes.count && each->class != CLASS_REDUCED &&
               (each->class != CLASS_WINDOW || each->reads_others || f->unit_items > 1 || r->shape->dimensions > 1);
    return may;
}

static yoke_status find_in(arena *scratch, const race_request *request, arena *texts, race *found) {
    jmp_buf escape;
    scratch->escape = texts->escape = &escape;
    if (setjmp(escape)) return YOKE_ERROR_MEMORY;
    conflict first = search(scratch, request);
    *found = describe(texts, request, &first);
    return YOKE_OK;
}

yoke_status find_race(const race_request *request, arena *texts, race *found) {
    *found = (race){0};
    if (!request->kernel->function || !may_race(request)) return YOKE_OK;
    arena scratch = {0};
    yoke_status status = find_in(&scratch, request, texts, found);
    texts->escape = NULL;
    arena_release(&scratch);
    return status;
}

typedef struct filling {
    char *bytes;
    int64_t value;
    int parts;
} filling;

static bool fill_part(void *user, const type *t, int64_t offset) {
    enum { MOST_PARTS = 4096 };
    filling *f = user;
    if (is_integer(t)) memcpy(f->bytes + offset, &(int64_t){t->size > 1 ? f->value : 100}, (size_t)t->size);
    return ++f->parts < MOST_PARTS;
}

static uint64_t dimensions_of(const unit_kernel *kernel) {
    const uint64_t *required = kernel->info.required_local;
    return required[2] > 1 ? 3 : MAX(kernel->function->traits.dimensions, required[1] > 1 ? 2 : 1);
}

enum { ALL_DIMENSIONS = 3 };

/* `side` items along one dimension, or along all. With groups, that is each group unless the kernel requires a size,
 * and there are two of them along each such dimension where the kernel can tell them apart. */
static const launch_shape *suppose_shape(arena *a, const unit_kernel *kernel, uint64_t side, uint64_t along) {
    const traits *t = &kernel->function->traits;
    const uint64_t *required = kernel->info.required_local;
    launch_shape *shape = ARENA_NEW(a, launch_shape, 1);
    shape->dimensions = dimensions_of(kernel);
    for (uint64_t d = 0; d < 3; d++) {
        uint64_t items = d < shape->dimensions && (along == ALL_DIMENSIONS || d == along) ? side : 1;
        shape->local[d] = required[0] ? required[d] : t->observes_groups ? items : 1;
        shape->global[d] = t->observes_groups ? shape->local[d] * (items > 1 && d < t->dimensions ? 2 : 1) : items;
    }
    return shape;
}

/* Each array is a region. */
static const argument_view *suppose_arguments(arena *a, const unit_kernel *kernel, int64_t integers) {
    argument_view *args = ARENA_NEW(a, argument_view, kernel->info.param_count);
    for (uint32_t i = 0; i < kernel->info.param_count; i++) {
        const type *t = kernel->function->source->type->params.items[i]->type;
        filling value = {arena_alloc(a, (size_t)t->size), integers, 0};
        visit_parts(t, 0, fill_part, &value);
        args[i] = (argument_view){i, .bytes = (int64_t)1 << 50, .value = value.bytes};
    }
    return args;
}

static bool shows_again(arena *a, race_request r, const conflict *c, uint64_t side, uint64_t along) {
    r.shape = suppose_shape(a, r.kernel, side, along);
    conflict again = search(a, &r);
    return again.kind == c->kind && again.other.object->variable == c->other.object->variable;
}

/* A kernel may be written for one size, so the race must show in a tiny launch as well as in a usual one. Two writers
 * may only mean that it is written for one group, or for groups that are a row or a column. */
race find_race_without_launch(arena *a, const unit *u, const unit_kernel *kernel) {
    if (!kernel->function) return (race){0};
    uint64_t dimensions = dimensions_of(kernel);
    bool has_groups = kernel->function->traits.observes_groups;
    race_request usual = {u, kernel, suppose_shape(a, kernel, dimensions > 1 ? 8 : 64, ALL_DIMENSIONS),
                          suppose_arguments(a, kernel, 4096), NULL};
    conflict c = search(a, &usual);
    if (!c.kind || (has_groups && c.kind == TWO_VALUES && !c.is_in_group)) return (race){0};
    race_request tiny = {u, kernel, NULL, suppose_arguments(a, kernel, 1000), NULL};
    bool holds = shows_again(a, tiny, &c, has_groups && dimensions == 1 ? 4 : 2, ALL_DIMENSIONS);
    for (uint64_t d = 0; holds && has_groups && dimensions > 1 && c.kind != STALE_READ && d < dimensions; d++)
        holds = shows_again(a, tiny, &c, 4, d);
    return holds ? describe(a, &usual, &c) : (race){0};
}
