/* The loops around a gang, as emit/prelude/entry.h has them. Every one of them runs at least once. */
#include "lang/x86/generate.h"

#include "base/native.h"
#include "lang/x86/lower/lowering.h"

enum { RANGE, ARGS, FIRST_STEP, END_STEP, LOCAL_MEMORY, FRAMES };
enum { OWN_ARGS, OWN_IS_END, OWN_FRAMES };

typedef struct entry {
    m_builder *b;
    const lanes_kernel *l;
    gang_place place;
    inst *first_step, *end_step;
    bool is_full; /* in all the gangs of a group */
} entry;

#define RANGE_FIELD(e, field, d)                                                                                       \
    read_fixed((e)->b, F_U64, 8, (e)->place.range, offsetof(native_range, field) + 8LL * (d))

static inst *minus(m_builder *b, inst *x, inst *y) { return m_operate(b, N_SUB, F_U64, x, y); }
static inst *times(m_builder *b, inst *x, inst *y) { return m_operate(b, N_MUL, F_U64, x, y); }
static inst *over(m_builder *b, inst *x, inst *y) { return m_quotient(b, false, F_U64, x, y, 0); }
static inst *extreme(m_builder *b, const char *name, inst *x, inst *y) {
    return m_primitive(b, name, F_U64, x, y, NULL);
}
static inst *test(m_builder *b, node_code code, inst *x, inst *y) { return m_compare(b, code, F_U64, x, y); }
static inst *gang_size(const entry *e, int d) { return wide(e->b, e->l->code.shape.items[d]); }

static void repeat_if(m_builder *b, inst *goes_on, block *header, inst **values) {
    m_jump_if(b, goes_on, true, header, values);
    m_end_loop(b, header);
}

static bool has_full_copy(const lanes_kernel *l) { return !is_long(&l->flat) || l->launch.local[0]; }

static void set_full_masks(entry *e) {
    for (int part = 0; part < MOST_PARTS; part++) e->place.masks[part] = m_number(e->b, BOOLS, UINT64_MAX);
}

/* Leaves the lanes whose places along `d` lie from `start`, which may be NULL, to just before `end`. */
static void limit_masks(entry *e, int d, inst *start, inst *end) {
    m_builder *b = e->b;
    const lanes_kernel *l = e->l;
    if (l->code.shape.items[d] == 1 || (l->launch.local[d] && l->launch.local[d] % l->code.shape.items[d] == 0)) return;
    for (int part = 0; part < l->parts; part++) {
        int64_t lanes[16];
        for (int k = 0; k < l->width; k++) lanes[k] = place_in_gang(l->code.shape, part * l->width + k, d);
        inst *places = m_numbers(b, F_U32, lanes), **mask = &e->place.masks[part];
        inst *last = m_splat(b, F_U32, m_convert(b, false, F_U32, F_U64, extreme(b, "smin", end, wide(b, MOST_GANG))));
        *mask = m_operate(b, N_AND, BOOLS, *mask, m_compare(b, N_LT, WORDS, places, last));
        if (!start) continue;
        inst *first = m_splat(b, F_U32, m_convert(b, false, F_U32, F_U64, extreme(b, "smax", start, wide(b, 0))));
        *mask = m_operate(b, N_AND, BOOLS, *mask, m_compare(b, N_LE, WORDS, first, places));
    }
}

/* ---- Rows of steps ---- */

enum { STEP, COLUMN, ROW, SHEET, ROW_VALUES };

typedef struct rows {
    block *header;
    inst *values[ROW_VALUES], *down, *end_column;
} rows;

