/* Prints a run of loads or stores, in the form that has been chosen for it. */
#include "lang/emit/printer.h"

static const char *scaled(printer *p, const char *value, int64_t scale) {
    return scale == 1 ? value : TEXT(p, "%s * %" PRIu64 "ul", value, (uint64_t)scale);
}

static const char *plus(printer *p, const char *sum, const char *more) {
    return sum ? TEXT(p, "%s + %s", sum, more) : more;
}

const char *address_in_lane(printer *p, const address *a, int lane, bool only_uniform) {
    const char *sum = NULL;
    for (const term *t = a->terms; t < a->terms + a->count; t++) {
        if (only_uniform && !is_uniform(p->lanes, t->value)) continue;
        const char *value = lane_of(p, t->value, lane);
        if (t->extension) value = TEXT(p, "(u64)%s%s", t->extension == N_CONVERT ? "(s32)" : "", value);
        sum = plus(p, sum, scaled(p, value, t->scale));
    }
    return sum ? sum : "0";
}

static const char *at_offset(printer *p, const run *r, int lane, int64_t offset) {
    return TEXT(p, "%s + %" PRId64 "l", address_in_lane(p, &r->address, lane, false), offset);
}

static const char *all_addresses(printer *p, const address *a, int reg, int64_t offset) {
    const char *sum = TEXT(p, "splat_vu64(%s + %" PRId64 "l)", address_in_lane(p, a, 0, true), offset);
    for (const term *t = a->terms; t < a->terms + a->count; t++) {
        if (is_uniform(p->lanes, t->value)) continue;
        const char *value = vector_of(p, t->value, t->extension ? reg / 2 : reg);
        if (t->extension)
            value = TEXT(p, t->extension == N_CONVERT ? "(vu64)vs32_to_vs64((vs32)%s, %d)" : "vu32_to_vu64(%s, %d)",
                         value, reg % 2);
        sum = plus(p, sum, scaled(p, value, t->scale));
    }
    return sum;
}

static const char *table_of(printer *p, const run *r) {
    return TEXT(p, "%s + %" PRId64 "l", address_in_lane(p, &r->address, 0, true), r->members.items->offset);
}

/* ---- Conditions ---- */

static const char *test_guess(printer *p, guess g, int reg) {
    int count = p->lanes->width / halves_of(g.value), first = reg * count;
    const uint8_t *leader = g.pattern->leader + first;
    const char *type = type_name(g.value->type, true, false), *own = vector_of(p, g.value, reg), *leaders = "";
    for (int k = 0; k < count; k++) leaders = TEXT(p, "%s%s, ", leaders, lane_of(p, g.value, leader[k]));
    leaders = memcmp(leader, leader + 1, (size_t)count - 1)
                  ? TEXT(p, "(%s){%s}", type, leaders)
                  : TEXT(p, "splat_%s(%s)", type, lane_of(p, g.value, *leader));
    return TEXT(p, "!any(ne_%s(%s, %s + %s))", type, own, leaders,
                vector_literal(p, g.value->type, g.pattern->offset + first));
}

static void test_unwrapped(printer *p, writer *all, const extended *e, int part) {
    for (int leader = 0; leader < lane_count(p->lanes); leader++) {
        int64_t least = 0, most = 0;
        for (int k = part * p->lanes->width; k < (part + 1) * p->lanes->width; k++)
            if (e->pattern->leader[k] == leader)
                least = MIN(least, e->pattern->offset[k]), most = MAX(most, e->pattern->offset[k]);
        if (least || most)
            write_format(all, " && stays_%s(%s, %" PRId64 ", %" PRId64 ")",
                         e->term.extension == N_CONVERT ? "s32" : "u32", lane_of(p, e->term.value, leader), least,
                         most);
    }
}

/* NULL if it has none. */
static const char *conditions_of(printer *p, const run *r, int part) {
    writer all = {.arena = p->arena};
    if (r->form == RUN_TABLE) return TEXT(p, "is_in_one_page(%s, %" PRId64 ")", table_of(p, r), r->table_bytes);
    if (r->form != RUN_DENSE) write_format(&all, " && %s(m%d)", r->form == RUN_SAME ? "any" : "all", part);
    for (const guess *g = r->guesses.items; g < r->guesses.items + r->guesses.count; g++)
        for (int h = 0; h < halves_of(g->value); h++)
            write_format(&all, " && %s", test_guess(p, *g, part * halves_of(g->value) + h));
    for (size_t i = 0; i < r->unwrapped.count; i++) test_unwrapped(p, &all, &r->unwrapped.items[i], part);
    for (const window *w = r->windows.items; r->form == RUN_WINDOWS && w < r->windows.items + r->windows.count; w++)
        if (w->part == part && w->may_overread)
            write_format(&all, " && is_in_one_page(%s, 4)",
                         at_offset(p, r, w->leader, w->start + 4LL * (31 - __builtin_clz(w->words))));
    return all.length ? all.text + strlen(" && ") : NULL;
}

