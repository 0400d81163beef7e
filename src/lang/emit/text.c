/* Names, constants and lines. */
#include "lang/emit/printer.h"

#include "base/os.h"
#include "lang/patch.h"

enum { MOST_INDENTS = 16, BYTES_IN_A_LINE = 32 };

void print_line(printer *p, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (p->is_cuda) write_line_directive(&p->out, p->at); /* for errors and profilers */
    write_format(&p->out, "%*s", 4 * MIN(p->depth, MOST_INDENTS), "");
    write_list(&p->out, format, args);
    write_text(&p->out, "\n");
    va_end(args);
}

const char *type_name(flat_type t, bool is_vector, bool is_signed) {
    static const char *const names[][2] = {[F_BOOL] = {"vbit", "vbit"},
                                           [F_U32] = {"vu32", "vs32"},
                                           [F_U64] = {"vu64", "vs64"},
                                           [F_F32] = {"vf32", "vf32"},
                                           [F_F64] = {"vf64", "vf64"}};
    return names[t][is_signed] + !is_vector;
}

const char *stored_type(const node *access, const node *value) {
    return access->access.width == 1 ? "u8" : access->access.width == 2 ? "u16" : type_name(value->type, false, false);
}

static const char *constant_of(printer *p, const node *n) {
    if (n->type <= F_U64)
        return TEXT(p, "%" PRIu64 "%s", n->bits, n->type == F_U64 ? "ull" : n->type == F_U32 ? "u" : "");
    union {
        uint64_t bits;
        double wide;
        float single;
    } real = {n->bits};
    double value = n->type == F_F64 ? real.wide : real.single;
    if (!__builtin_isfinite(value)) return TEXT(p, "as_%s(%#" PRIx64 "u)", type_name(n->type, false, false), n->bits);
    char digits[40];
    os_format(digits, sizeof digits, n->type == F_F64 ? "%.17g" : "%.9g", value);
    const char *text = TEXT(p, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", n->type == F_F32 ? "f" : "");
    return *text == '-' ? TEXT(p, "(%s)", text) : text;
}

const char *name_of(printer *p, const node *n, int reg) {
    const char *owner = !facts_of(p->lanes, n).is_saved ? "" : facts_of(p->lanes, n).is_shared ? "g->" : "f->";
    return facts_of(p->lanes, n).varies ? TEXT(p, "%sv%u_%d", owner, n->id, reg) : TEXT(p, "%sv%u", owner, n->id);
}

const char *scalar_of(printer *p, const node *n) { return is_constant(n) ? constant_of(p, n) : name_of(p, n, 0); }

static const char *number_of(printer *p, flat_type t, int64_t value) {
    return constant_of(p, &(node){.type = t, .bits = t == F_U32 ? (uint32_t)value : (uint64_t)value});
}

const char *vector_literal(printer *p, flat_type t, const int64_t *lanes) {
    writer w = {.arena = p->arena};
    write_format(&w, "((%s){", type_name(t, true, false));
    for (int k = 0; k < 4 * p->lanes->width / bytes_of(t); k++) write_format(&w, "%s%" PRId64, k ? ", " : "", lanes[k]);
    write_text(&w, "})");
    return w.text;
}

const char *lane_of(printer *p, const node *n, int lane) {
    facts known = facts_of(p->lanes, n);
    int each = p->lanes->width / halves_of(n);
    if (known.varies) return TEXT(p, "%s[%d]", name_of(p, n, lane / each), lane % each);
    if (!known.pattern || !known.pattern->offset[lane]) return scalar_of(p, n);
    return TEXT(p, "(%s + %s)", scalar_of(p, n), number_of(p, n->type, known.pattern->offset[lane]));
}

const char *vector_of(printer *p, const node *n, int reg) {
    facts known = facts_of(p->lanes, n);
    if (known.varies) return name_of(p, n, reg);
    const char *all = TEXT(p, "splat_%s(%s)", type_name(n->type, true, false), scalar_of(p, n));
    int first = reg * p->lanes->width / halves_of(n);
    return known.pattern ? TEXT(p, "(%s + %s)", all, vector_literal(p, n->type, known.pattern->offset + first)) : all;
}

const char *mask_for(printer *p, const node *n, int reg) {
    return halves_of(n) == 1 ? TEXT(p, "m%d", reg) : TEXT(p, "half_mask(m%d, %d)", reg / 2, reg % 2);
}

void define_variable(printer *p, const char *type, const char *name, const char *value) {
    writer *home = starts_with(name, "f->") ? &p->frame : starts_with(name, "g->") ? &p->shared : NULL;
    if (!home) return print_line(p, "%s %s = %s;", type, name, value);
    write_format(home, "    %s %s;\n", type, name + strlen("f->"));
    print_line(p, "%s = %s;", name, value);
}

void define(printer *p, const node *n, int reg, const char *value) {
    const char *type = type_name(n->type, facts_of(p->lanes, n).varies, false);
    define_variable(p, type, name_of(p, n, reg),
                    value                          ? value
                    : facts_of(p->lanes, n).varies ? TEXT(p, "(%s){0}", type)
                                                   : "0");
}

/* Without printf, which would take seconds over a large table. */
static void print_bytes(printer *p, const uint8_t *bytes, int64_t count) {
    char line[4 * BYTES_IN_A_LINE], *end = line;
    for (int64_t i = 0; i < count; i++) {
        if (bytes[i] >= 100) *end++ = (char)('0' + bytes[i] / 100);
        if (bytes[i] >= 10) *end++ = (char)('0' + bytes[i] / 10 % 10);
        *end++ = (char)('0' + bytes[i] % 10);
        *end++ = ',';
    }
    write_text(&p->out, "\n    ");
    write_bytes(&p->out, line, (size_t)(end - line));
}

void print_constants(printer *p, const char *qualifiers) {
    for (size_t i = 0; i < p->kernel->storages.count; i++) {
        const variable *v = p->kernel->storages.items[i]->variable;
        if (!v->is_static) continue;
        write_format(&p->out, "%s const u8 __attribute__((aligned(%d))) memory%zu[%" PRId64 "] = {", qualifiers,
                     (int)MAX(MAX(v->type->alignment, v->quals.alignment), 4), i, v->type->size + 1);
        int64_t end = v->type->size;
        while (end && !v->bytes[end - 1]) end--;
        for (int64_t k = 0; k < end; k += BYTES_IN_A_LINE) print_bytes(p, v->bytes + k, MIN(end - k, BYTES_IN_A_LINE));
        write_text(&p->out, "0};\n");
    }
}