static rows begin_rows(entry *e, inst *across, inst *down) {
    m_builder *b = e->b;
    inst *row = over(b, e->first_step, across), *sheet = over(b, row, down);
    rows r = {NULL, {e->first_step, minus(b, e->first_step, times(b, row, across))}, .down = down};
    r.values[ROW] = minus(b, row, times(b, sheet, down)), r.values[SHEET] = sheet;
    r.header = m_begin_loop(b, ROW_VALUES, r.values, NULL, NULL);
    r.end_column = extreme(b, "umin", across, wide_sum(b, r.values[COLUMN], minus(b, e->end_step, r.values[STEP])));
    r.values[STEP] = wide_sum(b, r.values[STEP], minus(b, r.end_column, r.values[COLUMN]));
    return r;
}

static void end_rows(entry *e, rows *r) {
    m_builder *b = e->b;
    inst *row = wide_sum(b, r->values[ROW], wide(b, 1)), *wraps = test(b, N_EQ, row, r->down);
    r->values[COLUMN] = wide(b, 0);
    r->values[ROW] = m_pick(b, F_U64, wraps, wide(b, 0), row);
    r->values[SHEET] = wide_sum(b, r->values[SHEET], m_convert(b, false, F_U64, F_U32, wraps));
    repeat_if(b, test(b, N_ULT, r->values[STEP], e->end_step), r->header, r->values);
}

/* ---- A step is a group ---- */

static inst *local_size(const entry *e, int d) {
    return e->l->launch.local[d] ? wide(e->b, e->l->launch.local[d]) : RANGE_FIELD(e, local, d);
}

/* Without phases, `from` says whether the gangs have begun, and `so_far` stays FINISHED only while all have. */
static inst *take_turn(entry *e, inst *from, inst *so_far) {
    m_builder *b = e->b;
    gang_place *p = &e->place;
    set_full_masks(e);
    for (int d = 0; d < 3; d++) {
        p->global[d] =
            wide_sum(b, wide_sum(b, RANGE_FIELD(e, offset, d), times(b, p->group[d], local_size(e, d))), p->local[d]);
        if (!e->is_full) limit_masks(e, d, NULL, minus(b, local_size(e, d), p->local[d]));
    }
    if (e->l->has_phases || !p->layout->barriers) return lower_gang(p, e->l, from);
    memory waits_at = {.base = p->frame};
    inst *resume = m_operate(b, N_AND, F_U32, m_load(b, GENERAL, 4, waits_at), from);
    block *past = m_label(b, 1);
    m_jump_if(b, m_compare(b, N_EQ, F_U32, resume, m_number(b, F_U32, FINISHED)), true, past, &so_far);
    inst *next = lower_gang(p, e->l, resume);
    m_store(b, 4, waits_at, next);
    so_far = m_operate(b, N_AND, F_U32, so_far, next);
    m_place(b, past, &so_far);
    return so_far;
}

/* `carried` has the gang's frame, and what take_turn() gives. */
static void each_gang(entry *e, int d, inst *from, inst **carried) {
    m_builder *b = e->b;
    if (d < 0) {
        e->place.frame = carried[0];
        carried[1] = take_turn(e, from, carried[1]);
        if (carried[0]) carried[0] = wide_sum(b, carried[0], wide(b, e->place.layout->bytes));
        return;
    }
    inst *values[] = {carried[0], carried[1], wide(b, 0)};
    bool is_one = e->l->launch.local[d] && e->l->launch.local[d] <= e->l->code.shape.items[d];
    block *header = is_one ? NULL : m_begin_loop(b, 3, values, NULL, NULL);
    e->place.local[d] = values[2];
    each_gang(e, d - 1, from, values);
    values[2] = wide_sum(b, values[2], gang_size(e, d));
    if (header) repeat_if(b, test(b, N_ULT, values[2], local_size(e, d)), header, values);
    carried[0] = values[0], carried[1] = values[1];
}

static inst *run_round(entry *e, inst *from) {
    m_builder *b = e->b;
    inst *carried[] = {e->place.layout->barriers ? m_address(b, (memory){0}) : NULL, m_number(b, F_U32, FINISHED)};
    if (e->l->has_phases) m_split(b), e->place.before_phase = m_split(b);
    b->epoch++;
    each_gang(e, 2, from, carried);
    return carried[1];
}

