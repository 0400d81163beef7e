/* Prints loads, stores and atomics. In lanes, neighbouring addresses take one masked access, and others go one by one.
 */
#include "lang/emit/printer.h"

/* Records of up to this many words are moved as whole vectors, and rearranged. */
enum { MOST_SPACING = 4 };

static const char *scaled(printer *p, const char *value, int64_t scale) {
    return scale == 1 ? value : TEXT(p, "%s * %" PRIu64 "ul", value, (uint64_t)scale);
}

static const char *plus(printer *p, const char *sum, const char *more) {
    return sum ? TEXT(p, "%s + %s", sum, more) : more;
}

/* The address in one part's first lane. */
static const char *first_address(printer *p, const address *a, int part, bool only_uniform) {
    const char *sum = NULL;
    for (const term *t = a->terms; t < a->terms + a->count; t++) {
        if (only_uniform && !is_uniform(p, t->value)) continue;
        const char *value = facts_of(p, t->value).varies
                                ? TEXT(p, "%s[0]", name_of(p, t->value, part * halves_of(t->value)))
                                : first_lane_of(p, t->value, part);
        if (t->extension) value = TEXT(p, "(u64)%s%s", t->extension == N_CONVERT ? "(s32)" : "", value);
        sum = plus(p, sum, scaled(p, value, t->scale));
    }
    return sum ? sum : "0";
}

static const char *all_addresses(printer *p, const address *a, int reg) {
    const char *sum = TEXT(p, "splat_vu64(%s)", first_address(p, a, 0, true));
    for (const term *t = a->terms; t < a->terms + a->count; t++) {
        if (is_uniform(p, t->value)) continue;
        const char *value = vector_of(p, t->value, t->extension ? reg / 2 : reg);
        if (t->extension)
            value = TEXT(p, t->extension == N_CONVERT ? "(vu64)vs32_to_vs64((vs32)%s, %d)" : "vu32_to_vu64(%s, %d)",
                         value, reg % 2);
        sum = plus(p, sum, scaled(p, value, t->scale));
    }
    return sum;
}

/* A test that a varying index counts up by one. Without its uniform addend, one test may serve many accesses. */
static const char *counts_up(printer *p, const node *index, int part) {
    if (index->type == F_U64)
        return TEXT(p, "counts_up_vu64(%s, %s)", name_of(p, index, 2 * part), name_of(p, index, 2 * part + 1));
    while (index->code == N_ADD && !p->facts[p->kernel->body->id].is_saved &&
           (is_uniform(p, index->args[0]) || is_uniform(p, index->args[1])))
        index = index->args[is_uniform(p, index->args[0])];
    return TEXT(p, "counts_up_vu32(%s)", vector_of(p, index, part));
}

/* A test that a part's addresses lie `step` bytes apart, or NULL if they hardly will. */
static const char *evenly_spaced(printer *p, const address *a, int part, int64_t step) {
    const char *test = "1";
    uint64_t total = 0;
    for (const term *t = a->terms; t < a->terms + a->count; t++) {
        facts shape = facts_of(p, t->value);
        int64_t stride = shape.varies ? 1 : shape.stride;
        if (shape.varies && t->scale != step) return NULL;
        if (shape.varies) test = TEXT(p, "%s && %s", test, counts_up(p, t->value, part));
        total += (uint64_t)stride * (uint64_t)t->scale;
        if (!t->extension || !stride) continue;
        const char *first =
            shape.varies ? TEXT(p, "%s[0]", name_of(p, t->value, part)) : first_lane_of(p, t->value, part);
        test =
            TEXT(p, "%s && stays_%s(%s, %" PRId64 ")", test, t->extension == N_CONVERT ? "s32" : "u32", first, stride);
    }
    return total == (uint64_t)step ? test : NULL;
}