/* ---- Members and words ---- */

static void give(printer *p, const node *load, int reg, const char *bits) {
    print_line(p, "%s = (%s)(%s);", name_of(p, load, reg), type_name(load->type, true, false), bits);
}

static void give_words(printer *p, const node *load, int part, const char *low, const char *high) {
    int width = load->access.width;
    for (int h = 0; width == 8 && h < 2; h++)
        give(p, load, 2 * part + h, TEXT(p, "pair_words(%s, %s, %d)", low, high, h));
    if (width < 8) give(p, load, part, width == 4 ? low : TEXT(p, "%s & %uu", low, (1U << 8 * width) - 1));
}

/* What the stores put in the four bytes from `offset`. */
static const char *stored_word(printer *p, const run *r, int part, int64_t offset) {
    const char *word = NULL;
    for (const run_member *m = r->members.items; m < r->members.items + r->members.count; m++) {
        const node *value = m->access->args[1];
        int width = m->access->access.width;
        if (m->offset >= offset + 4 || m->offset + width <= offset || (m->offset < offset && width < 8)) continue;
        if (width == 8 && (offset - m->offset) % 4 == 0)
            return TEXT(p, "words_of((vu64)%s, (vu64)%s, %d)", vector_of(p, value, 2 * part),
                        vector_of(p, value, 2 * part + 1), m->offset < offset);
        if (m->offset + width > offset + 4) continue;
        const char *own = TEXT(p, "(vu32)%s", vector_of(p, value, part));
        if (width < 4) own = TEXT(p, "(%s & %uu) << %" PRId64, own, (1U << 8 * width) - 1, 8 * (m->offset - offset));
        word = word ? TEXT(p, "%s | %s", word, own) : own;
    }
    return TEXT(p, "(%s)", word);
}

/* ---- The forms ---- */

static const char *mask_of_member(printer *p, const run_member *m, int reg) {
    const node *value = moved_value(m->access);
    if (!m->fields) return mask_for(p, value, reg);
    const char *mask = TEXT(p, "mask_of_elements(m%d, %d, %d)", reg / halves_of(value), m->field, m->fields);
    return halves_of(value) == 1 ? mask : TEXT(p, "half_mask(%s, %d)", mask, reg % 2);
}

static void print_dense(printer *p, const run *r, int part) {
    for (const run_member *m = r->members.items; m < r->members.items + r->members.count; m++) {
        const node *value = moved_value(m->access);
        int width = m->access->access.width, halves = halves_of(value), lanes = p->lanes->width;
        for (int h = 0, reg = part * halves; h < halves; h++, reg++) {
            int64_t offset = m->offset + (int64_t)m->field * (lanes - 1) * width + 4LL * h * lanes;
            const char *at = at_offset(p, r, part * lanes, offset), *mask = mask_of_member(p, m, reg);
            if (r->stores)
                print_line(p, "%s_%d(%s, %s, (vu%d)%s);", r->is_blended ? "blend" : "store", width, at, mask,
                           32 * halves, vector_of(p, value, reg));
            else
                give(p, value, reg,
                     r->is_blended ? TEXT(p, "load_all_%d(%s)", width, at)
                                   : TEXT(p, "load_%d(%s, %s)", width, at, mask));
        }
    }
}

static void print_same(printer *p, const run *r, int part) {
    for (const run_member *m = r->members.items; m < r->members.items + r->members.count; m++)
        for (int h = 0, halves = halves_of(m->access); h < halves; h++)
            give(p, m->access, part * halves + h,
                 TEXT(p, "splat_%s(AT(%s, %s))", type_name(m->access->type, true, false),
                      stored_type(m->access, m->access), at_offset(p, r, part * p->lanes->width, m->offset)));
}

