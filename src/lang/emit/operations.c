/* Prints the pure operations: on scalars, or once for each register. */
#include "lang/emit/printer.h"

static const char *operand_in(printer *p, const node *n, int i, int reg) {
    facts known = facts_of(p->lanes, n);
    const char *x = vector_of(p, n->args[i], reg);
    if (!(known.factors >> i & 1)) return x;
    int64_t from[MOST_GANG] = {0};
    for (int k = 0; k < p->lanes->width; k++) from[k] = owner_of_lane(p->lanes, known, k);
    return TEXT(p, "(vf32)permute((vu32)%s, %s)", x, vector_literal(p, F_U32, from));
}

/* $0 to $2 are the operands. $t and $s are the first one's type, plain and signed; $r is the result's. */
static const char *expand(printer *p, const char *pattern, const node *n, int reg) {
    writer w = {.arena = p->arena};
    bool varies = facts_of(p->lanes, n).varies;
    for (const char *c = pattern; *c; c++) {
        if (*c != '$')
            write_bytes(&w, c, 1);
        else if (*++c > '2')
            write_text(&w, type_name(*c == 'r' ? n->type : n->args[0]->type, varies, *c == 's'));
        else
            write_text(&w, varies ? operand_in(p, n, *c - '0', reg) : scalar_of(p, n->args[*c - '0']));
    }
    return w.text;
}

static const char *const patterns[] = {[N_ADD] = "$0 + $1",
                                       [N_MUL] = "$0 * $1",
                                       [N_AND] = "$0 & $1",
                                       [N_OR] = "$0 | $1",
                                       [N_XOR] = "$0 ^ $1",
                                       [N_EQ] = "$0 == $1",
                                       [N_NE] = "$0 != $1",
                                       [N_LT] = "($s)$0 < ($s)$1",
                                       [N_LE] = "($s)$0 <= ($s)$1",
                                       [N_ULT] = "$0 < $1",
                                       [N_ULE] = "$0 <= $1",
                                       [N_SUB] = "$0 - $1",
                                       [N_DIV] = "($t)(($s)$0 / ($s)$1)",
                                       [N_UDIV] = "$0 / $1",
                                       [N_REM] = "($t)(($s)$0 % ($s)$1)",
                                       [N_UREM] = "$0 % $1",
                                       [N_SHL] = "$0 << $1",
                                       [N_SHR] = "($t)(($s)$0 >> ($s)$1)",
                                       [N_USHR] = "$0 >> $1",
                                       [N_NEGATE] = "-$0",
                                       [N_NOT] = "!$0",
                                       [N_UCONVERT] = "($r)$0",
                                       [N_BITCAST] = "as_$r($0)",
                                       [N_SELECT] = "$0 ? $1 : $2"};

static bool takes_short_lanes(const printer *p, const node *n) {
    return facts_of(p->lanes, n).varies && has_short_operands(p->lanes, n);
}

static const char *division(printer *p, const node *n) {
    static const char *const names[] = {"sdiv", "udiv", "srem", "urem"};
    const node *divisor = n->args[1];
    const char *name = names[n->code - N_DIV];
    if (!is_whole_number(n->type)) return "$0 / $1";
    if (is_constant(divisor) && divisor->bits & (divisor->bits - 1) && takes_short_lanes(p, n))
        return TEXT(p, n->code < N_REM ? "divide_shorts($0, %s)" : "$0 - multiply_shorts(divide_shorts($0, %s), $1)",
                    scalar_of(p, divisor));
    if (is_constant(divisor) && divisor->bits && signed_value(divisor) != -1) return patterns[n->code];
    if (facts_of(p->lanes, n).varies && n->type == F_U32 && is_uniform(p->lanes, divisor))
        return TEXT(p, "%s_by($0, %s)", name, scalar_of(p, divisor));
    return TEXT(p, "%s_$t($0, $1)", name);
}

static const char *pattern_for(printer *p, const node *n) {
    const char *shorter = p->is_cuda ? cuda_byte_operation(p, n) : NULL;
    if (shorter) return shorter;
    if (n->code >= N_DIV && n->code <= N_UREM) return division(p, n);
    if (n->code == N_MUL && takes_short_lanes(p, n)) return "multiply_shorts($0, $1)";
    if (n->code == N_CONVERT) return TEXT(p, "(%s)($s)$0", type_name(n->type, false, true));
    if (n->code != N_CALL) return patterns[n->code];
    /* On CUDA the two differ only in the instructions around it that scale a subnormal operand. */
    if (p->is_cuda && same_text(n->primitive->name, "rsqrt") && is_never_subnormal(n->args[0]))
        return "native_rsqrt_$t($0)";
    /* So that a result's bits do not depend on the gang. */
    if (!facts_of(p->lanes, n).varies && p->lanes->width > 1 && n->primitive->is_rounded_freely)
        return TEXT(p, "%s_v$t(splat_v$t($0))[0]", n->primitive->name);
    return TEXT(p, "%s_$t($0%s)", n->primitive->name, n->args[2] ? ", $1, $2" : n->args[1] ? ", $1" : "");
}

