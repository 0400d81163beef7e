#include "lang/supplied_text.h"

#include "base/hash.h"
#include "lang/library/library.h"

typedef struct supplier {
    patcher *patcher;
    writer *out;
    map written; /* by name */
} supplier;

/* NVIDIA's mem_fence orders accesses only for the group. */
static const char fences[] = "void yoke_group_fence(void) { mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }\n"
                             "void yoke_fence(void) {\n"
                             "#ifdef __NV_CL_C_VERSION\n"
                             "    __asm__ __volatile__(\"membar.gl;\" ::: \"memory\");\n"
                             "#endif\n"
                             "    yoke_group_fence();\n"
                             "}\n";

static const char wide_atomics[] =
    "#ifdef cl_khr_int64_base_atomics\n#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n#endif\n"
    "#ifdef cl_khr_int64_extended_atomics\n#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n#endif\n";

static const char global_linear_id[] = "size_t yoke_get_global_linear_id(ulong16 r) {\n"
                                       "    return ((yoke_global_id(2, r) - r.sb) * r.s7 + yoke_global_id(1, r) - "
                                       "r.sa) * r.s6 + yoke_global_id(0, r) - r.s9;\n"
                                       "}\n";

static const char local_linear_id[] =
    "size_t yoke_get_local_linear_id(void) {\n"
    "    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);\n"
    "}\n";

static bool is_new(supplier *s, const char *name) {
    void **place = map_place(s->out->arena, &s->written, hash_bytes(name, strlen(name)) | 1);
    bool was_missing = !*place;
    *place = s;
    return was_missing;
}

static void write_once(supplier *s, const char *text) {
    if (is_new(s, text)) write_text(s->out, text);
}

/* `at` points to the bits of a0, and the statements leave the result in `result`. */
static void write_atomic(writer *w, const expr *call) {
    const char *action = call->builtin->operation;
    const type *pointer = call->args.items[0]->type, *t = pointer->element;
    const char *bits = integer_type(t->size, is_signed(t))->name, *prefix = t->size == 8 ? "atom" : "atomic";
    const char *space = space_name(pointer->pointee.space);
    write_format(w, "    volatile __%s %s *at = (volatile __%s %s *)a0;\n", space, bits, space, bits);
    if (same_text(action, "init")) return write_format(w, "    *at = as_%s(a1);\n", bits);
    if (same_text(action, "set") || same_text(action, "clear"))
        return write_format(w, "    bool result = atomic_xchg(at, %d);\n", same_text(action, "set"));
    if (same_text(action, "load"))
        return write_format(w, "    %s result = as_%s(%s_add(at, (%s)0));\n", t->name, t->name, prefix, bits);
    if (same_text(action, "compare"))
        return write_format(w,
                            "    %s expected = as_%s(*a1), old = %s_cmpxchg(at, expected, as_%s(a2));\n"
                            "    bool result = old == expected;\n    if (!result) *a1 = as_%s(old);\n",
                            bits, bits, prefix, bits, t->name);
    if (!is_real(t) || same_text(action, "xchg"))
        return write_format(w, "    %s result = as_%s(%s_%s(at, as_%s(a1)));\n", t->name, t->name, prefix, action,
                            bits);
    const char *next = same_text(action, "add")   ? "result + a1"
                       : same_text(action, "sub") ? "result - a1"
                       : same_text(action, "min") ? "fmin(result, a1)"
                                                  : "fmax(result, a1)";
    write_format(w,
                 "    %s result;\n    %s old, seen = *at;\n    do result = as_%s(old = seen);\n"
                 "    while ((seen = %s_cmpxchg(at, old, as_%s(%s))) != old);\n",
                 t->name, bits, t->name, prefix, bits, next);
}

