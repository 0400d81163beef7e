#include "lang/footprint/real.h"

#include <math.h>

#include "lang/footprint/derivation.h"

enum { MOST_PARTS = 6, DEEPEST_CHOICE = 4 };

/* Of one operation, relative to its result. Doubles get a float's too: some devices compute them as floats. */
#define ROUNDING 0x1p-23

/* Between these nothing overflows or is flushed to zero, and a fixed-point number fits a long. */
#define SMALLEST 0x1p-60
#define LARGEST 0x1p36

typedef struct real_part {
    const form *form;
    double factor, size; /* the form's magnitude is at most `size` */
} real_part;

/* The constant and the parts, give or take `roundings` * ROUNDING * `size`. It is finite. */
typedef struct real {
    double constant;
    double size;      /* what it would be at most, if no terms had cancelled */
    double roundings; /* one for each operation and operand: in another order, even an exact one could round */
    bool is_exact;
    double grain; /* then it is a multiple of this power of two */
    size_t count;
    real_part parts[MOST_PARTS];
} real;

static const real *keep(machine *m, real r) {
    r.is_exact &= r.size <= 0x1p24 * r.grain;
    bool is_usual = r.size == 0 || (r.size >= SMALLEST && r.size <= LARGEST);
    return is_usual && r.roundings * ROUNDING < 0.01 ? arena_copy(m->arena, &r, sizeof r) : NULL;
}

/* The factor allows for the errors of errors, and for this file's own arithmetic. */
static double error_of(const real *r) { return r->is_exact ? 0 : 1.02 * r->roundings * ROUNDING * r->size; }

static const real *constant_real(machine *m, double x) {
    if (!isfinite(x)) return NULL;
    int exponent;
    uint64_t digits = (uint64_t)ldexp(frexp(fabs(x), &exponent), 53);
    return keep(
        m, (real){x, fabs(x), 1, true, .grain = digits ? ldexp(1, exponent - 53 + __builtin_ctzll(digits)) : LARGEST});
}

static const real *scaled_form(machine *m, const form *f, double factor, double grain, bool is_exact) {
    if (!f->count && is_exact) return constant_real(m, (double)f->constant * factor);
    interval range = bounds_here(m, f);
    double size = (double)MAX(MAX(-range.low, range.high), 1);
    real r = {0, is_exact ? size * factor : fmax(size * factor, 1), 1, is_exact, .grain = grain};
    if (f->count)
        r.parts[r.count++] = (real_part){f, factor, size};
    else
        r.constant = (double)f->constant * factor;
    return keep(m, r);
}

static const real *from_integer(machine *m, const form *f) { return f ? scaled_form(m, f, 1, 1, true) : NULL; }

static real times(real r, double factor) {
    r.constant *= factor;
    for (size_t i = 0; i < r.count; i++) r.parts[i].factor *= factor;
    return r;
}

static const real *negated(machine *m, const real *r) { return r ? keep(m, times(*r, -1)) : NULL; }

static const real *sum(machine *m, const real *a, const real *b) {
    if (!a || !b || a->count + b->count > MOST_PARTS) return NULL;
    real r = *a;
    r.constant += b->constant;
    r.size += b->size;
    r.roundings = a->roundings + b->roundings + 1;
    r.is_exact &= b->is_exact;
    r.grain = fmin(a->grain, b->grain);
    for (size_t i = 0; i < b->count; i++) r.parts[r.count++] = b->parts[i];
    return keep(m, r);
}

static const real *product(machine *m, const real *a, const real *b) {
    if (!a || !b || (a->count && b->count)) return NULL;
    real r = a->count ? times(*a, b->constant) : times(*b, a->constant);
    r.size = a->size * b->size;
    r.roundings = a->roundings + b->roundings + 1;
    r.is_exact = a->is_exact && b->is_exact;
    r.grain = a->grain * b->grain;
    return keep(m, r);
}

