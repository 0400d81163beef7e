#include "lang/library/library.h"

#include "lang/parse/parse.h"
#include "lang/patch.h"
#include "lang/print.h"

/* Each is the text of the .cl file of that name (cmake/embed.cmake). */
extern const char library_prelude_text[], library_common_text[], library_integer_text[], library_geometric_text[],
    library_convert_text[], library_relational_text[], library_rounding_text[], library_exponent_text[],
    library_power_text[], library_angle_text[], library_relaxed_text[], library_bits_text[], library_half_text[],
    library_copy_text[], library_print_text[], library_group_text[], library_approximation_text[],
    library_exponential_text[], library_logarithm_text[], library_pow_text[], library_sine_text[], library_arc_text[],
    library_root_text[], library_special_text[], library_remainder_text[];

static bool is_nothing(const type *t) { return !t; }
static bool is_whole(const type *t) { return t && is_integer(t) && t->kind != T_BOOL; }
static bool is_float(const type *t) { return t && t->kind == T_FLOAT; }
static bool is_float_or_double(const type *t) { return t && (t->kind == T_FLOAT || t->kind == T_DOUBLE); }
static bool is_arithmetic(const type *t) { return is_whole(t) || is_float_or_double(t); }
static bool is_point(const type *t) { return t && is_float_or_double(lane_type(t)) && lanes_of(t) <= 4; }
static bool is_element(const type *t) { return t && is_number(lane_type(t)); }

typedef struct topic {
    const char *file, *text;
    bool (*takes)(const type *t);
    enum { PLAIN, NEEDS_RESULT, APPROXIMATES } form;
} topic;

static const topic topics[] = {
    {"common.cl", library_common_text, is_float_or_double, PLAIN},
    {"integer.cl", library_integer_text, is_whole, PLAIN},
    {"geometric.cl", library_geometric_text, is_point, PLAIN},
    {"convert.cl", library_convert_text, is_arithmetic, NEEDS_RESULT},
    {"relational.cl", library_relational_text, is_float_or_double, PLAIN},
    {"rounding.cl", library_rounding_text, is_float_or_double, PLAIN},
    {"exponent.cl", library_exponent_text, is_float_or_double, PLAIN},
    {"power.cl", library_power_text, is_float_or_double, PLAIN},
    {"angle.cl", library_angle_text, is_float_or_double, PLAIN},
    {"relaxed.cl", library_relaxed_text, is_float, PLAIN},
    {"bits.cl", library_bits_text, is_arithmetic, PLAIN},
    {"half.cl", library_half_text, is_float_or_double, PLAIN},
    {"copy.cl", library_copy_text, is_element, PLAIN},
    {"group.cl", library_group_text, is_arithmetic, PLAIN},
    {"print.cl", library_print_text, is_nothing, PLAIN},
    {"exponential.cl", library_exponential_text, is_float_or_double, APPROXIMATES},
    {"logarithm.cl", library_logarithm_text, is_float_or_double, APPROXIMATES},
    {"pow.cl", library_pow_text, is_float_or_double, APPROXIMATES},
    {"sine.cl", library_sine_text, is_float_or_double, APPROXIMATES},
    {"arc.cl", library_arc_text, is_float_or_double, APPROXIMATES},
    {"root.cl", library_root_text, is_float_or_double, APPROXIMATES},
    {"special.cl", library_special_text, is_float_or_double, APPROXIMATES},
    {"remainder.cl", library_remainder_text, is_float_or_double, APPROXIMATES},
};

/* A topic, parsed for one type. */
typedef struct instance {
    const topic *topic;
    const type *t, *result;
    bool has_fma;
    tree tree;
} instance;

struct library {
    arena *arena;
    bool has_fma;
    ir_program program;
    LIST(instance) instances;
};

library *library_open(arena *a, bool has_fma) {
    return arena_copy(a, &(library){.arena = a, .has_fma = has_fma}, sizeof(library));
}

