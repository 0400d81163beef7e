/* Gathers a kernel's arguments and launches it. */
#include "backend/cuda/card.h"

#include "base/grid.h"

enum { MOST_BLOCKS_DOWN = 65535, ARGUMENTS_ON_STACK = 32 };

typedef struct call {
    const cuda_kernel *kernel;
    const dispatch *dispatch;
    void *stream, **args;
    uint64_t shared_bytes;
    grid_range range;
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

/* A chunk may be too large for one grid, whose own ids have 32 bits. */
static int launch_grids(call *c, int dimension) {
    const dispatch *d = c->dispatch;
    grid_range *r = &c->range;
    if (dimension < 0) {
        unsigned local[3], blocks[3];
        for (int i = 0; i < 3; i++) blocks[i] = (unsigned)divide_up(r->count[i], local[i] = (unsigned)d->local[i]);
        return cu.LaunchKernel(c->kernel->function, blocks[0], blocks[1], blocks[2], local[0], local[1], local[2],
                               (unsigned)c->shared_bytes, c->stream, c->args, NULL);
    }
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

yoke_status cuda_run(queue *base, const dispatch *d) {
    cuda_queue *q = (cuda_queue *)base;
    call c = {.dispatch = d, .stream = q->stream, .range.dimensions = d->dimensions};
    TRY(cuda_find_kernel(d->module, d->kernel, &c.kernel));
    for (int i = 0; i < 3; i++) {
        c.range.global[i] = d->global[i];
        c.range.offset[i] = d->offset[i];
        c.range.groups[i] = d->global[i] / d->local[i];
    }
    uint64_t few[2 * ARGUMENTS_ON_STACK], count = d->arg_count + 2UL;
    uint64_t *words = count <= ARGUMENTS_ON_STACK ? few : NEW(uint64_t, 2 * count);
    if (!words) return YOKE_ERROR_MEMORY;
    c.args = (void **)(words + count);
    gather_arguments(&c, words);
    q->is_busy = true;
    int code = IN_CONTEXT(q->driver, launch_grids(&c, 2));
    if (words != few) mem_free(words);
    return cuda_checked(code, "launching the kernel");
}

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
