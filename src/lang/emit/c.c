/* A kernel as C: the prelude, a function that runs one gang, and the loops around it. */
#include "lang/emit/emit.h"
#include "lang/emit/printer.h"

extern const char c_prelude[], lanes_prelude[], c_entry[];

/* Past these, lanes would cost more in memory or in compile time than they gain. */
enum { MOST_PRIVATE_BYTES_IN_LANES = 16 << 10, MOST_NODES_IN_LANES = 20000 };
enum { MOST_PRIVATE_BYTES = 64 << 20 };

/* A short loop is a chain of results that wait for each other; a second vector fills the gaps. */
enum { MOST_NODES_IN_TWO_PARTS = 200 };

/* A short kernel is compiled a second time, for gangs whose lanes all run. A long one inlines less. */
static bool is_long(const flat_kernel *k) { return k->nodes.count > 1000; }

static bool is_in_loop(const node *n) {
    while (n && n->code != N_LOOP) n = n->scope;
    return n;
}

static bool is_read_from_others(const node *n) {
    return n &&
           (n->code == N_ATOMIC || (n->code == N_LOAD && n->access.is_volatile && n->access.space == SPACE_GLOBAL));
}

/* An item that spins for a lock would keep the lane that holds it from going on. */
static const node *find_spin(const flat_kernel *k) {
    for (size_t i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        for (size_t use = 0; use < 3 + (n->code == N_LEAVE ? n->values.count : 0); use++) {
            const node *value = use < 3 ? n->args[use] : n->values.items[use - 3];
            if (is_read_from_others(value) && is_in_loop(value)) return value;
        }
    }
    return NULL;
}

static const char *reason_at(arena *a, place at, const char *reason) {
    return arena_format(a, "%s:%u: %s", at.file, at.line, reason);
}

static const char *why_scalar(arena *a, const flat_kernel *k) {
    const node *spin = find_spin(k);
    place start = k->source->source->token->at;
    if (k->print) return reason_at(a, k->print->at, "it prints");
    if (spin) return reason_at(a, spin->at, "this loop may wait for another work-item");
    if (k->private_bytes > MOST_PRIVATE_BYTES_IN_LANES) return reason_at(a, start, "its private arrays are too large");
    return k->nodes.count > MOST_NODES_IN_LANES ? reason_at(a, start, "with its calls inlined, it is too long") : NULL;
}

static int parts_for(const printer *p) {
    const flat_kernel *k = p->kernel;
    if (k->source->traits.observes_groups || k->nodes.count > MOST_NODES_IN_TWO_PARTS) return 1;
    for (size_t i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        if (n->code == N_PHI && n->target->code == N_LOOP && n->type != F_BOOL && p->facts[i].varies) return 2;
    }
    return 1;
}

static const char *input_text(printer *p, const node *n) {
    static const char *const fields[] = {
        [B_GLOBAL_ID] = "at->global", [B_GLOBAL_SIZE] = "r->global", [B_GLOBAL_OFFSET] = "r->offset",
        [B_GROUP_ID] = "at->group",   [B_NUM_GROUPS] = "r->groups",  [B_LOCAL_ID] = "at->local",
        [B_LOCAL_SIZE] = "r->local"};
    if (n->code == N_ARGUMENT) return TEXT(p, "in->v%u", n->id);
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
    write_format(&p->out,
                 "} arguments;\n\nINLINE arguments read_arguments(const u64 *args) { return (arguments){%s}; }\n\n",
                 values.text);
}

static void print_gang(printer *p) {
    const flat_kernel *k = p->kernel;
    p->depth = 1;
    write_text(&p->out, "");
    print_block(p, k->body);
    const char *body = p->out.text;
    p->out = (writer){.arena = p->arena};
    write_format(&p->out, "\n#define PARTS %d\n#define HAS_GROUPS %d\n#define HAS_BARRIERS %d\n", p->parts,
                 k->source->traits.observes_groups, p->barriers > 0);
    write_format(&p->out, "#define HAS_FULL_COPY %d\n", p->in_lanes && !is_long(k));
    print_constants(p, "static");
    print_arguments(p);
    write_format(&p->out, "typedef struct frame {\n    u32 resume;\n%s", p->frame.text);
    for (int part = 0; p->in_lanes && part < p->parts; part++) write_format(&p->out, "    vbit m%d;\n", part);
    if (k->private_bytes)
        write_format(&p->out, p->in_lanes ? "    vu32 words[%" PRId64 "][PARTS];\n" : "    u32 words[%" PRId64 "];\n",
                     k->private_bytes / 4 + 4);
    write_text(&p->out, "} frame;\n\n"
                        "BULKY u32 run_gang(const native_range *r, const arguments *in, const gang *at, frame "
                        "*restrict f, u32 resume) {\n");
    for (uint32_t i = 0; i < k->body->id; i++) define(p, k->nodes.items[i], 0, input_text(p, k->nodes.items[i]));
    for (int part = 0; p->in_lanes && part < p->parts; part++)
        print_line(p, "vbit m%d = first_lanes(at->count - %d * LANES);", part, part);
    print_line(p, "switch (resume) {");
    for (uint32_t i = 1; i <= p->barriers; i++) print_line(p, "case %u: goto resume%u;", i, i);
    print_line(p, "}");
    write_format(&p->out, "%s    return FINISHED;\n}\n\n", body);
}

static emitted print_kernel(arena *a, const unit *u, const ir_function *kernel, yoke_math math) {
    flat_kernel k = flatten_kernel(a, u, kernel, (flat_options){math, .private_words = true, .unrolls = true});
    if (k.private_bytes > MOST_PRIVATE_BYTES)
        error_at(a, kernel->source->token->at, "its private variables are past the limit of %d bytes",
                 MOST_PRIVATE_BYTES);
    emitted result = {.why_scalar = why_scalar(a, &k),
                      .local_bytes = (uint64_t)k.local_bytes,
                      .private_bytes = (uint64_t)k.private_bytes};
    printer p = {
        a, &k, ARENA_NEW(a, facts, k.nodes.count), !result.why_scalar, .out = {.arena = a}, .frame = {.arena = a}};
    write_text(&p.frame, "");
    if (p.in_lanes) find_shapes(&p);
    p.parts = parts_for(&p);
    find_saved(&p);
    print_gang(&p);
    result.prelude = arena_format(a, "%s%s%s", is_long(&k) ? "#define IS_LONG\n" : "", c_prelude,
                                  p.in_lanes ? lanes_prelude : "\n#define LANES 1\n");
    result.text = arena_format(a, "%s%s", p.out.text, c_entry);
    return result;
}

emitted emit_c(arena *a, const unit *u, const ir_function *kernel, yoke_math math) {
    return emit_with(print_kernel, a, u, kernel, math);
}