static const char *comparison_in_lanes(printer *p, const node *n, int reg) {
    static const char *const tests[] = {"eq_$t($0, $1)",         "ne_$t($0, $1)", "lt_$s(($s)$0, ($s)$1)",
                                        "le_$s(($s)$0, ($s)$1)", "lt_$t($0, $1)", "le_$t($0, $1)"};
    return expand(p, tests[n->code - N_EQ], n, reg);
}

static bool is_comparison_node(const node *n) { return n->code >= N_EQ && n->code <= N_ULE; }

/* For one register of a 64-bit value. */
static const char *half_of_test(printer *p, const node *n, int reg) {
    return facts_of(p->lanes, n).is_in_halves ? TEXT(p, "half%u_%d", n->id, reg)
                                              : TEXT(p, "half_mask(%s, %d)", vector_of(p, n, reg / 2), reg % 2);
}

static void print_halves(printer *p, const node *n) {
    for (int reg = 0; reg < 2 * p->parts; reg++)
        define_variable(p, "vbit", half_of_test(p, n, reg),
                        is_comparison_node(n) ? comparison_in_lanes(p, n, reg)
                        : n->code == N_NOT    ? TEXT(p, "~%s", half_of_test(p, n->args[0], reg))
                                              : TEXT(p, "%s %c %s", half_of_test(p, n->args[0], reg),
                                                     "&|^"[n->code - N_AND], half_of_test(p, n->args[1], reg)));
}

static const char *conversion_in_lanes(printer *p, const node *n, int reg) {
    const node *x = n->args[0];
    bool by_sign = n->code == N_CONVERT;
    const char *from = type_name(x->type, true, by_sign), *to = type_name(n->type, true, by_sign), *converted;
    if (halves_of(x) == halves_of(n))
        converted = TEXT(p, "__builtin_convertvector((%s)%s, %s)", from, vector_of(p, x, reg), to);
    else if (halves_of(x) == 1)
        converted = TEXT(p, "%s_to_%s((%s)%s, %d)", from, to, from, vector_of(p, x, reg / 2), reg % 2);
    else
        converted = TEXT(p, "%s_to_%s((%s)%s, (%s)%s)", from, to, from, vector_of(p, x, 2 * reg), from,
                         vector_of(p, x, 2 * reg + 1));
    return TEXT(p, "(%s)%s", type_name(n->type, true, false), converted);
}

/* A choice of the lesser or the greater of two reals is one instruction. NULL for any other. */
static const char *extreme_pattern(const node *n) {
    const node *test = n->args[0];
    if (test->code != N_LT || (n->type != F_F32 && n->type != F_F64)) return NULL;
    if (test->args[0] == n->args[1] && test->args[1] == n->args[2]) return "lesser_$r($2, $1)";
    return test->args[0] == n->args[2] && test->args[1] == n->args[1] ? "greater_$r($2, $1)" : NULL;
}

static const char *in_lanes(printer *p, const node *n, int reg) {
    if (is_comparison_node(n) && halves_of(n->args[0]) == 2)
        return TEXT(p, "join_masks(%s, %s)", comparison_in_lanes(p, n, 2 * reg),
                    comparison_in_lanes(p, n, 2 * reg + 1));
    if (is_comparison_node(n)) return comparison_in_lanes(p, n, reg);
    if (n->code == N_CONVERT || n->code == N_UCONVERT) return conversion_in_lanes(p, n, reg);
    if (n->code != N_SELECT)
        return expand(p, n->code == N_NOT ? "~$0" : n->code == N_BITCAST ? "($r)$0" : pattern_for(p, n), n, reg);
    if (extreme_pattern(n)) return expand(p, extreme_pattern(n), n, reg);
    const char *test = (halves_of(n) == 2 ? half_of_test : vector_of)(p, n->args[0], reg);
    return expand(p, TEXT(p, "pick_$r(%s, $1, $2)", test), n, reg);
}

const char *fold_of(printer *p, const node *n) {
    const char *type = type_name(n->type, true, false), *all = vector_of(p, n->args[0], 0);
    if (halves_of(n) == 2) all = TEXT(p, "%s_%s(%s, %s)", n->name, type, all, vector_of(p, n->args[0], 1));
    return TEXT(p, "fold_%s_%s(%s)", n->name, type, all);
}

void print_operation(printer *p, const node *n) {
    if (facts_of(p->lanes, n).is_in_halves) print_halves(p, n);
    for (int reg = 0; reg < registers_of(p->lanes, n); reg++)
        define(p, n, reg, facts_of(p->lanes, n).varies ? in_lanes(p, n, reg) : expand(p, pattern_for(p, n), n, 0));
}