/* Only the lanes in `mask` count. */
static const char *permuted(printer *p, const char *source, const int64_t *from, unsigned mask) {
    bool moves = false;
    for (int k = 0; k < p->lanes->width; k++) moves |= mask >> k & 1 && from[k] != k;
    return moves ? TEXT(p, "permute(%s, %s)", source, vector_literal(p, F_U32, from)) : source;
}

static const char *merged(printer *p, const char *into, const char *source, unsigned mask) {
    return into ? TEXT(p, "pick_vu32(lanes_in(%#x), %s, %s)", mask, source, into) : source;
}

static const char *loaded_field(printer *p, const run *r, const field *f, int part) {
    const route *routes = f->routes + (size_t)part * (size_t)p->lanes->width;
    const char *word = NULL;
    for (size_t i = 0; i < r->windows.count; i++) {
        int64_t from[MOST_GANG] = {0};
        unsigned mask = 0;
        for (int k = 0; k < p->lanes->width; k++) {
            mask |= (unsigned)(routes[k].window == i) << k;
            from[k] = f->bytes < 4                     ? 4 * routes[k].word + routes[k].shift / 8
                      : r->windows.items[i].words == 1 ? k
                                                       : routes[k].word;
        }
        if (!mask) continue;
        const char *own = TEXT(p, "w%zu", i);
        word = merged(p, word,
                      f->bytes < 4 ? TEXT(p, "bytes_from(%s, %s, %d)", own, vector_literal(p, F_U32, from), f->bytes)
                                   : permuted(p, own, from, mask),
                      mask);
    }
    return word;
}

static void print_window_loads(printer *p, const run *r, int part) {
    for (size_t i = 0; i < r->windows.count; i++) {
        const window *w = &r->windows.items[i];
        if (w->part == part)
            print_line(p, "vu32 w%zu = load_window(%s, %#x);", i, at_offset(p, r, w->leader, w->start), w->words);
    }
    const field *f = r->fields.items;
    for (const run_member *m = r->members.items; m < r->members.items + r->members.count; m++) {
        const char *low = loaded_field(p, r, f++, part);
        if (m->access->access.width == 8)
            give_words(p, m->access, part, low, loaded_field(p, r, f++, part));
        else
            give(p, m->access, part, low);
    }
}

static void print_window_stores(printer *p, const run *r, int part) {
    for (size_t i = 0; i < r->fields.count; i++)
        print_line(p, "vu32 w%zu = %s;", i, stored_word(p, r, part, r->fields.items[i].offset));
    for (const window *w = r->windows.items; w < r->windows.items + r->windows.count; w++) {
        const char *words = NULL;
        for (size_t i = 0; w->part == part && i < r->fields.count; i++) {
            int64_t from[MOST_GANG] = {0};
            unsigned mask = 0;
            for (int k = 0; k < p->lanes->width; k++) {
                route to = r->fields.items[i].routes[part * p->lanes->width + k];
                if (to.window == w - r->windows.items) mask |= 1U << to.word, from[to.word] = k;
            }
            if (mask) words = merged(p, words, permuted(p, TEXT(p, "w%zu", i), from, mask), mask);
        }
        if (words) print_line(p, "store_window(%s, %#x, %s);", at_offset(p, r, w->leader, w->start), w->words, words);
    }
}

static bool is_one_wide_member(const run *r, size_t piece) {
    for (const run_member *m = r->members.items; m < r->members.items + r->members.count; m++)
        if (m->piece == piece && m->access->access.width < 8) return false;
    return r->pieces.items[piece].bytes == 8;
}

static void print_gather(printer *p, const run *r, int part, size_t index, const char *how) {
    const piece *own = &r->pieces.items[index];
    bool is_wide = is_one_wide_member(r, index);
    print_line(p, "%sgather_%d(&t, %" PRId64 ", w);", how, own->bytes, own->offset - r->members.items->offset);
    if (own->bytes == 8 && !is_wide) print_line(p, "split_pairs(w);");
    for (const run_member *m = r->members.items; m < r->members.items + r->members.count; m++) {
        int64_t at = m->offset - own->offset;
        for (int h = 0; m->piece == index && is_wide && h < 2; h++)
            give(p, m->access, 2 * part + h, TEXT(p, "w[%d]", h));
        if (m->piece == index && !is_wide)
            give_words(p, m->access, part, TEXT(p, "w[%" PRId64 "] >> %" PRId64, at / 4, at % 4 * 8),
                       TEXT(p, "w[%" PRId64 "]", at / 4 + 1));
    }
}

