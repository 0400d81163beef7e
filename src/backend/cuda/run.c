/* Gathers a kernel's arguments and launches it, or adds it to a graph. */
#include "backend/cuda/card.h"

#include "base/grid.h"

enum { MOST_BLOCKS_DOWN = 65535, ARGUMENTS_ON_STACK = 32 };

/* Built node by node: capturing a stream would make the host program's own waits fail meanwhile. */
typedef struct graph {
    void *handle, *last_node;
} graph;

typedef struct call {
    const cuda_kernel *kernel;
    const dispatch *dispatch;
    graph *graph; /* or else the stream */
    void *stream, **args;
    uint64_t shared_bytes;
    grid_range range;

    /* CUDA's programmatic dependent launch: the card sets the kernel up while the one before it ends, which saves a
     * microsecond. Only Yoke's own text waits for that one, in await_earlier_kernel(). */
    bool starts_early;
} call;

/* `words` holds the pointers, and each local array's offset. */
static void gather_arguments(call *c, uint64_t *words) {
    const dispatch *d = c->dispatch;
    c->shared_bytes = c->kernel->is_lowered ? round_up(c->kernel->base.local_bytes, WIDEST_ALIGNMENT) : d->shared_bytes;
    for (uint32_t i = 0; i <= d->arg_count; i++) {
        const binding *b = i < d->arg_count ? &d->args[i] : &d->print;
        words[i] = b->kind == BIND_LOCAL ? c->shared_bytes : address_of_binding(b);
        c->args[i] = b->kind == BIND_VALUE && b->data ? (void *)b->data : &words[i];
        if (b->kind == BIND_LOCAL) c->shared_bytes += round_up(b->bytes, WIDEST_ALIGNMENT);
    }
    c->args[d->arg_count + 1] = &c->range;
}

static int add_node(const call *c, const cuda_grid *g) {
    static const cuda_edge early = {.from_port = 1, .type = 1};
    graph *own = c->graph;
    void *before = own->last_node;
    bool is_early = before && c->starts_early && cu.GraphAddDependencies, is_plain = before && !is_early;
    int code = cu.GraphAddKernelNode(&own->last_node, own->handle, is_plain ? &before : NULL, is_plain, g);
    return code || !is_early ? code : cu.GraphAddDependencies(own->handle, &before, &own->last_node, &early, 1);
}

static int launch_grid(const call *c) {
    static const struct cuda_attribute early = {.id = 6, .value = 1};
    cuda_grid g = {c->kernel->function, .shared_bytes = (unsigned)c->shared_bytes, .args = c->args};
    cuda_launch l = {.shared_bytes = g.shared_bytes, c->stream, &early, c->starts_early};
    for (int i = 0; i < 3; i++) {
        l.local[i] = g.local[i] = (unsigned)c->dispatch->local[i];
        l.blocks[i] = g.blocks[i] = (c->range.count[i] + g.local[i] - 1) / g.local[i];
    }
    return c->graph ? add_node(c, &g) : cu.LaunchKernelEx(&l, g.function, g.args, NULL);
}

/* A chunk may be too large for one grid, whose own ids have 32 bits. */
static int launch_grids(call *c, int dimension) {
    const dispatch *d = c->dispatch;
    grid_range *r = &c->range;
    if (dimension < 0) return launch_grid(c);
    uint64_t local = d->local[dimension], most = (dimension ? MOST_BLOCKS_DOWN : INT32_MAX / local) * local;
    int code = 0;
    for (uint64_t done = 0; done < d->count[dimension] && !code; done += most) {
        r->first[dimension] = d->first[dimension] + done;
        r->first_group[dimension] = (r->first[dimension] - d->offset[dimension]) / local;
        r->count[dimension] = (unsigned)MIN(d->count[dimension] - done, most);
        code = launch_grids(c, dimension - 1);
    }
    return code;
}

static yoke_status launch(const cuda_driver *on, void *stream, graph *into, const dispatch *d) {
    call c = {.dispatch = d, .graph = into, .stream = stream, .range.dimensions = d->dimensions};
    TRY(cuda_find_kernel(d->module, d->kernel, &c.kernel));
    c.starts_early = c.kernel->is_lowered && on->card->target.architecture >= 90;
    for (int i = 0; i < 3; i++) {
        c.range.global[i] = d->global[i];
        c.range.offset[i] = d->offset[i];
        c.range.groups[i] = d->global[i] / d->local[i];
    }
    uint64_t few[2 * ARGUMENTS_ON_STACK], count = d->arg_count + 2ULL;
    uint64_t *words = count <= ARGUMENTS_ON_STACK ? few : NEW(uint64_t, 2 * count);
    if (!words) return YOKE_ERROR_MEMORY;
    c.args = (void **)(words + count);
    gather_arguments(&c, words);
    int code = IN_CONTEXT(on, launch_grids(&c, 2));
    if (words != few) mem_free(words);
    return cuda_checked(code, "launching the kernel");
}

yoke_status cuda_run(queue *base, const dispatch *d) {
    cuda_queue *q = (cuda_queue *)base;
    q->is_busy = true;
    return launch(q->driver, q->stream, NULL, d);
}

yoke_status cuda_record(driver *base, const dispatch *all, size_t count, recording **out) {
    const cuda_driver *d = (cuda_driver *)base;
    graph g = {0};
    TRY(cuda_checked(IN_CONTEXT(d, cu.GraphCreate(&g.handle, 0)), "making a graph"));
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < count && !status; i++) status = launch(d, NULL, &g, &all[i]);
    if (!status)
        status = cuda_checked(IN_CONTEXT(d, cu.GraphInstantiateWithFlags((void **)out, g.handle, 0)), "making a graph");
    IN_CONTEXT(d, cu.GraphDestroy(g.handle));
    return status;
}

yoke_status cuda_replay(queue *base, recording *r) {
    cuda_queue *q = (cuda_queue *)base;
    q->is_busy = true;
    return cuda_checked(IN_CONTEXT(q->driver, cu.GraphLaunch(r, q->stream)), "launching a graph");
}

void cuda_release_recording(driver *d, recording *r) { IN_CONTEXT((cuda_driver *)d, cu.GraphExecDestroy(r)); }

/* A kernel that was built elsewhere takes its ids from the grid, so it must be one grid. */
yoke_status cuda_prepare(queue *q, const dispatch *d) {
    (void)q;
    const cuda_kernel *k;
    TRY(cuda_find_kernel(d->module, d->kernel, &k));
    for (int i = 0; i < 3 && !k->is_lowered; i++) {
        if (d->offset[i]) return fail(YOKE_ERROR_ARGUMENT, "a CUDA kernel cannot be given an offset");
        uint64_t most = i ? MOST_BLOCKS_DOWN : INT32_MAX / d->local[0];
        if (d->global[i] / d->local[i] > most)
            return fail(YOKE_ERROR_ARGUMENT, "a CUDA kernel can have at most %" PRIu64 " such blocks in dimension %d",
                        most, i);
    }
    return YOKE_OK;
}
