#include "lang/opencl_text.h"

#include "lang/half_text.h"
#include "lang/patch.h"
#include "lang/print.h"
#include "lang/supplied_text.h"

static const char index_functions[] =
    "#define YOKE_PICK(v, d, x, y, z, beyond) (d == 0 ? v.x : d == 1 ? v.y : d == 2 ? v.z : beyond)\n"
    "size_t yoke_global_id(uint d, ulong16 r) { return YOKE_PICK(r, d, s0, s1, s2, 0) + get_global_id(d); }\n"
    "size_t yoke_group_id(uint d, ulong16 r) { return YOKE_PICK(r, d, s3, s4, s5, 0) + get_group_id(d); }\n"
    "size_t yoke_global_size(uint d, ulong16 r) { return YOKE_PICK(r, d, s6, s7, s8, 1); }\n"
    "size_t yoke_global_offset(uint d, ulong16 r) { return YOKE_PICK(r, d, s9, sa, sb, 0); }\n"
    "size_t yoke_num_groups(uint d, ulong4 g) { return YOKE_PICK(g, d, s0, s1, s2, 1); }\n";

/* Without fp64, a driver takes a constant such as 1.5 for a float. A record must still hold a double. */
static const char printed_double[] =
    "#ifdef cl_khr_fp64\n"
    "typedef double yoke_double;\n"
    "ulong yoke_double_bits(double x) { return as_ulong(x); }\n"
    "#else\n"
    "typedef float yoke_double;\n"
    "ulong yoke_double_bits(float x) {\n"
    "    uint size = as_uint(x) & 0x7fffffff, shift = size < 0x800000 ? clz(size) - 8 : 0;\n"
    "    ulong bias = !size ? 0 : size >= 0x7f800000 ? 1792 : 896 - shift;\n"
    "    return (ulong)(as_uint(x) >> 31) << 63 | (((ulong)(size << shift) << 29) + (bias << 52));\n"
    "}\n"
    "#endif\n";

static const char padding_guard[] = " if ((get_global_id(0) >= yoke_range.sc) | (get_global_id(1) >= yoke_range.sd) |"
                                    " (get_global_id(2) >= yoke_range.se)) return;";

static void write_print_store(writer *w, const type *t, size_t arg) {
    const type *lane = lane_type(t);
    if (is_printed_text(t)) {
        write_format(w,
                     "    *out++ = n%zu;\n    for (uint i = 0; i < n%zu; i++) ((__global char *)out)[i] = a%zu[i];\n"
                     "    out += (n%zu + 7) / 8;\n",
                     arg, arg, arg, arg);
        return;
    }
    for (int i = 0; i < lanes_of(t); i++) {
        write_format(w, "    *out++ = %s(a%zu",
                     lane->kind == T_DOUBLE ? "yoke_double_bits"
                     : has_halves(t)        ? "as_uint(YOKE_HALF_AS_FLOAT"
                     : is_real(lane)        ? "as_uint((float)"
                                            : "(ulong)",
                     arg);
        if (is_vector(t)) write_format(w, ".s%x", (unsigned)i);
        write_text(w, is_real(lane) && lane->kind != T_DOUBLE ? "));\n" : ");\n");
    }
}

/* Each call becomes a function that appends a record to the buffer. The host formats it once the chunk has ended. */
static void patch_printf(patcher *p, unit *u, const expr *call) {
    size_t index = u->print_sites.count, words = 1;
    print_site site = {.format = constant_text(p->arena, call->args.items[0])};
    writer *w = &p->text;
    write_format(w, "int yoke_print%zu(__constant char *format", index);
    for (size_t i = 1; i < call->args.count; i++) {
        const type *t = call->args.items[i]->type;
        ARENA_PUSH(p->arena, site.args, t);
        words += (size_t)lanes_of(t);
        if (is_pointer(t))
            write_format(w, ", __%s const %s *a%zu", space_name(t->pointee.space),
                         is_printed_text(t) ? "char" : "volatile void", i - 1);
        else
            write_format(w, ", %s a%zu", t->kind == T_DOUBLE ? "yoke_double" : t->name, i - 1);
    }
    write_format(w, ", __global ulong *out) {\n    uint words = %zu;\n", words);
    for (size_t i = 0; i < site.args.count; i++)
        if (is_printed_text(site.args.items[i]))
            write_format(w, "    uint n%zu = 0;\n    while (a%zu[n%zu]) n%zu++;\n    words += (n%zu + 7) / 8;\n", i, i,
                         i, i, i);
    write_format(w,
                 "    volatile __global uint *head = (volatile __global uint *)out;\n"
                 "    uint at = head[0] < %d ? atomic_add(head, words) : %d;\n"
                 "    if (at + words > %d) {\n        atomic_inc(head + 1);\n"
                 "        if (at < %d) out[1 + at] = ~0UL;\n        return -1;\n    }\n"
                 "    out += 1 + at;\n    *out++ = %zu;\n",
                 PRINT_WORDS, PRINT_WORDS, PRINT_WORDS, PRINT_WORDS, index);
    for (size_t i = 0; i < site.args.count; i++) write_print_store(w, site.args.items[i], i);
    write_text(w, "    return 0;\n}\n");
    ARENA_PUSH(p->arena, u->print_sites, site);
    edit_at(p, call->first)->instead = arena_format(p->arena, "yoke_print%zu", index);
    edit_at(p, call->last)->before = ", yoke_out";
}