/* A division may be off by 2.5 in the last place, so even 3000.0f / 30 is not sure to be 100. Powers of two have exact
 * reciprocals on any device. */
static const real *reciprocal(machine *m, const real *r) {
    if (!r || r->count || fabs(r->constant) <= 2 * error_of(r)) return NULL;
    double x = 1 / r->constant;
    if (r->is_exact && fabs(r->constant) == r->grain) return constant_real(m, x);
    return keep(m, (real){x, fabs(x), .roundings = 2.1 * error_of(r) * fabs(x) / ROUNDING + 3, .grain = 1});
}

static double fraction_of(double x) { return fabs(x - round(x)); }

static bool is_exact_in_fixed_point(const real *r) {
    for (size_t i = 0; i < r->count; i++)
        if (fraction_of(ldexp(r->parts[i].factor, FRACTION_BITS)) != 0) return false;
    return r->is_exact && r->grain >= ldexp(1, -FRACTION_BITS);
}

/* A large form, such as one that is in fixed point already, needs more digits of its factor. */
static const form *fixed_part(algebra *g, const real_part *p, double *error) {
    double factor = ldexp(p->factor, FRACTION_BITS);
    int64_t finer = fraction_of(factor) * p->size > 0x1p20 && fabs(factor) < 0x1p30 ? 1 << 16 : 1;
    const form *f = linear(g, llround(factor * (double)finer), p->form, 0, NULL, 0);
    *error += fraction_of(factor * (double)finer) * p->size / (double)finer + 1;
    return finer > 1 ? quotient(g, f, finer) : f;
}

/* The real in fixed point, rounded down or up: the unknown that stands for the error can make it either. */
static const form *fixed(machine *m, const real *r) {
    algebra *g = m->algebra;
    const form *f = constant_form(g, llround(ldexp(r->constant, FRACTION_BITS)));
    double error = ldexp(error_of(r), FRACTION_BITS) + 2;
    for (size_t i = 0; i < r->count; i++) f = linear(g, 1, f, 1, fixed_part(g, &r->parts[i], &error), 0);
    if (is_exact_in_fixed_point(r)) return f;
    return linear(g, 1, f, 1, unknown_form(g, (interval){-(wide)error, (wide)error}), 0);
}

/* With no test, the lesser. */
static const real *chosen(machine *m, const condition *test, const real *a, const real *b) {
    if (!a || !b) return NULL;
    const form *x = fixed(m, a), *y = fixed(m, b);
    interval lead = test ? (interval){0, 0} : bounds_here(m, linear(m->algebra, 1, x, -1, y, 0));
    if (lead.high < 0 || lead.low > 0) return lead.high < 0 ? a : b;
    return scaled_form(m, choice(m->algebra, test ? test : less_than(m->algebra, x, y), x, y), ldexp(1, -FRACTION_BITS),
                       fmin(a->grain, b->grain), is_exact_in_fixed_point(a) && is_exact_in_fixed_point(b));
}

static const real *lesser(machine *m, const real *a, const real *b) { return chosen(m, NULL, a, b); }
static const real *greater(machine *m, const real *a, const real *b) {
    return negated(m, lesser(m, negated(m, a), negated(m, b)));
}

/* `rounding` is as in a built-in's name. A tie may go either way. */
static const form *rounded(machine *m, const real *r, char rounding) {
    if (!r) return NULL;
    algebra *g = m->algebra;
    const wide one = (wide)1 << FRACTION_BITS;
    const type *t = scalar_type(T_LONG);
    const form *f = fixed(m, r);
    if (rounding == 'z') return operate(m, OP_DIV, t, f, constant_form(g, one));
    if (rounding == 'p') f = linear(g, 1, f, 0, NULL, one - 1);
    if (rounding == 'e') f = linear(g, 1, f, 1, unknown_form(g, (interval){-1, 0}), one / 2);
    return operate(m, OP_SHR, t, f, constant_form(g, FRACTION_BITS));
}