static void print_spread_access(printer *p, const node *n, const node *value, int reg) {
    address a = split_address(p, n->args[0]);
    int width = n->access.width, halves = halves_of(value), part = reg / halves;
    const char *mask = mask_for(p, value, reg), *is_dense = evenly_spaced(p, &a, part, width);
    const char *first = TEXT(p, "%s%s", first_address(p, &a, part, false), reg % halves ? " + 4 * LANES" : "");
    const char *all = halves == 2 ? all_addresses(p, &a, reg)
                                  : TEXT(p, "%s, %s", all_addresses(p, &a, 2 * reg), all_addresses(p, &a, 2 * reg + 1));
    bool loads = n->code == N_LOAD;
    if (!loads) mask = TEXT(p, "%s, (vu%d)%s", mask, 32 * halves, vector_of(p, value, reg));
    const char *text = TEXT(p, "%s_%d(%s, %s)", loads ? "gather" : "scatter", width, all, mask);
    const char *dense = TEXT(p, "%s_%d(%s, %s)", loads ? "load" : "store", width, first, mask);
    for (int words = 2; loads && width == 4 && !is_dense && words <= MOST_SPACING; words++)
        if ((is_dense = evenly_spaced(p, &a, part, 4L * words)))
            dense = TEXT(p, "load_spaced(%s, %s, %d)", first, mask, words);
    if (is_dense)
        text = same_text(is_dense, "1") ? dense
                                        : TEXT(p, "(LIKELY(%s) ? %s : %s)", is_dense + strlen("1 && "), dense, text);
    if (loads)
        define(p, n, reg, TEXT(p, "(%s)%s", type_name(n->type, true, false), text));
    else
        print_line(p, "%s;", text);
}

/* The next store, if it is of the next word and only pure operations come between. */
static const node *next_field(const node *store) {
    const node *n = store->next;
    while (n && is_pure(n)) n = n->next;
    if (!n || n->code != N_STORE || n->access.width != 4 || n->access.space != store->access.space) return NULL;
    int64_t before, after;
    return without_offset(store->args[0], &before) == without_offset(n->args[0], &after) && after == before + 4 ? n
                                                                                                                : NULL;
}

/* Stores of one record's fields go together. Returns the last of them, or NULL if this is not the first of such. */
static const node *print_record_store(printer *p, const node *first) {
    address a = split_address(p, first->args[0]);
    const node *fields[MOST_SPACING] = {first};
    int words = 2, count = 1;
    while (words <= MOST_SPACING && !evenly_spaced(p, &a, 0, 4L * words)) words++;
    if (first->code != N_STORE || first->access.width != 4 || words > MOST_SPACING) return NULL;
    while (count < words && (fields[count] = next_field(fields[count - 1]))) count++;
    if (count == 1) return NULL;
    for (const node *n = first; n != fields[count - 1]; n = n->next)
        if (is_pure(n)) print_operation(p, n);
    for (int part = 0; part < p->parts; part++) {
        const char *values = "";
        for (int i = 0; i < count; i++)
            values = TEXT(p, "%s(vu32)%s, ", values, vector_of(p, fields[i]->args[1], part));
        print_line(p, "if (LIKELY(%s)) store_spaced(%s, m%d, %d, %d, (vu32[]){%s});",
                   evenly_spaced(p, &a, part, 4L * words), first_address(p, &a, part, false), part, words, count,
                   values);
        print_line(p, "else {");
        for (int i = 0; i < count; i++) print_spread_access(p, fields[i], fields[i]->args[1], part);
        print_line(p, "}");
    }
    return fields[count - 1];
}

static void print_private_access(printer *p, const node *n, int part) {
    const node *index = n->args[0];
    const char *m = TEXT(p, "m%d", part), *word;
    if (is_uniform(p, index)) {
        word = TEXT(p, "f->words[%s][%d]", scalar_of(p, index), part);
        if (n->code == N_LOAD) return define(p, n, part, word);
        return print_line(p, "%s = pick_vu32(%s, %s, %s);", word, m, vector_of(p, n->args[1], part), word);
    }
    word = TEXT(p, "OWN_WORDS(&f->words[0][%d], %s)", part, vector_of(p, index, part));
    if (n->code == N_LOAD) return define(p, n, part, TEXT(p, "gather_4(%s, %s)", word, m));
    print_line(p, "scatter_4(%s, %s, %s);", word, m, vector_of(p, n->args[1], part));
}

