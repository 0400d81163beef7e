/* A kernel as CUDA: a thread is a work-item, and a block is a group. */
#include "lang/emit/emit.h"
#include "lang/emit/printer.h"

#include "base/grid.h"

extern const char cuda_prelude[];

enum { MOST_PRIVATE_BYTES = 256 << 10, MOST_ARGUMENT_BYTES = 3 << 10 };

/* The object that an address counts from, as a pointer, if that is plain to see. */
static const char *root_of(printer *p, const node *at) {
    if (at->code == N_ADDRESS)
        return at->storage->space == SPACE_LOCAL ? TEXT(p, "(local_memory + %" PRId64 ")", at->storage->offset)
                                                 : TEXT(p, "(u8 *)memory%u", at->storage->index);
    if (at->code != N_ARGUMENT) return NULL;
    const type *signature = p->kernel->source->source->type;
    const type *t = at->bits < signature->params.count ? signature->params.items[at->bits]->type : NULL;
    return TEXT(p,
                t && !is_pointer(t)                    ? "(u8 *)p%d.start"
                : t && t->pointee.space == SPACE_LOCAL ? "(local_memory + p%d)"
                                                       : "(u8 *)p%d",
                (int)at->bits);
}

/* The compiler keeps arrays in registers, and tells accesses apart, only while their pointers stay pointers. */
static const char *pointer_for(printer *p, const node *at, address_space space) {
    const node *root = at;
    const char *offsets = "";
    for (int depth = 0; root->code == N_ADD && depth < 16; root = root->args[0], depth++)
        offsets = TEXT(p, " + %s%s", scalar_of(p, root->args[1]), offsets);
    if (root_of(p, root)) return TEXT(p, "%s%s", root_of(p, root), offsets);
    if (at->code == N_ADD && is_constant(at->args[1]))
        return TEXT(p, "in_%s(%s) + %s", space_name(space), scalar_of(p, at->args[0]), scalar_of(p, at->args[1]));
    return TEXT(p, "in_%s(%s)", space_name(space), scalar_of(p, at));
}

void print_cuda_access(printer *p, const node *n) {
    const char *at = pointer_for(p, n->args[0], n->access.space);
    if (n->code == N_ATOMIC) {
        for (int i = 1; i < 3 && n->args[i]; i++) at = TEXT(p, "%s, %s", at, scalar_of(p, n->args[i]));
        return define(p, n, 0, TEXT(p, "atomic_%s_%s(%s)", n->name, type_name(n->type, false, false), at));
    }
    const char *stored = stored_type(n, n->code == N_LOAD ? n : n->args[1]);
    const char *place =
        TEXT(p, "AT(%s%s, %d, %s)", n->access.is_volatile ? "volatile " : "", stored, MIN(n->access.alignment, 16), at);
    bool is_aligned = n->access.alignment >= n->access.width;
    if (n->code == N_LOAD)
        define(p, n, 0, is_aligned ? place : TEXT(p, "load_unaligned<%s>(%s)", stored, at));
    else if (is_aligned)
        print_line(p, "%s = %s;", place, scalar_of(p, n->args[1]));
    else
        print_line(p, "store_unaligned<%s>(%s, %s);", stored, at, scalar_of(p, n->args[1]));
}

/* The arguments for scaled_byte(), if this makes a float of one byte of a word. */
static const char *converted_byte(printer *p, const node *n) {
    if ((n->code != N_CONVERT && n->code != N_UCONVERT) || n->type != F_F32) return NULL;
    const node *masked = n->args[0];
    if (masked->code != N_AND || masked->type != F_U32 || !is_constant(masked->args[1]) || masked->args[1]->bits != 255)
        return NULL;
    const node *word = masked->args[0];
    bool is_shifted = word->code == N_USHR && is_constant(word->args[1]) && !(word->args[1]->bits % 8);
    return TEXT(p, "%s, %d", scalar_of(p, is_shifted ? word->args[0] : word),
                is_shifted ? (int)word->args[1]->bits / 8 : 0);
}

/* A positive float constant, or a quotient of two, that is far from overflow and from zero. */
static bool is_modest_scale(const node *n, bool may_divide) {
    if (may_divide && n->code == N_DIV) return is_modest_scale(n->args[0], false) && is_modest_scale(n->args[1], false);
    return is_constant(n) && n->bits >> 23 > 127 - 32 && n->bits >> 23 < 127 + 32;
}

const char *cuda_byte_operation(printer *p, const node *n) {
    const char *byte = converted_byte(p, n);
    if (byte) return TEXT(p, "scaled_byte(%s, 1.0f)", byte);
    for (int i = 0; i < 2 && n->code == N_MUL; i++)
        if ((byte = converted_byte(p, n->args[i])) && is_modest_scale(n->args[1 - i], true))
            return TEXT(p, "scaled_byte(%s, %s)", byte, scalar_of(p, n->args[1 - i]));
    return NULL;
}