static const real *risen(machine *m, double (*rises)(double), const real *r) {
    if (!r) return NULL;
    derivation d = {m->now.path, fixed(m, r), .rises = rises};
    interval range = derived_range(m->algebra, guards_of(d.path), &d);
    if (is_vast(range) || range.low >= range.high) return NULL;
    double unit = ldexp(1, -FRACTION_BITS);
    if (r->count) return scaled_form(m, derived_form(m->algebra, range, d), unit, unit, false);
    double middle = (double)(range.low + range.high) / 2 * unit, error = (double)(range.high - range.low) * unit;
    double size = fmax(fabs(middle) + error, 1);
    return keep(m, (real){middle, size, .roundings = error / size / ROUNDING, .grain = 1});
}

/* Relaxed maths allows an error of 2^-11 within one turn, and any beyond. */
static const real *wave(machine *m, double (*function)(double), const real *r) {
    if (!r || r->count || r->size > M_PI) return NULL;
    return keep(m, (real){function(r->constant), 1, .roundings = (0x1p-11 + error_of(r)) / ROUNDING, .grain = 1});
}

static const form *name_of(machine *m, const real *r) {
    if (!r) return NULL;
    atom *name = new_atom(m->algebra, ATOM_UNKNOWN, range_of_type(scalar_type(T_UINT)));
    name->real = r;
    return atom_form(m->algebra, name);
}

/* Where paths join, the names become a choice. */
static const real *named(machine *m, const form *name, int depth) {
    if (name->count != 1 || name->constant || name->terms[0].factor != 1) return NULL;
    const atom *a = name->terms[0].atom;
    if (a->kind != ATOM_CHOICE || depth == DEEPEST_CHOICE) return a->real;
    return chosen(m, a->test, named(m, a->yes, depth + 1), named(m, a->no, depth + 1));
}

typedef enum real_function {
    ROUND,
    LESSER,
    GREATER,
    BETWEEN,
    MAGNITUDE,
    MULTIPLY_ADD,
    BLEND,
    RISING,
    WAVE
} real_function;

typedef struct known_function {
    const char *name;
    real_function kind;
    char rounding;
    double (*compute)(double);
} known_function;

