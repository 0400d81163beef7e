#include "lang/checked_text.h"

#include "lang/deep.h"
#include "lang/patch.h"
#include "lang/walk.h"

enum { USE_NONE = 0, USE_READ = 1, USE_WRITE = 2, USE_ATOMIC = 4, USE_BY_GROUP = 8 };

typedef struct checker {
    patcher patcher;
    checked_text result;
    writer copies; /* a function for each async copy */
} checker;

#define LONGS(member) (offsetof(checks, member) / sizeof(int64_t))

static const char runtime[] =
    "ulong yoke_enter(ulong address, long kernel_index, int param, __global long *c) {\n"
    "    if (!address || c[1] != kernel_index) return address;\n"
    "    long region = c[YOKE_PARAMS + 2 * param], offset = c[YOKE_PARAMS + 2 * param + 1];\n"
    "    c[YOKE_REGIONS + 8 * region] = address - offset;\n"
    "    return ((ulong)(region + 1) << 56) + (1UL << 55) + offset;\n"
    "}\n"
    "long yoke_item(void) {\n"
    "    return ((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + get_global_id(1) - "
    "get_global_offset(1)) *\n"
    "           get_global_size(0) + get_global_id(0) - get_global_offset(0);\n"
    "}\n"
    "int yoke_judge(long offset, long size, int use, __global long *r, __global long *c) {\n"
    "    if (offset < 0 || offset > r[1] - size) return YOKE_OUTSIDE;\n"
    "    if (r[5] && (use & 1)) return YOKE_READS_OUTPUT;\n"
    "    for (long i = 0; r[5] && i < size; i++) ((__global char *)c)[r[5] + offset + i] = 1;\n"
    "    if (r[6] && (use & 6) == 2) return YOKE_NOT_ATOMIC;\n"
    "    if ((!r[2] && !r[4]) || (use & 8)) return 0;\n"
    "    long item = yoke_item(), halo = use & 2 ? 0 : r[3];\n"
    "    long start = r[4] ? c[r[4] + 2 * item] : item * r[2], end = r[4] ? c[r[4] + 2 * item + 1] : start + r[2];\n"
    "    return offset < start - halo || offset + size > end + halo ? YOKE_UNDECLARED : 0;\n"
    "}\n"
    "ulong yoke_check(ulong address, long size, int use, int site, ulong sink, bool may_be_static, __global long *c) "
    "{\n"
    "    long region = (long)(address >> 56) - 1, offset = (long)(address & ((1UL << 56) - 1)) - (1L << 55);\n"
    "    if (region < 0 && may_be_static && address > 4096) return address;\n"
    "    __global long *r = c + YOKE_REGIONS + 8 * (region & 127);\n"
    "    int kind = region < 0 || region >= 127 || !r[0] ? YOKE_WILD : yoke_judge(offset, size, use, r, c);\n"
    "    uint item = min(yoke_item(), 0xfffffffeL);\n"
    "    if (kind && item < atomic_min((__global uint *)c, item)) {\n"
    "        __global long *f = c + YOKE_FAULTS + 6 * (atomic_inc((__global uint *)c + 1) % YOKE_FAULTS_KEPT);\n"
    "        f[0] = kind, f[1] = yoke_item(), f[2] = site, f[3] = region, f[4] = offset, f[5] = use & 2;\n"
    "    }\n"
    "    return kind == YOKE_WILD || kind == YOKE_OUTSIDE ? sink : r[0] + offset;\n"
    "}\n";

static const char *entered(patcher *p, const function *kernel, size_t param, const char *given) {
    return arena_format(p->arena, "yoke_enter((ulong)%s, %u, %zu, yoke_checks)", given, kernel->lowered->index, param);
}

static bool is_array_space(uint8_t space) { return space == SPACE_GLOBAL || space == SPACE_CONSTANT; }

/* yoke_check's arguments after the address. */
static const char *check_args(checker *c, const char *size, int use, uint8_t space, const token *at) {
    ARENA_PUSH(c->patcher.arena, c->result.sites, at->at);
    return arena_format(c->patcher.arena, ", %s, %d, %zu, %s, yoke_checks)", size, use, c->result.sites.count - 1,
                        space == SPACE_GLOBAL ? "(ulong)(yoke_checks + YOKE_SINK), 0" : "(ulong)yoke_zeros, 1");
}