static void print_scatter(printer *p, const run *r, int part, size_t index, const char *how) {
    const piece *own = &r->pieces.items[index];
    const run_member *first = r->members.items;
    while (first->piece != index) first++;
    bool is_wide = is_one_wide_member(r, index);
    for (int i = 0; 4 * i < own->bytes; i++)
        print_line(p, "w[%d] = %s;", i,
                   is_wide ? TEXT(p, "(vu32)%s", vector_of(p, first->access->args[1], 2 * part + i))
                           : stored_word(p, r, part, own->offset + 4LL * i));
    if (own->bytes == 8 && !is_wide) print_line(p, "join_pairs(w);");
    print_line(p, "%sscatter_%d(&t, %" PRId64 ", w);", how, own->bytes, own->offset - r->members.items->offset);
}

static void print_quads(printer *p, const run *r, const run_member *m, int part) {
    const char *where =
        TEXT(p, "records, %d, %" PRId64, m->field, m->offset - 4 * (int64_t)m->field - r->members.items->offset);
    if (r->stores)
        print_line(p, "scatter_quads(%s, (vu32)%s);", where, vector_of(p, m->access->args[1], part));
    else
        give(p, m->access, part, TEXT(p, "gather_quads(%s)", where));
}

/* What is only a way out is kept short. */
static void print_spread(printer *p, const run *r, int part) {
    int64_t first = r->members.items->offset;
    const char *how = r->form == RUN_SPREAD || r->is_unlikely ? "" : "apart_";
    print_line(p, "vu32 w[4]; lane_table t; fill_table(&t, %s, %s, m%d);",
               all_addresses(p, &r->address, 2 * part, first), all_addresses(p, &r->address, 2 * part + 1, first),
               part);
    if (r->members.items->fields) print_line(p, "vu64 records[] = {t.at[0], t.at[1]}; IN_MEMORY(records);");
    for (size_t i = 0; i < r->pieces.count; i++) {
        const run_member *m = &r->members.items[i];
        if (is_in_quad(m)) {
            print_quads(p, r, m, part);
            continue;
        }
        if (m->fields)
            print_line(p, "point_at_elements(&t, records, %d, %d, %d);", m->field, m->fields, m->access->access.width);
        (r->stores ? print_scatter : print_gather)(p, r, part, i, how);
    }
}

static void print_fast(printer *p, const run *r, int part) {
    int64_t first = r->members.items->offset;
    if (r->form == RUN_DENSE) return print_dense(p, r, part);
    if (r->form == RUN_SAME) return print_same(p, r, part);
    if (r->form == RUN_TABLE)
        return give_words(p, r->happens_at, part,
                          TEXT(p, "look_up(%s, %" PRId64 ", %s, %d)", table_of(p, r), r->table_bytes,
                               vector_of(p, r->table_index, part), r->happens_at->access.width),
                          NULL);
    if (r->form == RUN_WINDOWS) return (r->stores ? print_window_stores : print_window_loads)(p, r, part);
    print_line(p, "store_triples(%s, %s);", at_offset(p, r, part * p->lanes->width, first),
               stored_word(p, r, part, first));
}

static void print_braced(printer *p, const char *opening, void (*print)(printer *, const run *, int), const run *r,
                         int part) {
    print_line(p, "%s{", opening);
    p->depth++;
    print(p, r, part);
    p->depth--;
    print_line(p, "}");
}

void print_run(printer *p, const run *r) {
    for (const run_member *m = r->members.items; !r->stores && m < r->members.items + r->members.count; m++)
        for (int reg = 0; reg < registers_of(p->lanes, m->access); reg++) define(p, m->access, reg, NULL);
    for (int part = 0; part < p->parts; part++) {
        for (int64_t i = 0; i < r->prefetched_lines; i++)
            print_line(p, "__builtin_prefetch((void *)(%s), %d);",
                       at_offset(p, r, part * p->lanes->width, r->prefetched_ahead + i * LINE_BYTES), r->stores);
        const char *conditions = r->form == RUN_SPREAD ? NULL : conditions_of(p, r, part);
        if (r->form != RUN_SPREAD)
            print_braced(p, !conditions ? "" : TEXT(p, r->is_unlikely ? "if (%s) " : "if (LIKELY(%s)) ", conditions),
                         print_fast, r, part);
        if (conditions || r->form == RUN_SPREAD) print_braced(p, conditions ? "else " : "", print_spread, r, part);
    }
}
