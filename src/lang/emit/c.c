/* A kernel as C: the prelude, a function that runs one gang, and the loops around it. */
#include "lang/emit/emit.h"
#include "lang/emit/printer.h"
#include "lang/x86/generate.h"

extern const char c_prelude[], lanes_prelude[], c_entry[];

static const char *input_text(printer *p, const node *n) {
    static const char *const fields[] = {
        [B_GLOBAL_ID] = "at->global", [B_GLOBAL_SIZE] = "r->global", [B_GLOBAL_OFFSET] = "r->offset",
        [B_GROUP_ID] = "at->group",   [B_NUM_GROUPS] = "r->groups",  [B_LOCAL_ID] = "at->local",
        [B_LOCAL_SIZE] = "r->local"};
    if (n->code == N_ARGUMENT) return TEXT(p, "in->%s", argument_field(p, n));
    if (n->code == N_INDEX && n->bits == LANE_NUMBER) return "0";
    if (n->code == N_INDEX)
        return n->index == B_WORK_DIM ? "r->dimensions" : TEXT(p, "%s[%" PRIu64 "]", fields[n->index], n->bits);
    if (n->storage->space == SPACE_LOCAL) return TEXT(p, "at->local_memory + %" PRId64, n->storage->offset);
    return TEXT(p, "(u64)memory%u", n->storage->index);
}

/* Read once for all gangs. The compiler could not tell that the kernel's stores leave them alone. */
static void print_arguments(printer *p) {
    writer values = {.arena = p->arena};
    map seen = {0};
    write_text(&values, "0");
    write_text(&p->out, "typedef struct arguments {\n    u32 none;\n");
    for (size_t i = 0; i < p->kernel->nodes.count; i++) {
        const node *n = p->kernel->nodes.items[i];
        const char *value = n->code == N_ARGUMENT ? TEXT(p, "args[%" PRIu64 "]", n->bits) : argument_read(p, n, "args");
        const char *field = value ? argument_field(p, n) : NULL;
        void **place = field ? map_place(p->arena, &seen, hash_bytes(field, strlen(field)) | 1) : NULL;
        if (!place || (*place && same_text(*place, field))) continue;
        *place = (void *)field;
        print_line(p, "%s %s;", type_name(n->type, false, false), field);
        write_format(&values, ", %s", value);
    }
    const gang_code *code = &p->lanes->code;
    if (code->own_copy_count) print_line(p, "own_copy own[%u];", code->own_copy_count);
    for (size_t i = 0, at = p->kernel->source->params.count + 1; i < code->own_copy_count; i++, at += 2)
        write_format(&values, ", args[%u], args[%zu], args[%zu]", code->own_copies[i].param, at, at + 1);
    write_format(&p->out,
                 "} arguments;\n\nINLINE arguments read_arguments(const u64 *args) { return (arguments){%s}; }\n\n",
                 values.text);
}

static void print_settings(printer *p) {
    const lanes_kernel *l = p->lanes;
    write_format(&p->out, "\n#define PARTS %d\n#define HAS_GROUPS %d\n#define HAS_BARRIERS %d\n#define ALONG %d\n",
                 p->parts, runs_in_groups(&l->flat), p->barriers > 0, l->code.shape.along);
    write_format(
        &p->out,
        "#define HAS_FULL_COPY %d\n#define GANGS_ARE_ALIGNED %d\n#define UNROLLED _Pragma(\"GCC unroll %u\")\n",
        l->has_items_in_lanes && (!is_long(&l->flat) || l->launch.local[0]), !!(l->launch.premises & HAS_SMALL_IDS),
        copies_of_body(l, l->flat.body));
    if (l->has_phases) write_text(&p->out, "#define EACH_PHASE(X)");
    for (uint32_t i = 0; l->has_phases && i <= p->barriers; i++)
        write_format(&p->out, " X(%u)%s", i, i == p->barriers ? "\n" : "");
    for (int d = 0; d < 3; d++)
        write_format(&p->out, "#define GANG_%d %d\n#define LOCAL_%d %s\n", d, l->code.shape.items[d], d,
                     l->launch.local[d] ? TEXT(p, "%uul", l->launch.local[d]) : TEXT(p, "r->local[%d]", d));
}

static const char *running_lanes(printer *p, int part) {
    const lanes_kernel *l = p->lanes;
    const char *mask = "splat_vbit(1)";
    for (int d = 0; d < 3; d++) {
        int64_t places[MOST_GANG];
        if (l->code.shape.items[d] == 1 || (l->launch.local[d] && l->launch.local[d] % l->code.shape.items[d] == 0))
            continue;
        for (int k = 0; k < l->width; k++) places[k] = place_in_gang(l->code.shape, part * l->width + k, d);
        mask =
            TEXT(p, "%s & lanes_between(%s, at->start[%d], at->end[%d])", mask, vector_literal(p, F_U32, places), d, d);
    }
    return TEXT(p, "at->is_full ? splat_vbit(1) : %s", mask);
}