static const char *sized_check_args(checker *c, int64_t size, int use, uint8_t space, const token *at) {
    c->result.sink_bytes = MAX(c->result.sink_bytes, (int64_t)round_up((uint64_t)size, WIDEST_ALIGNMENT));
    return check_args(c, arena_format(c->patcher.arena, "%" PRId64, size), use, space, at);
}

static const char *cast_to(checker *c, const type *t, qualifiers quals, const token *at) {
    if (!t->name && !is_pointer(t)) error_at(c->patcher.arena, at->at, "verify mode needs this type to have a name");
    return arena_format(c->patcher.arena, "(%s %s__%s *)", type_text(c->patcher.arena, t),
                        quals.is_volatile ? "volatile " : "", space_name(quals.space));
}

static void check_lvalue(checker *c, const expr *e, int use) {
    arena *a = c->patcher.arena;
    wrap(&c->patcher, e->first, e->last,
         arena_format(a, "(*%syoke_check((ulong)&(", cast_to(c, e->type, e->quals, e->first)),
         arena_format(a, ")%s)", sized_check_args(c, e->type->size, use, e->quals.space, e->first)));
}

static void check_pointer(checker *c, const expr *e, int use) {
    arena *a = c->patcher.arena;
    const type *t = e->type;
    wrap(&c->patcher, e->first, e->last,
         arena_format(a, "%syoke_check((ulong)(", cast_to(c, t->element, t->pointee, e->first)),
         arena_format(a, ")%s", sized_check_args(c, t->element->size, use, t->pointee.space, e->first)));
}

/* vload4(i, p) becomes vload4(0, check(i * stride + p)). */
static void check_vector_access(checker *c, const expr *call) {
    arena *a = c->patcher.arena;
    const builtin *b = call->builtin;
    const expr *index = call->args.items[call->args.count - 2], *pointer = call->args.items[call->args.count - 1];
    const type *t = pointer->type;
    int64_t size = t->element->size * b->lanes, stride = b->aligned && b->lanes == 3 ? size / 3 * 4 : size;
    wrap(&c->patcher, index->first, pointer->last,
         arena_format(a, "0, %syoke_check((ulong)(", cast_to(c, t->element, t->pointee, call->first)),
         arena_format(
             a, ")%s",
             sized_check_args(c, size, b->kind == B_VLOAD ? USE_READ : USE_WRITE, t->pointee.space, call->first)));
    edit_at(&c->patcher, pointer->first - 1)->instead = arena_format(a, ") * %" PRId64 " + (ulong)(", stride);
}

/* A bad copy moves nothing. */
static void check_async_copy(checker *c, const expr *call) {
    arena *a = c->patcher.arena;
    bool writes = call->args.items[0]->type->pointee.space == SPACE_GLOBAL, is_strided = call->args.count == 5;
    const char *element = call->args.items[0]->type->element->name, *array = writes ? "to" : "from";
    size_t site = c->result.sites.count;
    const char *size = arena_format(a, "sizeof *to, %d, %zu", (writes ? USE_WRITE : USE_READ) | USE_BY_GROUP, site);
    ARENA_PUSH(a, c->result.sites, call->first->at);
    write_format(
        &c->copies,
        "event_t yoke_copy%zu(__%s %s *to, const __%s %s *from, size_t n, %sevent_t e, __global long *yoke_checks) {\n"
        "    ulong real = (ulong)(yoke_checks + YOKE_SINK), sink = real, step = %s;\n"
        "    for (size_t i = n; i-- > 0 && n;)\n"
        "        if ((real = yoke_check((ulong)(%s + i * step), %s, sink, 0, yoke_checks)) == sink) n = 0;\n"
        "    %s = (__global %s *)real;\n    return %s(to, from, n, %se);\n}\n",
        site, writes ? "global" : "local", element, writes ? "local" : "global", element,
        is_strided ? "size_t stride, " : "", is_strided ? "stride" : "1", array, size, array, element,
        call->builtin->name, is_strided ? "stride, " : "");
    const token *name = call->first, *close = call->args.items[call->args.count - 1]->last + 1;
    while (name->word->code == '(') name++;
    edit_at(&c->patcher, name)->instead = arena_format(a, "yoke_copy%zu", site);
    edit_at(&c->patcher, close)->before = ", yoke_checks";
}