/* prelude.cl says what these mean. */
static void write_type_macros(writer *w, const char *name, const type *t) {
    const type *lane = lane_type(t);
    write_format(w, " %s=%s", name, t->name);
    write_format(w, " %s_LANE=%s", name, lane->name);
    write_format(w, " %s_LANES=%d", name, lanes_of(t));
    write_format(w, " %s_BITS=%d", name, 8 * (int)lane->size);
    write_format(w, " %s_IS_REAL=%d", name, is_real(lane));
    write_format(w, " %s_IS_SIGNED=%d", name, is_signed(lane));
    write_format(w, " %s_UNSIGNED=%s", name, integer_type(lane->size, false)->name);
}

static tree parse_instance(arena *a, const instance *wanted) {
    writer macros = {.arena = a};
    write_format(&macros, "PRINT_WORDS=%d SCRATCH_SIDE=%d HAS_FMA=%d", PRINT_WORDS, SCRATCH_SIDE, wanted->has_fma);
    if (wanted->t) write_type_macros(&macros, "T", wanted->t);
    if (wanted->result) write_type_macros(&macros, "R", wanted->result);
    const char *shared = wanted->topic->form == APPROXIMATES ? library_approximation_text : "";
    const char *text = arena_format(a, "%s%s#line 1\n%s", library_prelude_text, shared, wanted->topic->text);
    source input = {.name = wanted->topic->file, .text = text, .length = strlen(text), .device_macros = macros.text};
    word_table words;
    words_start(&words, a);
    return parse(&words, preprocess(&words, &input), NULL);
}

static const tree *tree_of(library *l, instance wanted) {
    for (size_t i = 0; i < l->instances.count; i++) {
        const instance *known = &l->instances.items[i];
        if (known->topic == wanted.topic && known->t == wanted.t && known->result == wanted.result) return &known->tree;
    }
    wanted.tree = parse_instance(l->arena, &wanted);
    ARENA_PUSH(l->arena, l->instances, wanted);
    return &l->instances.items[l->instances.count - 1].tree;
}

static const char prefix[] = "yoke_";

/* Looks at the bare text, so that only the right topic is parsed. */
static bool mentions(const char *text, const char *name) {
    while ((text = strstr(text, prefix))) {
        text += strlen(prefix);
        if (starts_with(text, name) && text[strlen(name)] == '(') return true;
    }
    return false;
}

const ir_function *library_find(library *l, const char *name, const type *t, const type *result) {
    for (const topic *each = topics; each < topics + COUNT_OF(topics); each++) {
        bool needs_result = each->form == NEEDS_RESULT;
        if (!each->takes(t) || (needs_result && !each->takes(result)) || !mentions(each->text, name)) continue;
        const tree *parsed = tree_of(
            l, (instance){.topic = each, .t = t, .result = needs_result ? result : NULL, .has_fma = l->has_fma});
        for (size_t i = 0; i < parsed->functions.count; i++) {
            function *f = parsed->functions.items[i];
            if (starts_with(f->name->text, prefix) && same_text(f->name->text + strlen(prefix), name))
                return lower_into(l->arena, &l->program, f);
        }
    }
    return NULL;
}

void library_write(writer *w, const char *file, const type *t) {
    const topic *wanted = topics;
    while (!same_text(wanted->file, file)) wanted++;
    tree parsed = parse_instance(w->arena, &(instance){.topic = wanted, .t = t});
    const token *all = parsed.tokens.items;
    edit *edits = ARENA_NEW(w->arena, edit, parsed.tokens.count);
    for (size_t i = 0; i < parsed.tokens.count; i++) {
        const char *name = all[i].word->text;
        for (size_t k = 0; k < parsed.functions.count; k++)
            if (parsed.functions.items[k]->name == all[i].word)
                edits[i].instead =
                    arena_format(w->arena, "%s%s_%s", starts_with(name, prefix) ? "" : prefix, name, t->name);
    }
    write_tokens(w, all, all + parsed.tokens.count - 1, edits);
}

const char *library_name_for_half(arena *a, const char *name) {
    const char *own = arena_format(a, "%s_half", name);
    return mentions(library_half_text, own) ? own : name;
}