static const known_function *find_function(const builtin *b) {
    static const known_function known[] = {{"floor", ROUND, .rounding = 'n'}, {"ceil", ROUND, .rounding = 'p'},
                                           {"trunc", ROUND, .rounding = 'z'}, {"rint", ROUND, .rounding = 'e'},
                                           {"round", ROUND, .rounding = 'e'}, {"fmin", .kind = LESSER},
                                           {"min", .kind = LESSER},           {"fmax", .kind = GREATER},
                                           {"max", .kind = GREATER},          {"clamp", .kind = BETWEEN},
                                           {"fabs", .kind = MAGNITUDE},       {"mad", .kind = MULTIPLY_ADD},
                                           {"fma", .kind = MULTIPLY_ADD},     {"mix", .kind = BLEND},
                                           {"sqrt", RISING, .compute = sqrt}, {"exp", RISING, .compute = exp},
                                           {"exp2", RISING, .compute = exp2}, {"log", RISING, .compute = log},
                                           {"log2", RISING, .compute = log2}, {"sin", WAVE, .compute = sin},
                                           {"cos", WAVE, .compute = cos}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (same_text(b->name, known[i].name)) return &known[i];
    return NULL;
}

static bool is_followed(const type *t) { return is_number(lane_type(t)) && lane_type(t)->kind != T_HALF; }

bool follows_reals(const ir_op *op) {
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (!is_followed(op->args[i]->type)) return false;
    if (!op->result || !is_followed(op->result->type) || lane_type(op->result->type)->kind == T_BOOL) return false;
    if (op->code == IR_OPERATE) return !is_comparison(op->op);
    if (op->code == IR_BUILTIN) return op->builtin->kind == B_CONVERT || find_function(op->builtin);
    return op->code >= IR_REAL && op->code <= IR_INSERT && !op->varies_by_driver;
}

static const real *apply_function(machine *m, const known_function *f, const real *const args[3]) {
    switch (f->kind) {
    case ROUND: return from_integer(m, rounded(m, args[0], f->rounding));
    case LESSER: return lesser(m, args[0], args[1]);
    case GREATER: return greater(m, args[0], args[1]);
    case MAGNITUDE: return greater(m, args[0], negated(m, args[0]));
    case MULTIPLY_ADD: return sum(m, product(m, args[0], args[1]), args[2]);
    case BLEND: return sum(m, args[0], product(m, sum(m, args[1], negated(m, args[0])), args[2]));
    case RISING: return risen(m, f->compute, args[0]);
    case WAVE: return wave(m, f->compute, args[0]);
    default: {
        const real *room = sum(m, args[2], negated(m, args[1])); /* without any, the result is undefined */
        if (!room || bounds_here(m, fixed(m, room)).low < 0) return NULL;
        return lesser(m, greater(m, args[0], args[1]), args[2]);
    }
    }
}

static const real *apply_operation(machine *m, operation op, const real *a, const real *b) {
    switch (op) {
    case OP_NEGATE: return negated(m, a);
    case OP_ADD: return sum(m, a, b);
    case OP_SUB: return sum(m, a, negated(m, b));
    case OP_MUL: return product(m, a, b);
    case OP_DIV: return product(m, a, reciprocal(m, b));
    default: return NULL;
    }
}

/* Beyond the type's range, only a conversion that saturates is defined. */
static const form *to_integer(machine *m, const ir_op *op, const real *r) {
    const builtin *b = op->code == IR_BUILTIN ? op->builtin : NULL;
    const form *f = rounded(m, r, (char)(b && b->rounding ? b->rounding : 'z'));
    if (!f) return NULL;
    interval allowed = range_of_type(lane_type(op->result->type)), found = bounds_here(m, f);
    if (found.low >= allowed.low && found.high <= allowed.high) return f;
    return b && b->saturates ? saturated(m, f, lane_type(op->result->type)) : NULL;
}

const condition *compare_reals(machine *m, operation op, const form *a, const form *b) {
    const real *x = named(m, a, 0), *y = x ? named(m, b, 0) : NULL;
    return y ? compare(m, op, scalar_type(T_LONG), fixed(m, x), fixed(m, y)) : unknown_condition(m->algebra);
}

const form *evaluate_real(machine *m, const ir_op *op, int lane) {
    if (!follows_reals(op)) return NULL;
    bool gives_integer = is_integer(lane_type(op->result->type));
    m->survey->has_real_index |= gives_integer && matters(m, op->args[0]);
    if (!m->survey->is_informed) return NULL;
    if (op->code == IR_REAL) return name_of(m, constant_real(m, op->real));
    const real *args[3] = {0};
    for (uint32_t i = 0; i < MIN(op->arg_count, COUNT_OF(args)); i++) {
        const type *t = lane_type(op->args[i]->type);
        const form *f = value_in(m, op->args[i])[is_vector(op->args[i]->type) ? lane : 0].form;
        args[i] = is_real(t) ? named(m, f, 0) : from_integer(m, exact(m, f, t));
    }
    if (gives_integer) return to_integer(m, op, args[0]);
    if (op->code == IR_OPERATE) return name_of(m, apply_operation(m, op->op, args[0], args[1]));
    if (op->code == IR_BUILTIN && op->builtin->kind != B_CONVERT)
        return name_of(m, apply_function(m, find_function(op->builtin), args));
    real converted = args[0] ? *args[0] : (real){0};
    converted.roundings++;
    return args[0] ? name_of(m, keep(m, converted)) : NULL;
}

const form *real_argument(machine *m, const type *t, int64_t bits) {
    float narrow;
    double full;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&full, &bits, sizeof full);
    return name_of(m, constant_real(m, t->kind == T_FLOAT ? narrow : full));
}
