/* Prints atomics: one lane after another, or one for the whole gang. */
#include "lang/emit/printer.h"

static const char *call_with(printer *p, const node *n, const char *args) {
    const char *operation = TEXT(p, "%s_%s", n->name, type_name(n->type, false, false));
    int copy = p->facts[n->id].own_copy;
    if (copy)
        return TEXT(p, "OWN_ATOMIC(%s, in->own[%d], %d, %s)", operation, copy - 1,
                    p->lanes->code.own_copies[copy - 1].reach > 0, args);
    return TEXT(p, "%s_%s(%s)", space_name(n->access.space), operation, args);
}

/* An expression of `lane`. Lanes are read from memory, which is faster than taking a register apart. */
static const char *in_each_lane(printer *p, const node *n, int part, int index) {
    const char *type = type_name(n->type, true, false);
    if (is_uniform(p->lanes, n)) return scalar_of(p, n);
    print_line(p, "%s x%d[] = {%s%s%s}; IN_MEMORY(x%d);", type, index, vector_of(p, n, part * halves_of(n)),
               halves_of(n) == 2 ? ", " : "", halves_of(n) == 2 ? vector_of(p, n, 2 * part + 1) : "", index);
    return TEXT(p, "((%s *)x%d)[lane]", type + 1, index);
}

static void print_folded(printer *p, const node *n, int part) {
    const char *type = type_name(n->type, true, false);
    uint64_t identity;
    find_identity(n->name, n->type, &identity);
    for (int reg = part * halves_of(n); reg < (part + 1) * halves_of(n); reg++)
        print_line(
            p, "%s;",
            call_with(p, n,
                      TEXT(p, "%s, fold_%s_%s(pick_%s(%s, %s, splat_%s(%#" PRIx64 ")))", scalar_of(p, n->args[0]),
                           n->name, type, type, mask_for(p, n, reg), vector_of(p, n->args[1], reg), type, identity)));
}

static void print_each_lane(printer *p, const node *n, int part) {
    const char *type = type_name(n->type, true, false), *old = TEXT(p, "old%u_%d", n->id, part), *args = "";
    const char *own = TEXT(p, "((%s *)%s)[lane]", type + 1, old);
    bool is_used = p->facts[n->id].is_used;
    if (is_used) print_line(p, "%s %s[%d] = {0};", type, old, halves_of(n));
    print_line(p, "{");
    if (p->facts[n->id].is_combined) {
        const char *addend = in_each_lane(p, n->args[1], part, 0);
        print_line(p, "%s sum = 0; EACH_RUNNING(m%d) %s = sum, sum += %s;", type + 1, part, own, addend);
        print_line(p, "sum = %s;", call_with(p, n, TEXT(p, "%s, sum", scalar_of(p, n->args[0]))));
        for (int h = 0; h < halves_of(n); h++) print_line(p, "%s[%d] += sum;", old, h);
    } else {
        for (int i = 0; i < 3 && n->args[i]; i++)
            args = TEXT(p, "%s%s%s", args, i ? ", " : "", in_each_lane(p, n->args[i], part, i));
        print_line(p, "EACH_RUNNING(m%d) %s%s%s;", part, is_used ? own : "", is_used ? " = " : "",
                   call_with(p, n, args));
    }
    print_line(p, "}");
    for (int h = 0; is_used && h < halves_of(n); h++) define(p, n, part * halves_of(n) + h, TEXT(p, "%s[%d]", old, h));
}

void print_atomic(printer *p, const node *n) {
    const facts *known = &p->facts[n->id];
    const char *args = "";
    for (int part = 0; known->varies && part < p->parts; part++)
        (known->is_combined && !known->is_used ? print_folded : print_each_lane)(p, n, part);
    if (known->varies) return;
    for (int i = 0; i < 3 && n->args[i]; i++) args = TEXT(p, "%s%s%s", args, i ? ", " : "", scalar_of(p, n->args[i]));
    define(p, n, 0, call_with(p, n, args));
}

void print_own_copies(printer *p) {
    const gang_code *code = &p->lanes->code;
    if (!code->own_copy_count) return;
    write_text(&p->out, "void yoke_own_copies(const u64 *args, int is_end, void *frames) {\n    const arguments in = "
                        "read_arguments(args);\n");
    for (unsigned i = 0; i < code->own_copy_count; i++) {
        const node *n = p->lanes->own_atomics[i];
        uint64_t identity;
        find_identity(n->name, n->type, &identity);
        print_line(p, "START_OR_END(%s, %s, %#" PRIx64 ", in.own[%u], is_end);", n->name,
                   type_name(n->type, false, false), identity, i);
    }
    write_text(&p->out, "}\n\n");
}