static void write_work(writer *w, const expr *call) {
    const type *t = call->type;
    switch (call->builtin->kind) {
    case B_ATOMIC: return write_atomic(w, call);
    case B_BARRIER: return write_text(w, "    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n");
    case B_COLLECTIVE:
        write_format(w, "    %s result = yoke_%s_%s(scratch", t->name, call->builtin->name, t->name);
        for (size_t i = 0; i + 1 < strlen(call->builtin->signature); i++)
            write_format(w, i < call->args.count ? ", a%zu" : ", 0", i);
        return write_text(w, ");\n");
    case B_PURE: {
        const char *bits = vector_type(integer_type(lane_type(t)->size, false), lanes_of(t))->name;
        return write_format(
            w, "    %s x = as_%s(a0), below = ~x & (x - (%s)1);\n    %s result = as_%s(popcount(below));\n", bits, bits,
            bits, t->name, t->name);
    }
    default: return;
    }
}

/* All of a function but its name. */
static const char *function_for(arena *a, const expr *call) {
    ordering order = call->builtin->ordering;
    const char *fence = order.is_in_group ? "    yoke_group_fence();\n" : "    yoke_fence();\n";
    writer w = {.arena = a};
    for (size_t i = 0; i < call->args.count; i++) {
        const type *t = call->args.items[i]->type;
        write_text(&w, i ? ", " : "(");
        if (is_pointer(t))
            write_format(&w, "%svolatile __%s %s *a%zu", i ? "" : "const ", space_name(t->pointee.space),
                         t->element->name, i);
        else
            write_format(&w, "%s a%zu", t->name, i);
    }
    write_format(&w, "%s) {\n%s", call->builtin->kind == B_COLLECTIVE ? ", __local ulong *scratch" : "",
                 order.releases ? fence : "");
    write_work(&w, call);
    write_format(&w, "%s%s}\n", order.acquires ? fence : "", call->type->kind == T_VOID ? "" : "    return result;\n");
    return w.text;
}

static const char *supply_function(supplier *s, const expr *call) {
    const builtin *b = call->builtin;
    arena *a = s->out->arena;
    if (b->ordering.acquires || b->ordering.releases) write_once(s, fences);
    if (b->kind == B_ATOMIC) write_once(s, wide_atomics);
    if (b->kind == B_COLLECTIVE) {
        if (is_new(s, call->type->name)) library_write(s->out, "group.cl", call->type);
        s->patcher->has_scratch = true;
        edit_at(s->patcher, call->last)->before = ", yoke_scratch";
    }
    const char *rest = function_for(a, call);
    const char *name = arena_format(a, "yoke_%s_%" PRIx64, b->name, (uint64_t)hash_bytes(rest, strlen(rest)));
    if (is_new(s, name)) write_format(s->out, "%s %s%s", call->type->name, name, rest);
    return name;
}

/* Returns the name to call. */
static const char *supply(supplier *s, const expr *call) {
    switch (call->builtin->kind) {
    case B_LOCAL_SIZE: return "get_local_size";
    case B_LOCAL_LINEAR_ID: write_once(s, local_linear_id); return "yoke_get_local_linear_id";
    case B_GLOBAL_LINEAR_ID:
        write_once(s, global_linear_id);
        edit_at(s->patcher, call->last)->before = "yoke_range";
        return "yoke_get_global_linear_id";
    default: return call->builtin->kind == B_BARRIER && call->args.count == 1 ? "barrier" : supply_function(s, call);
    }
}

void supply_later_features(patcher *p) {
    const tree *t = &p->unit->tree;
    supplier s = {p, .out = &p->text};
    for (size_t i = 0; i < t->respellings.count; i++) {
        respelling each = t->respellings.items[i];
        if (each.text)
            edit_at(p, each.token)->instead = each.text;
        else
            edit_at(p, each.token)->before = "__constant ";
    }
    for (size_t i = 0; i < t->calls.count; i++) {
        const expr *call = t->calls.items[i];
        if (call->kind == E_BUILTIN && call->builtin->is_supplied) edit_at(p, call->first)->instead = supply(&s, call);
    }
}