static bool has_barrier_in_loop(const flat_kernel *k) {
    for (size_t i = 0; i < k->nodes.count; i++)
        if (k->nodes.items[i]->code == N_BARRIER && is_in_loop(k->nodes.items[i])) return true;
    return false;
}

static void run_phases(entry *e) {
    m_builder *b = e->b;
    inst *phase = run_round(e, m_number(b, F_U32, 0));
    block *header = has_barrier_in_loop(&e->l->flat) ? m_begin_loop(b, 1, &phase, NULL, NULL) : NULL;
    for (uint32_t i = 1; i <= e->place.layout->barriers; i++) {
        block *past = m_label(b, 1);
        m_jump_if(b, m_compare(b, N_EQ, F_U32, phase, m_number(b, F_U32, i)), false, past, &phase);
        phase = run_round(e, m_number(b, F_U32, i));
        m_place(b, past, &phase);
    }
    if (header) repeat_if(b, m_compare(b, N_NE, F_U32, phase, m_number(b, F_U32, FINISHED)), header, &phase);
}

static void run_group(entry *e) {
    m_builder *b = e->b;
    inst *have_begun = m_number(b, F_U32, 0), *all = m_number(b, F_U32, FINISHED);
    if (e->l->has_phases) return run_phases(e);
    block *header = e->place.layout->barriers ? m_begin_loop(b, 1, &have_begun, NULL, NULL) : NULL;
    inst *so_far = run_round(e, have_begun);
    if (header) repeat_if(b, m_compare(b, N_NE, F_U32, so_far, all), header, &all);
}

static void run_groups_as(entry *e, bool is_full) {
    m_builder *b = e->b;
    inst *first[3], *across = over(b, RANGE_FIELD(e, count, 0), local_size(e, 0));
    for (int d = 0; d < 3; d++)
        first[d] = over(b, minus(b, RANGE_FIELD(e, first, d), RANGE_FIELD(e, offset, d)), local_size(e, d));
    rows r = begin_rows(e, across, over(b, RANGE_FIELD(e, count, 1), local_size(e, 1)));
    for (int d = 0; d < 3; d++) e->place.group[d] = wide_sum(b, first[d], r.values[COLUMN + d]);
    block *header = m_begin_loop(b, 1, e->place.group, NULL, NULL);
    e->is_full = is_full;
    run_group(e);
    inst *next = wide_sum(b, e->place.group[0], wide(b, 1));
    repeat_if(b, test(b, N_NE, next, wide_sum(b, first[0], r.end_column)), header, &next);
    end_rows(e, &r);
}

static void run_groups(entry *e) {
    m_builder *b = e->b;
    if (e->l->launch.local[0] || !e->l->has_items_in_lanes || !has_full_copy(e->l)) return run_groups_as(e, false);
    inst *left_over = wide(b, 0);
    for (int d = 0; d < 3; d++)
        left_over = m_operate(b, N_OR, F_U64, left_over,
                              m_with(b, N_AND, F_U64, local_size(e, d), e->l->code.shape.items[d] - 1U));
    detour d = m_detour(b, AS_LIKELY, 0);
    m_jump_if(b, test(b, N_NE, left_over, wide(b, 0)), true, d.other, NULL);
    if (m_begin_other(b, &d)) run_groups_as(e, false), m_end_other(b, &d, NULL);
    run_groups_as(e, true);
    m_rejoin(b, &d, NULL);
}

/* ---- A step is a gang ---- */

/* Global ids, from `first` to just before `end`. */
typedef struct box {
    inst *first[3], *end[3];
} box;

