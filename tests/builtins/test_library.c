/* The library has every function of its contract, with the right types, and calls nothing that nobody supplies. */
#include "lang/library/library.h"

#undef fail /* cmocka has its own */
#include "support/support.h"

static const char real_primitives[] =
    " sqrt rsqrt fma mad fabs floor ceil trunc rint fmin fmax cos sin tan tgamma lgamma fmod native_divide ";

static const char element_wise[] =
    "acos acosh asin asinh atan atan2 atanh cbrt cosh erf erfc exp exp2 exp10 expm1 hypot log log10 log1p log2 pow "
    "sinh "
    "tanh remainder native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 native_powr "
    "native_sin "
    "native_tan "
    "acospi asinpi atanpi atan2pi cospi sinpi tanpi sincos logb ilogb frexp ldexp round fract modf remquo degrees "
    "radians sign step smoothstep mix copysign fdim maxmag minmag nextafter nan powr pown rootn lgamma_r native_recip "
    "half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin half_sqrt "
    "half_tan half_divide half_powr isfinite isinf isnan isnormal signbit isequal isnotequal isgreater isgreaterequal "
    "isless islessequal islessgreater isordered isunordered clz popcount add_sat sub_sat hadd rhadd mul_hi rotate "
    "mad_hi mad_sat abs_diff upsample bitselect abs mul24 mad24 min max clamp";

static const char geometric[] = "dot length distance normalize fast_length fast_distance fast_normalize cross";

static arena memory;
static library *opened;

static const ir_function *find(const char *name, const type *t, const type *result) {
    jmp_buf escape;
    memory.escape = &escape;
    if (setjmp(escape)) fail_msg("%s", yoke_error());
    if (!opened) opened = library_open(&memory, true);
    return library_find(opened, name, t, result);
}

static bool is_primitive(const char *name, const type *t) {
    char spaced[32];
    snprintf(spaced, sizeof spaced, " %s ", name);
    if (is_real(t)) return strstr(real_primitives, spaced);
    return (t->size >= 4 && strstr(" min max clz popcount ", spaced)) ||
           (t->kind == T_ULONG && same_text(name, "mul_hi"));
}

static const ir_function *require(const char *name, const type *t, const type *result);

/* Would not end if a built-in were made of itself. */
static void require_callees(const ir_op *op) {
    for (; op; op = op->next) {
        if (op->code == IR_CALL) require_callees(op->callee->body);
        if (op->code == IR_BUILTIN && op->builtin->domain) {
            const type *lane = lane_type(op->args[0]->type);
            if (!is_primitive(op->builtin->name, lane)) require(op->builtin->name, lane, NULL);
        }
        require_callees(op->body);
        require_callees(op->otherwise);
    }
}

static const ir_function *require(const char *name, const type *t, const type *result) {
    const ir_function *f = find(name, t, result);
    if (f)
        require_callees(f->body);
    else
        fail_msg("there is no %s for %s", name, t ? t->name : "no type");
    return f;
}

static void check_signature(const builtin *b, const type *t) {
    const ir_function *f = require(b->name, t, NULL);
    assert_int_equal(f->params.count, strlen(b->signature) - 1);
    assert_ptr_equal(f->params.items[0]->type, t);
    if (b->signature[0] == 'G') assert_ptr_equal(f->source->type->element, t);
    if (b->signature[0] == 'B') assert_ptr_equal(f->source->type->element, lane_type(t));
    if (strchr("RI", b->signature[0])) assert_ptr_equal(f->source->type->element, scalar_type(T_INT));
    assert_ptr_equal(find(b->name, t, NULL), f);
}

static void check_each(const char *names, int most_lanes) {
    char name[32];
    for (int length; sscanf(names, "%31s%n", name, &length) == 1; names += length) {
        builtin b;
        assert_true(builtin_named(name, &b));
        for (type_kind kind = T_CHAR; kind <= T_DOUBLE; kind++) {
            const type *lane = scalar_type(kind);
            bool needs_half = kind == T_HALF || (kind == T_USHORT && same_text(name, "nan"));
            if (needs_half || !in_domain(&b, lane) || is_primitive(name, lane)) continue;
            for (int count = same_text(name, "cross") ? 3 : 1; count <= most_lanes; count++)
                check_signature(&b, vector_type(lane, count));
        }
    }
}

static void has_element_wise_functions(void **state) {
    (void)state;
    check_each(element_wise, 1);
}

static void has_geometric_functions(void **state) {
    (void)state;
    check_each(geometric, 4);
}

static bool needs_function(const type *from, const type *to, bool saturates, char rounding) {
    if (is_real(to)) return rounding && rounding != 'e' && from != to && from->size >= to->size && !saturates;
    if (is_real(from)) return saturates || (rounding && rounding != 'z');
    bool loses_negatives = is_signed(from) && !is_signed(to);
    return saturates && (loses_negatives || 8 * from->size - is_signed(from) > 8 * to->size - is_signed(to));
}

static void check_conversions(const type *from, const type *to) {
    for (int i = 1; i < 10; i++) {
        bool saturates = i % 2;
        char rounding = "\0ezpn"[i / 2], name[32];
        snprintf(name, sizeof name, "convert%s%s%c", saturates ? "_sat" : "", rounding ? "_rt" : "", rounding);
        if (!needs_function(from, to, saturates, rounding))
            assert_null(find(name, from, to));
        else
            assert_ptr_equal(require(name, from, to)->source->type->element, to);
    }
}

static void has_the_conversions_that_a_cast_cannot_do(void **state) {
    (void)state;
    for (type_kind from = T_CHAR; from <= T_DOUBLE; from++)
        for (type_kind to = T_CHAR; to <= T_DOUBLE; to++)
            if (from != T_HALF && to != T_HALF) check_conversions(scalar_type(from), scalar_type(to));
}

static void has_halves_copies_and_printing(void **state) {
    (void)state;
    static const char *const stores[] = {"store_half_rte", "store_half_rtz", "store_half_rtp", "store_half_rtn"};
    require("load_half", scalar_type(T_FLOAT), NULL);
    for (size_t i = 0; i < 2 * COUNT(stores); i++)
        require(stores[i / 2], scalar_type(i % 2 ? T_FLOAT : T_DOUBLE), NULL);
    for (type_kind kind = T_CHAR; kind <= T_DOUBLE; kind++)
        for (int count = 1; count <= 16; count++) {
            const type *t = vector_type(scalar_type(kind), count);
            if (!t) continue;
            assert_ptr_equal(require("copy_to_local", t, NULL)->params.items[0]->type->element, t);
            assert_ptr_equal(require("copy_to_global", t, NULL)->params.items[0]->type->element, t);
        }
    require("print_reserve", NULL, NULL);
    require("text_length", NULL, NULL);
    require("print_text", NULL, NULL);
}

static void has_nothing_else(void **state) {
    (void)state;
    assert_null(find("cl", scalar_type(T_FLOAT), NULL));
    assert_null(find("clamp", scalar_type(T_HALF), NULL));
    assert_null(find("clamp", NULL, NULL));
    assert_null(find("mul24", scalar_type(T_LONG), NULL));
    assert_null(find("cross", vector_type(scalar_type(T_FLOAT), 2), NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_element_wise_functions),
        cmocka_unit_test(has_geometric_functions),
        cmocka_unit_test(has_the_conversions_that_a_cast_cannot_do),
        cmocka_unit_test(has_halves_copies_and_printing),
        cmocka_unit_test(has_nothing_else),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&memory);
    return failures;
}