static const char *lane_of(printer *p, const node *n, int part) {
    if (is_uniform(p, n)) return scalar_of(p, n);
    if (halves_of(n) == 1) return TEXT(p, "%s[lane]", vector_of(p, n, part));
    return TEXT(p, "(lane < LANES / 2 ? %s : %s)[lane %% (LANES / 2)]", vector_of(p, n, 2 * part),
                vector_of(p, n, 2 * part + 1));
}

static const char *atomic_call(printer *p, const node *n, int part) {
    const char *args = lane_of(p, n->args[0], part);
    for (int i = 1; i < 3 && n->args[i]; i++) args = TEXT(p, "%s, %s", args, lane_of(p, n->args[i], part));
    return TEXT(p, "%s_%s_%s(%s)", space_name(n->access.space), n->name, type_name(n->type, false, false), args);
}

static void print_atomic(printer *p, const node *n) {
    if (!p->in_lanes) return define(p, n, 0, atomic_call(p, n, 0));
    const char *type = type_name(n->type, true, false);
    for (int part = 0, halves = halves_of(n); part < p->parts; part++) {
        print_line(p, "%s old%u_%d[%d] = {0};", type, n->id, part, halves);
        print_line(p, "EACH_RUNNING(m%d) ((%s *)old%u_%d)[lane] = %s;", part, type + 1, n->id, part,
                   atomic_call(p, n, part));
        for (int h = 0; h < halves; h++) define(p, n, part * halves + h, TEXT(p, "old%u_%d[%d]", n->id, part, h));
    }
}

const char *argument_read(printer *p, const node *load, const char *args) {
    int64_t offset;
    const node *base = load->code == N_LOAD ? without_offset(load->args[0], &offset) : NULL;
    const type *signature = p->kernel->source->source->type;
    if (!base || base->code != N_ARGUMENT || base->bits == signature->params.count ||
        is_pointer(signature->params.items[base->bits]->type))
        return NULL;
    return TEXT(p, "AT(%s, %s[%" PRIu64 "] + %" PRId64 ")", stored_type(load, load), args, base->bits, offset);
}

/* Some lane is always running, so one access for them all is one that the kernel makes. */
static void print_single_access(printer *p, const node *n, const node *value) {
    const char *place = n->access.space == SPACE_PRIVATE
                            ? TEXT(p, "f->words[%s]", scalar_of(p, n->args[0]))
                            : TEXT(p, "AT(%s%s, %s)", n->access.is_volatile ? "volatile " : "", stored_type(n, value),
                                   scalar_of(p, n->args[0]));
    if (argument_read(p, n, "")) place = TEXT(p, "in->v%u", n->id);
    if (n->code == N_LOAD) return define(p, n, 0, place);
    if (is_uniform(p, value)) return print_line(p, "%s = %s;", place, scalar_of(p, value));
    for (int part = 0; part < p->parts; part++)
        print_line(p, "LAST_RUNNING(m%d) %s = %s;", part, place, lane_of(p, value, part));
}

const node *print_access(printer *p, const node *n) {
    const node *value = n->code == N_STORE ? n->args[1] : n;
    const node *last = n;
    if (n->code == N_ATOMIC)
        print_atomic(p, n);
    else if (p->in_lanes && n->access.space == SPACE_PRIVATE)
        for (int part = 0; part < p->parts; part++) print_private_access(p, n, part);
    else if (is_uniform(p, n->args[0]))
        print_single_access(p, n, value);
    else if (!(last = print_record_store(p, n)))
        for (int reg = 0; reg < p->parts * halves_of(value); reg++) print_spread_access(p, n, value, reg);
    return last ? last : n;
}