/* Leaves the ids for which rest + per_id * id >= 0. */
static void keep_bound(lowering *g, box *inside, const bound *own) {
    m_builder *b = g->b;
    inst *rest = wide_sum(b, address_in(g, &own->sum, 0, false), wide(b, own->constant));
    inst *is_short = test(b, N_LT, rest, wide(b, 0)), **first = &inside->first[own->dimension],
         **end = &inside->end[own->dimension];
    if (own->per_id > 0) {
        inst *least = wide_sum(b, over(b, m_not(b, F_U64, rest), wide(b, own->per_id)), wide(b, 1));
        *first = m_pick(b, F_U64, is_short, extreme(b, "umax", *first, least), *first);
        return;
    }
    if (own->per_id) *end = extreme(b, "umin", *end, wide_sum(b, over(b, rest, wide(b, -own->per_id)), wide(b, 1)));
    *end = m_pick(b, F_U64, is_short, wide(b, 0), *end);
}

/* How many gangs fit in the box along `d`, from this one. */
static inst *room_in(entry *e, const box *inside, int d) {
    m_builder *b = e->b;
    inst *id = e->place.global[d], *room = over(b, minus(b, inside->end[d], id), gang_size(e, d));
    room = m_pick(b, F_U64, test(b, N_ULT, id, inside->end[d]), room, wide(b, 0));
    return m_pick(b, F_U64, test(b, N_ULE, inside->first[d], id), room, wide(b, 0));
}

static void run_one_gang(entry *e, const lanes_kernel *l) {
    inst **id = &e->place.global[e->l->code.shape.along];
    lower_gang(&e->place, l, m_number(e->b, F_U32, 0));
    *id = wide_sum(e->b, *id, gang_size(e, e->l->code.shape.along));
}

static void run_full_gangs(entry *e, inst *end) {
    m_builder *b = e->b;
    const lanes_kernel *l = e->l->inner ? e->l->inner : e->l;
    inst **id = &e->place.global[l->code.shape.along];
    unsigned copies = copies_of_body(e->l, e->l->flat.body);
    block *done = m_label(b, 1);
    set_full_masks(e);
    if (copies > 1) {
        inst *last = minus(b, end, m_with(b, N_AND, F_U64, minus(b, end, *id), copies - 1));
        block *rest = m_label(b, 1);
        m_jump_if(b, test(b, N_EQ, *id, last), true, rest, id);
        block *header = m_begin_loop(b, 1, id, NULL, NULL);
        for (unsigned i = 0; i < copies; i++) run_one_gang(e, l);
        repeat_if(b, test(b, N_NE, *id, last), header, id);
        m_place(b, rest, id);
        m_jump_if(b, test(b, N_EQ, *id, end), true, done, id);
    }
    block *header = m_begin_loop(b, 1, id, NULL, NULL);
    run_one_gang(e, l);
    repeat_if(b, test(b, N_NE, *id, end), header, id);
    m_place(b, done, id);
}

static void run_edge_gang(entry *e) {
    set_full_masks(e);
    for (int d = 0; d < 3; d++) {
        inst *start = minus(e->b, RANGE_FIELD(e, first, d), e->place.global[d]);
        limit_masks(e, d, start, wide_sum(e->b, start, RANGE_FIELD(e, count, d)));
    }
    run_one_gang(e, e->l);
}

/* Few gangs lie at the edges, so nothing is hoisted for them. */
static void run_row(entry *e, const box *inside, const int *order, inst *end) {
    m_builder *b = e->b;
    inst **id = &e->place.global[*order], *size = gang_size(e, *order);
    if (!e->l->has_items_in_lanes) return run_full_gangs(e, end);
    inst *sideways = extreme(b, "umin", room_in(e, inside, order[1]), room_in(e, inside, order[2]));
    block *header = m_begin_loop(b, 1, id, NULL, NULL), *edge = m_label(b, 0), *next = m_label(b, 1);
    size_t floor = b->floor;
    inst *first = *id;
    if (has_full_copy(e->l)) {
        inst *room = room_in(e, inside, *order);
        m_jump_if(b, test(b, N_EQ, extreme(b, "umin", room, sideways), wide(b, 0)), true, edge, NULL);
        run_full_gangs(e, wide_sum(b, first, extreme(b, "umin", times(b, room, size), minus(b, end, first))));
        m_jump(b, next, id);
        b->floor = b->loops.count, b->remoteness++;
    }
    *id = first;
    m_place(b, edge, NULL);
    run_edge_gang(e);
    b->floor = floor, b->remoteness = 0;
    m_place(b, next, id);
    repeat_if(b, test(b, N_NE, *id, end), header, id);
}