static void check_builtin(checker *c, const expr *call) {
    builtin_kind kind = call->builtin->kind;
    if (kind == B_ASYNC_COPY) return check_async_copy(c, call);
    for (size_t i = kind == B_PRINTF; i < call->args.count && kind != B_PREFETCH; i++) {
        const expr *arg = call->args.items[i];
        if (!is_pointer(arg->type) || !is_array_space(arg->type->pointee.space)) continue;
        if (kind == B_VLOAD || kind == B_VSTORE)
            check_vector_access(c, call);
        else if (kind != B_PRINTF)
            check_pointer(c, arg, kind == B_ATOMIC ? USE_READ | USE_WRITE | USE_ATOMIC : USE_WRITE);
        else if (arg->type->element->size == 1 && arg->type->element->name)
            check_pointer(c, arg, USE_READ);
    }
}

static void visit_read(void *c, const expr *e);

static void visit(checker *c, const expr *e, int use) {
    if (!e) return;
    if (indexed_vector(e)) {
        visit(c, indexed_vector(e), use);
        return visit(c, e->left->right, USE_READ);
    }
    bool is_place = e->is_lvalue && (e->kind == E_DEREF || e->kind == E_MEMBER);
    if (is_place && use && is_array_space(e->quals.space) && e->type->kind != T_ARRAY) check_lvalue(c, e, use);
    if (e->kind == E_BUILTIN) check_builtin(c, e);
    if (e->kind == E_BLOCK) walk_statements(e->block, visit_read, c);
    if (e->kind == E_LITERAL) walk_initials(e->variable, visit_read, c);
    visit(c, e->left,
          e->kind == E_ADDRESS || (is_place && e->kind == E_MEMBER) ? USE_NONE
          : e->kind == E_SWIZZLE                                    ? use
          : e->kind == E_ASSIGN                                     ? USE_WRITE | (e->updates ? USE_READ : 0)
                                                                    : USE_READ);
    visit(c, e->right, USE_READ);
    visit(c, e->other, USE_READ);
    for (size_t i = 0; i < e->args.count; i++) visit(c, e->args.items[i], USE_READ);
}

static void visit_read(void *c, const expr *e) { visit(c, e, USE_READ); }

static void visit_functions(void *user) {
    checker *c = user;
    const tree *all = &c->patcher.unit->tree;
    for (size_t i = 0; i < all->functions.count; i++) walk_statements(all->functions.items[i]->body, visit_read, c);
}

checked_text write_checked_text(arena *a, const unit *u) {
    checker c = {start_patching(u, a, true), {.sink_bytes = WIDEST_ALIGNMENT}, {.arena = a}};
    patcher *p = &c.patcher;
    p->hidden_params = "__global long *yoke_checks";
    p->hidden_args = "yoke_checks";
    p->moved_pointer = entered;
    pass_hidden_arguments(p);
    write_text(&c.copies, "");
    run_deep(a, visit_functions, &c);
    write_format(
        &p->text,
        "enum { YOKE_FAULTS = %zu, YOKE_PARAMS = %zu, YOKE_REGIONS = %zu, YOKE_SINK = %zu, YOKE_FAULTS_KEPT = %d };\n"
        "enum { YOKE_OUTSIDE = %d, YOKE_UNDECLARED, YOKE_READS_OUTPUT, YOKE_NOT_ATOMIC, YOKE_WILD };\n"
        "__constant long16 yoke_zeros[%" PRId64 "] = {(long16)0};\n%s%s",
        LONGS(faults), LONGS(params), LONGS(regions), LONGS(sink), FAULTS_KEPT, FAULT_OUTSIDE,
        c.result.sink_bytes / WIDEST_ALIGNMENT, runtime, c.copies.text);
    c.result.text = finish_patching(p);
    return c.result;
}