static const char *input_text(printer *p, const node *n) {
    if (n->code != N_INDEX) return TEXT(p, "(u64)%s", root_of(p, n));
    int d = (int)n->bits;
    switch (n->index) {
    case B_GLOBAL_ID: return TEXT(p, "r.first[%d] + %c", d, 'x' + d);
    case B_GROUP_ID: return TEXT(p, "r.first_group[%d] + blockIdx.%c", d, 'x' + d);
    case B_LOCAL_ID: return TEXT(p, "threadIdx.%c", 'x' + d);
    case B_LOCAL_SIZE: return TEXT(p, "blockDim.%c", 'x' + d);
    case B_WORK_DIM: return "r.dimensions";
    default:
        return TEXT(p, "r.%s[%d]",
                    n->index == B_GLOBAL_SIZE  ? "global"
                    : n->index == B_NUM_GROUPS ? "groups"
                                               : "offset",
                    d);
    }
}

static const char *param_list(printer *p) {
    const function *f = p->kernel->source->source;
    writer list = {.arena = p->arena};
    int64_t bytes = 0;
    for (size_t i = 0; i < f->type->params.count; i++) {
        const type *t = f->type->params.items[i]->type;
        int unit = (int)MIN(t->alignment, 8);
        bytes += t->size;
        if (!t->size || bytes > MOST_ARGUMENT_BYTES)
            error_at(p->arena, f->token->at, "on CUDA, arguments have 1 to %d bytes", MOST_ARGUMENT_BYTES);
        if (is_pointer(t))
            write_format(&list, "%sp%zu, ", t->pointee.space == SPACE_LOCAL ? "u32 " : "u8 *", i);
        else
            write_format(&list, "by_value<u%d, %d, %d> p%zu, ", 8 * unit, (int)t->size / unit,
                         (int)MIN(t->alignment, 16), i);
    }
    write_format(&list, "u8 *p%zu, grid_range r", f->type->params.count);
    return list.text;
}

static void print_start(printer *p) {
    const flat_kernel *k = p->kernel;
    const function *f = k->source->source;
    const uint64_t *local = f->required_local;
    print_line(p, "extern \"C\" __global__ void %s" GRID_KERNEL_PREFIX "%s(%s) {",
               *local ? TEXT(p, "__launch_bounds__(%" PRIu64 ") ", local[0] * local[1] * local[2]) : "", f->name->text,
               param_list(p));
    p->depth = 1;
    print_line(p, "await_earlier_kernel();");
    for (int d = 'x'; d <= 'z'; d++) print_line(p, "u32 %c = blockIdx.%c * blockDim.%c + threadIdx.%c;", d, d, d, d);
    /* Only dimensions that the kernel asks about are ever padded. */
    uint32_t used = k->source->traits.dimensions;
    if (!k->source->traits.observes_groups)
        print_line(p, "if ((x >= r.count[0])%s%s) return;", used > 1 ? " | (y >= r.count[1])" : "",
                   used > 2 ? " | (z >= r.count[2])" : "");
    for (size_t i = 0; i < k->storages.count; i++) {
        const variable *v = k->storages.items[i]->variable;
        if (k->storages.items[i]->space == SPACE_PRIVATE)
            print_line(p, "alignas(%d) u8 memory%zu[%" PRId64 "];", (int)MAX(v->type->alignment, v->quals.alignment), i,
                       MAX(v->type->size, 1));
    }
    for (uint32_t i = 0; i < k->body->id; i++) define(p, k->nodes.items[i], 0, input_text(p, k->nodes.items[i]));
}

static emitted print_kernel(const emit_job *job) {
    arena *a = job->arena;
    const ir_function *kernel = job->kernel;
    flat_kernel k = flatten_kernel(a, job->unit, kernel, (flat_options){.math = job->math});
    place start = kernel->source->token->at;
    if (k.private_bytes > MOST_PRIVATE_BYTES)
        error_at(a, start, "on CUDA, its private variables are past the limit of %d bytes", MOST_PRIVATE_BYTES);
    lanes_kernel plain = {a, k, ARENA_NEW(a, facts, k.nodes.count), .width = 1, .parts = 1};
    printer p = start_printer(&plain);
    p.is_cuda = true;
    write_format(&p.out, "\nnamespace for_%s {\n", kernel->source->name->text);
    print_constants(&p, "static __device__");
    p.at = start;
    print_start(&p);
    print_block(&p, k.body);
    write_text(&p.out, "}\n}\n");
    return (emitted){cuda_prelude, p.out.text, .local_bytes = (uint64_t)k.local_bytes};
}

emitted emit_cuda(arena *a, const unit *u, const ir_function *kernel, yoke_math math) {
    return emit_with(print_kernel, (emit_job){a, u, kernel, math, NULL});
}