static void run_gangs(entry *e) {
    m_builder *b = e->b;
    const lanes_kernel *l = e->l;
    const int along = l->code.shape.along, order[] = {along, along ? 0 : 1, along == 2 ? 1 : 2};
    inst *origin[3], *gangs[3];
    box inside;
    for (int d = 0; d < 3; d++) {
        uint64_t size = l->code.shape.items[d];
        inside.first[d] = RANGE_FIELD(e, first, d);
        inside.end[d] = wide_sum(b, inside.first[d], RANGE_FIELD(e, count, d));
        origin[d] = m_with(b, N_AND, F_U64, inside.first[d], l->launch.premises & HAS_SMALL_IDS ? -size : UINT64_MAX);
        gangs[d] = over(b, m_with(b, N_ADD, F_U64, minus(b, inside.end[d], origin[d]), size - 1), gang_size(e, d));
        e->place.local[d] = e->place.group[d] = wide(b, 0);
    }
    lowering g = start_lowering(&e->place, l);
    for (int i = 0; l->inner && i < l->bound_count; i++) keep_bound(&g, &inside, &l->bounds[i]);
    rows r = begin_rows(e, gangs[along], gangs[order[1]]);
    for (int i = 0; i < 3; i++)
        e->place.global[order[i]] =
            wide_sum(b, origin[order[i]], times(b, r.values[COLUMN + i], gang_size(e, order[i])));
    run_row(e, &inside, order, wide_sum(b, origin[along], times(b, r.end_column, gang_size(e, along))));
    end_rows(e, &r);
}

static void take_parameters(m_builder *b, inst **all, int count) {
    for (int i = 0; i < count; i++) all[i] = m_effect(b, m_key(I_PARAMETER, GENERAL, 8, 0, NULL, NULL, i));
}

machine_code generate_x86(const lanes_kernel *l, const x86_target *target) {
    m_builder b = m_start(l->arena, target, m_open_output(l->arena, target));
    frame_layout layout = lay_out_frame(&b, l);
    machine_code code = {
        .frame_bytes = (uint64_t)layout.bytes, .has_groups = runs_in_groups(&l->flat), .has_barriers = layout.barriers};
    inst *given[FRAMES];
    take_parameters(&b, given, FRAMES);
    entry e = {&b,
               l,
               {&b, &layout, &(map){0}, given[RANGE], given[ARGS], .local_memory = given[LOCAL_MEMORY]},
               given[FIRST_STEP],
               given[END_STEP],
               false};
    (code.has_groups ? run_groups : run_gangs)(&e);
    m_finish(&b, FRAMES);
    code.bytes_below_frames = (uint64_t)b.bytes_below_frames;
    if (l->code.own_copy_count) {
        b = m_start(l->arena, target, b.output);
        take_parameters(&b, given, OWN_FRAMES);
        lower_own_copies(&b, l, given[OWN_ARGS], given[OWN_IS_END]);
        code.own_copies_at = m_finish(&b, OWN_FRAMES);
        code.bytes_below_frames = MAX(code.bytes_below_frames, (uint64_t)b.bytes_below_frames);
    }
    m_close_output(b.output, &code);
    if (code.own_copies_at) code.own_copies_at += code.data_bytes;
    return code;
}
