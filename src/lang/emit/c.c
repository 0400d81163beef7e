/* A kernel as C: the prelude, a function that runs one gang, and the loops around it. */
#include "lang/emit/emit.h"
#include "lang/emit/printer.h"

extern const char c_prelude[], lanes_prelude[], c_entry[];

/* A short kernel is compiled a second time, for gangs whose lanes all run. A long one inlines less. */
static bool is_long(const flat_kernel *k) { return k->nodes.count > 1000; }

static const char *input_text(printer *p, const node *n) {
    static const char *const fields[] = {
        [B_GLOBAL_ID] = "at->global", [B_GLOBAL_SIZE] = "r->global", [B_GLOBAL_OFFSET] = "r->offset",
        [B_GROUP_ID] = "at->group",   [B_NUM_GROUPS] = "r->groups",  [B_LOCAL_ID] = "at->local",
        [B_LOCAL_SIZE] = "r->local"};
    if (n->code == N_ARGUMENT) return TEXT(p, "in->v%u", n->id);
    if (n->code == N_INDEX && n->bits == LANE_NUMBER) return "0";
    if (n->code == N_INDEX)
        return n->index == B_WORK_DIM ? "r->dimensions" : TEXT(p, "%s[%" PRIu64 "]", fields[n->index], n->bits);
    if (n->storage->space == SPACE_LOCAL) return TEXT(p, "at->local_memory + %" PRId64, n->storage->offset);
    return TEXT(p, "(u64)memory%u", n->storage->index);
}

/* Read once for all gangs. The compiler could not tell that the kernel's stores leave them alone. */
static void print_arguments(printer *p) {
    writer values = {.arena = p->arena};
    write_text(&values, "0");
    write_text(&p->out, "typedef struct arguments {\n    u32 none;\n");
    for (size_t i = 0; i < p->kernel->nodes.count; i++) {
        const node *n = p->kernel->nodes.items[i];
        const char *value = n->code == N_ARGUMENT ? TEXT(p, "args[%" PRIu64 "]", n->bits) : argument_read(p, n, "args");
        if (!value) continue;
        print_line(p, "%s v%u;", type_name(n->type, false, false), n->id);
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
                 p->parts, l->flat.source->traits.observes_groups, p->barriers > 0, l->code.shape.along);
    write_format(&p->out, "#define HAS_FULL_COPY %d\n#define GANGS_ARE_ALIGNED %d\n",
                 l->has_items_in_lanes && (!is_long(&l->flat) || l->launch.local[0]),
                 !!(l->launch.premises & HAS_SMALL_IDS));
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

static void print_gang(printer *p) {
    const flat_kernel *k = p->kernel;
    int masks = p->lanes->width > 1 ? p->parts : 0;
    p->depth = 1;
    write_text(&p->out, "");
    write_text(&p->frame, "");
    print_block(p, k->body);
    const char *body = p->out.text;
    p->out = (writer){.arena = p->arena};
    print_settings(p);
    print_constants(p, "static");
    print_arguments(p);
    print_own_copies(p);
    write_format(&p->out, "typedef struct frame {\n    u32 resume;\n%s", p->frame.text);
    for (int part = 0; p->lanes->has_items_in_lanes && part < masks; part++)
        write_format(&p->out, "    vbit m%d;\n", part);
    if (k->private_bytes)
        write_format(&p->out,
                     p->lanes->has_items_in_lanes ? "    vu32 words[%" PRId64 "][PARTS];\n"
                                                  : "    u32 words[%" PRId64 "];\n",
                     k->private_bytes / 4 + 4);
    write_text(&p->out, "} frame;\n\n"
                        "BULKY u32 run_gang(const native_range *r, const arguments *in, const gang *at, frame "
                        "*restrict f, u32 resume) {\n");
    for (uint32_t i = 0; i < k->body->id; i++) define(p, k->nodes.items[i], 0, input_text(p, k->nodes.items[i]));
    for (int part = 0; part < masks; part++) print_line(p, "vbit m%d = %s;", part, running_lanes(p, part));
    print_line(p, "switch (resume) {");
    for (uint32_t i = 1; i <= p->barriers; i++) print_line(p, "case %u: goto resume%u;", i, i);
    print_line(p, "}");
    write_format(&p->out, "%s    return FINISHED;\n}\n\n", body);
}

static emitted print_kernel(const emit_job *job) {
    arena *a = job->arena;
    lanes_kernel l = put_in_lanes(a, job->unit, job->kernel, job->math, job->request);
    emitted result = {"", "", l.why_scalar, (uint64_t)l.flat.local_bytes, (uint64_t)l.flat.private_bytes, l.code};
    if (job->request->only_weighs) return result;
    find_saved(&l);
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