static void patch_builtin(patcher *p, unit *u, const expr *call) {
    builtin_kind kind = call->builtin->kind;
    if (kind == B_PRINTF) patch_printf(p, u, call);
    if (kind != B_GLOBAL_ID && kind != B_GROUP_ID && kind != B_GLOBAL_SIZE && kind != B_GLOBAL_OFFSET &&
        kind != B_NUM_GROUPS)
        return;
    edit_at(p, call->first)->instead = arena_format(p->arena, "yoke_%s", call->builtin->name + strlen("get_"));
    edit_at(p, call->last)->before = kind == B_NUM_GROUPS ? ", yoke_groups" : ", yoke_range";
}

static const char *shifted(patcher *p, const function *kernel, size_t param, const char *given) {
    const char *space = space_name(kernel->type->params.items[param]->type->pointee.space);
    return arena_format(p->arena, "((__%s char *)%s + yoke_shift%zu)", space, given, param);
}

const char *write_plain_opencl(unit *u, bool contracts) {
    patcher p = start_patching(u, &u->arena, contracts);
    return finish_patching(&p);
}

/* Kernels with images run from a text of their own (image/), and this one must build on a driver that has none. */
static void leave_out_images(patcher *p) {
    const tree *all = &p->unit->tree;
    for (size_t i = 0; i < all->declared.count; i++) {
        const declared_function *d = &all->declared.items[i];
        for (size_t k = 0; k < d->type->params.count; k++)
            if (d->type->params.items[k]->type->kind == T_IMAGE) erase_tokens(p, d->first, d->last);
    }
}

static const char *write_patched(unit *u, bool contracts, bool emulates_halves) {
    patcher p = start_patching(u, &u->arena, contracts);
    u->print_sites.count = 0;
    if (u->tree.computes_halves) write_half_prelude(&p.text, emulates_halves);
    write_text(&p.text, index_functions);
    if (u->tree.prints) write_text(&p.text, printed_double);
    for (size_t i = 0; i < u->tree.second_longs.count; i++) edit_at(&p, u->tree.second_longs.items[i])->instead = "";
    supply_later_features(&p);
    for (size_t i = 0; i < u->tree.calls.count; i++)
        if (u->tree.calls.items[i]->kind == E_BUILTIN) patch_builtin(&p, u, u->tree.calls.items[i]);
    bool prints = u->print_sites.count;
    p.hidden_params =
        arena_format(p.arena, "ulong16 yoke_range, ulong4 yoke_groups%s", prints ? ", __global ulong *yoke_out" : "");
    p.hidden_args = prints ? "yoke_range, yoke_groups, yoke_out" : "yoke_range, yoke_groups";
    p.has_shifts = true;
    p.guard = padding_guard;
    p.moved_pointer = shifted;
    pass_hidden_arguments(&p);
    if (emulates_halves) emulate_halves(&p);
    leave_out_images(&p);
    return finish_patching(&p);
}

const char *write_patched_opencl(unit *u, bool contracts) {
    const char *text = write_patched(u, contracts, false);
    if (!u->tree.computes_halves) return text;
    return arena_format(&u->arena, "#ifdef cl_khr_fp16\n%s#else\n%s#endif\n", text, write_patched(u, contracts, true));
}
