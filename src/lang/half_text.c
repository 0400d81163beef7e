#include "lang/half_text.h"

#include "lang/library/library.h"
#include "lang/walk.h"

#define TEXT(p, ...) arena_format((p)->arena, __VA_ARGS__)

static const int widths[] = {2, 3, 4, 8, 16};

static void write_lanewise(writer *w, const char *to, const char *name, const char *from, int lanes) {
    write_format(w, "%s%d %s%d(%s%d x) { return (%s%d)(", to, lanes, name, lanes, from, lanes, to, lanes);
    for (int i = 0; i < lanes; i++) write_format(w, "%s%s(x.s%x)", i ? ", " : "", name, (unsigned)i);
    write_text(w, "); }\n");
}

void write_half_prelude(writer *w, bool emulates) {
    if (!emulates)
        return write_text(w, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#define YOKE_HALF_AS_FLOAT (float)\n");
    library_write(w, "half.cl", scalar_type(T_FLOAT));
    write_text(w, "#ifdef cl_khr_fp64\n");
    library_write(w, "half.cl", scalar_type(T_DOUBLE));
    write_text(w, "#else\n");
    for (const char *mode = "ezpn"; *mode; mode++)
        write_format(w, "#define yoke_store_half_rt%c_double yoke_store_half_rt%c_float\n", *mode, *mode);
    write_text(w, "#endif\n#define YOKE_HALF_AS_FLOAT yoke_load_half_float\n"
                  "#define yoke_wide yoke_load_half_float\n#define yoke_narrow yoke_store_half_rte_float\n"
                  "typedef half yoke_stored_half;\n#define half ushort\n#undef as_half\n#define as_half as_ushort\n");
    for (const int *n = widths; n < widths + COUNT_OF(widths); n++) {
        write_format(w, "#define half%d ushort%d\n#undef as_half%d\n#define as_half%d as_ushort%d\n", *n, *n, *n, *n,
                     *n);
        write_lanewise(w, "float", "yoke_wide", "ushort", *n);
        write_lanewise(w, "ushort", "yoke_narrow", "float", *n);
    }
}

static const char *width_of(const type *t) { return t->name + strlen(lane_type(t)->name); }

/* The function that converts, or nothing. Only scalars change their type without a built-in. */
static const char *converter(patcher *p, const type *from, const type *to) {
    if (has_halves(from) == has_halves(to) || to->kind == T_VOID) return "";
    if (has_halves(from)) return TEXT(p, "yoke_wide%s", width_of(from));
    return from->kind == T_DOUBLE ? "yoke_store_half_rte_double" : TEXT(p, "yoke_narrow%s", width_of(from));
}

static const char *widener(patcher *p, const type *t) { return converter(p, t, computed_type(t)); }
static const char *narrower(patcher *p, const type *t) { return converter(p, computed_type(t), t); }

static void pass_to(patcher *p, const char *function, const expr *e) {
    if (*function) wrap(p, e->first, e->last, TEXT(p, "%s((", function), "))");
}

static void refuse(patcher *p, const expr *e) {
    write_line_directive(&p->text, e->first->at);
    write_text(&p->text, "#error this use of half needs a driver with cl_khr_fp16\n");
}

static const char *lane_of(patcher *p, const char *name, const type *t, int lane) {
    return is_vector(t) ? TEXT(p, "%s.s%x", name, (unsigned)lane) : name;
}

/* Of one lane, or of whole vectors if `lane` is negative. */
static const char *call_on_floats(patcher *p, const expr *call, int lane) {
    const builtin *b = call->builtin;
    const char *own = library_name_for_half(p->arena, b->name);
    writer w = {.arena = p->arena};
    if (b->kind != B_CONVERT)
        write_format(&w, own == b->name ? "%s(" : "yoke_%s_float(", own);
    else if (has_halves(call->type))
        write_format(&w, "yoke_store_half_rt%c_%s(", b->rounding ? b->rounding : 'e',
                     lane_type(call->args.items[0]->type)->kind == T_DOUBLE ? "double" : "float");
    else
        write_format(&w, "convert_%s%s(", lane_type(call->type)->name,
                     b->name + strlen("convert_") + strcspn(b->name + strlen("convert_"), "_"));
    for (size_t i = 0; i < call->args.count; i++) {
        const type *t = call->args.items[i]->type;
        const char *name = is_pointer(t) ? "&second" : TEXT(p, "a%zu", i);
        write_format(&w, "%s%s(%s)", i ? ", " : "", widener(p, lane < 0 ? t : lane_type(t)),
                     lane < 0 ? name : lane_of(p, name, t, lane));
    }
    write_text(&w, ")");
    return w.text;
}

static void write_lane(patcher *p, const expr *call, int lane) {
    const builtin *b = call->builtin;
    const type *last = call->args.items[call->args.count - 1]->type, *result = lane_type(call->type);
    write_format(&p->text, "    %s = %s(%s);\n", lane_of(p, "result", call->type, lane),
                 b->signature[0] == 'R' && is_vector(call->type) ? "-"
                 : b->kind == B_CONVERT                          ? ""
                                                                 : narrower(p, result),
                 same_text(b->name, "nan") ? "NAN" : call_on_floats(p, call, lane));
    if (is_pointer(last))
        write_format(&p->text, "    %s = %s(second);\n",
                     lane_of(p, TEXT(p, "(*a%zu)", call->args.count - 1), last->element, lane),
                     narrower(p, lane_type(last->element)));
}

static void write_builtin(patcher *p, const expr *call, size_t number) {
    const type *last = call->args.items[call->args.count - 1]->type;
    write_format(&p->text, "%s %s(", call->type->name,
                 edit_at(p, call->first)->instead = TEXT(p, "yoke_on_halves%zu", number));
    for (size_t i = 0; i < call->args.count; i++)
        write_format(&p->text, "%s%s a%zu", i ? ", " : "", type_text(p->arena, call->args.items[i]->type), i);
    write_format(&p->text, ") {\n    %s result;\n", call->type->name);
    if (is_pointer(last)) write_format(&p->text, "    %s second;\n", computed_type(lane_type(last->element))->name);
    if (takes_whole_vectors(call->builtin))
        write_format(&p->text, "    result = %s(%s);\n", narrower(p, call->type), call_on_floats(p, call, -1));
    else
        for (int lane = 0; lane < lanes_of(call->type); lane++) write_lane(p, call, lane);
    write_text(&p->text, "    return result;\n}\n");
}

/* The other built-ins only move bits. */
static bool computes_on_halves(const expr *call) {
    builtin_kind kind = call->builtin->kind;
    return (kind == B_PURE || kind == B_CONVERT || (kind >= B_MIN && kind <= B_CLAMP)) &&
           !same_text(call->builtin->name, "bitselect") &&
           (has_halves(call->type) || has_halves(call->args.items[0]->type));
}

/* An overload for half might be taken for one for ushort. */
static void rename_overload(patcher *p, const function *f, const token *name) {
    for (size_t i = 0; (f->is_overloadable || f->overload) && i < f->type->params.count; i++) {
        const type *t = f->type->params.items[i]->type;
        while (t->element) t = t->element;
        if (has_halves(t))
            edit_at(p, name)->instead = TEXT(p, "%s_yoke_half%td", f->name->text, f->token - p->unit->tokens.items);
    }
}

static void visit(void *user, const expr *e);

static void emulate_update(patcher *p, const expr *e, assignment_text text) {
    const type *t = text.operation->type, *whole = text.whole->type;
    if (indexed_vector(text.whole)) return refuse(p, e);
    int length = text.operand ? (int)text.op->word->length - 1 : 1;
    const char *old = TEXT(p, "%s(%s(yoke_old))", widener(p, t), converter(p, e->type, t));
    const char *by = text.operand ? TEXT(p, "%s(yoke_by)", widener(p, t)) : "1";
    const char *next =
        TEXT(p, "%s(%s(%s %.*s %s))", converter(p, t, e->type), narrower(p, t), old, length, text.op->word->text, by);
    /* What goes is the operator, the lanes and brackets, none of which other patches have touched. */
    for (const token *each = text.first; each <= (text.operand ? text.op : text.last); each++)
        if (each < text.whole->first || each > text.whole->last) edit_at(p, each)->instead = "";
    wrap(p, text.first, text.last,
         TEXT(p, "({ %s__%s %s *yoke_at = &(", text.whole->quals.is_volatile ? "volatile " : "",
              space_name(text.whole->quals.space), whole->name),
         TEXT(p, "); %s yoke_old = (*yoke_at)%s, yoke_new = (*yoke_at)%s = %s; yoke_%s; })", e->type->name, text.lanes,
              text.lanes, next, e->yields_old ? "old" : "new"));
    if (text.operand) edit_at(p, text.op)->instead = TEXT(p, "); %s yoke_by = (", t->name);
    visit(p, text.whole);
    if (text.operand) visit(p, text.operand);
}

static void emulate_operation(patcher *p, const expr *e) {
    /* A test for truth compares with a zero that no token spells. Only `!` has a token at all. */
    bool is_test = e->right && e->right->last == e->left->last;
    bool has_prefix = !e->right || (is_test && e->op == OP_EQ);
    /* Its own span may have come to include a cast. */
    pass_to(p,
            has_halves(e->type)  ? narrower(p, e->type)
            : is_vector(e->type) ? TEXT(p, "convert_%s", e->type->name)
                                 : "",
            &(expr){.first = e->left->first - has_prefix, .last = (e->right ? e->right : e->left)->last});
    if (is_test && !has_prefix) wrap(p, e->left->first, e->left->last, "(", " != 0)");
    pass_to(p, widener(p, e->left->type), e->left);
    visit(p, e->left);
    if (!e->right || is_test) return;
    pass_to(p, widener(p, e->right->type), e->right);
    visit(p, e->right);
}

/* A constant may have to stay one. Lanes that an initialiser leaves out have no tokens. */
static bool emulate_constant(patcher *p, const expr *e) {
    constant value;
    if (e->type->kind != T_HALF || e->is_lvalue || !evaluate_constant(e, 0, &value)) return false;
    if (e->first->word->code == '}') return true;
    for (const token *t = e->first; t <= e->last; t++) {
        edit *each = edit_at(p, t);
        each->instead = t == e->first ? TEXT(p, "((ushort)%d)", half_bits(value.real)) : "";
        if (t != e->first) each->before = NULL;
    }
    return true;
}

static void visit(void *user, const expr *e) {
    patcher *p = user;
    if (emulate_constant(p, e)) return;
    if ((e->kind == E_UNARY || e->kind == E_BINARY) && has_halves(e->left->type)) return emulate_operation(p, e);
    if (e->kind == E_ASSIGN && e->updates) {
        assignment_text text = spell_assignment(p->arena, e);
        if (has_halves(e->type) || has_halves(text.operation->type)) return emulate_update(p, e, text);
    }
    if (e->kind == E_VARIABLE && !e->variable->name && has_halves(e->type)) refuse(p, e); /* a ?: b */
    /* C would make an int of these. */
    if (e->type->kind == T_HALF && (e->kind == E_CHOICE || (e->kind == E_CONVERT && has_halves(e->left->type))))
        pass_to(p, "(ushort)", e);
    if (e->kind == E_CONVERT) pass_to(p, converter(p, e->left->type, e->type), e->left);
    if (e->kind == E_BUILTIN && e->builtin->half) {
        const expr *pointer = e->args.items[e->args.count - 1];
        pass_to(p, TEXT(p, "(__%s yoke_stored_half *)", space_name(pointer->type->pointee.space)), pointer);
    }
    walk_parts(e, visit, p);
}

void emulate_halves(patcher *p) {
    const tree *all = &p->unit->tree;
    for (size_t i = 0; i < all->declared.count; i++)
        rename_overload(p, all->declared.items[i].function, all->declared.items[i].name);
    for (size_t i = 0; i < all->calls.count; i++) {
        const expr *call = all->calls.items[i];
        if (call->kind == E_CALL) rename_overload(p, call->function, call->first);
        if (call->kind == E_BUILTIN && computes_on_halves(call)) write_builtin(p, call, i);
    }
    for (size_t i = 0; i < all->statics.count; i++) walk_initials(all->statics.items[i], visit, p);
    for (size_t i = 0; i < all->functions.count; i++) walk_statements(all->functions.items[i]->body, visit, p);
    for (size_t i = 0; i < all->unevaluated.count; i++)
        if (*spelling_of(p, all->unevaluated.items[i]->last))
            visit(p, all->unevaluated.items[i]); /* or it has been folded */
}