static void print_inputs(printer *p) {
    for (uint32_t i = 0; i < p->kernel->body->id; i++)
        define(p, p->kernel->nodes.items[i], 0, input_text(p, p->kernel->nodes.items[i]));
}

/* Returns the text. The body comes first, as it tells how many barriers there are. */
static const char *gang_function(printer *p, const char *name) {
    p->depth = 1;
    print_block(p, p->kernel->body);
    const char *body = p->out.text;
    p->out = (writer){.arena = p->arena};
    write_format(&p->out,
                 "BULKY u32 %s(const native_range *r, const arguments *in, const gang *at, frame *restrict f, "
                 "shared *g, u32 resume) {\n",
                 name);
    print_inputs(p);
    for (int part = 0; p->lanes->width > 1 && part < p->parts; part++)
        print_line(p, "vbit m%d = %s;", part, running_lanes(p, part));
    print_line(p, "switch (resume) {");
    for (uint32_t i = 1; i <= p->barriers; i++) print_line(p, "case %u: goto resume%u;", i, i);
    print_line(p, "}");
    const char *text = TEXT(p, "%s%s    return FINISHED;\n}\n\n", p->out.text, body);
    p->out = (writer){.arena = p->arena};
    return text;
}

static void print_fixed_value(printer *p, const node *n, bool *is_printed) {
    if (!n || !n->scope || is_constant(n) || is_printed[n->id]) return;
    is_printed[n->id] = true;
    for (int i = 0; i < 3 && is_pure(n); i++) print_fixed_value(p, n->args[i], is_printed);
    (is_pure(n) ? print_operation : print_access)(p, n);
}

static void print_inside(printer *p) {
    const lanes_kernel *l = p->lanes;
    if (!l->inner) return write_text(&p->out, "#define run_inner_gang run_gang\n#define keep_inside(r, in, at, b)\n\n");
    bool *is_printed = ARENA_NEW(p->arena, bool, l->flat.nodes.count);
    printer inner = start_printer(l->inner);
    write_text(&p->out, gang_function(&inner, "run_inner_gang"));
    write_text(&p->out,
               "INLINE void keep_inside(const native_range *r, const arguments *in, const gang *at, box *b) {\n");
    print_inputs(p);
    for (const bound *b = l->bounds; b < l->bounds + l->bound_count; b++) {
        for (int i = 0; i < b->sum.count; i++) print_fixed_value(p, b->sum.terms[i].value, is_printed);
        print_line(p, "keep_bound(b, %d, %" PRId64 "l, %s + %" PRId64 "l);", b->dimension, b->per_id,
                   address_in_lane(p, &b->sum, 0, false), b->constant);
    }
    write_text(&p->out, "}\n\n");
}

static void print_gang(printer *p) {
    const flat_kernel *k = p->kernel;
    write_text(&p->frame, "");
    write_text(&p->shared, "");
    const char *function = gang_function(p, "run_gang");
    print_settings(p);
    print_constants(p, "static");
    print_arguments(p);
    print_own_copies(p);
    write_format(&p->out, "typedef struct shared {\n    u32 none;\n%s} shared;\n\n", p->shared.text);
    write_format(&p->out, "typedef struct frame {\n    u32 resume;\n%s", p->frame.text);
    for (int part = 0; p->lanes->has_items_in_lanes && part < p->parts; part++)
        write_format(&p->out, "    vbit m%d;\n", part);
    if (k->private_bytes)
        write_format(&p->out,
                     p->lanes->has_items_in_lanes ? "    vu32 words[%" PRId64 "][PARTS];\n"
                                                  : "    u32 words[%" PRId64 "];\n",
                     k->private_bytes / 4 + 4);
    write_format(&p->out, "} frame;\n\n%s", function);
    print_inside(p);
}

static emitted print_kernel(const emit_job *job) {
    arena *a = job->arena;
    lanes_kernel l = put_in_lanes(a, job->unit, job->kernel, job->math, job->request);
    emitted result = {
        "", "", l.why_scalar, (uint64_t)l.flat.local_bytes, (uint64_t)l.flat.private_bytes, .code = l.code};
    if (job->request->only_weighs) return result;
#ifdef __x86_64__
    if (job->request->target) return result.machine = generate_x86(&l, job->request->target), result;
#endif
    printer p = start_printer(&l);
    print_gang(&p);
    result.prelude = arena_format(a, "#define LANES %d\n%s%s%s", l.width, is_long(&l.flat) ? "#define IS_LONG\n" : "",
                                  c_prelude, l.why_scalar ? "" : lanes_prelude);
    result.text = arena_format(a, "%s%s", p.out.text, c_entry);
    return result;
}

emitted emit_c(arena *a, const unit *u, const ir_function *kernel, yoke_math math, const gang_request *request) {
    return emit_with(print_kernel, (emit_job){a, u, kernel, math, request});
}
