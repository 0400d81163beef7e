/* Enqueues a kernel. */
#include "backend/opencl/api.h"

#include "base/os.h"

static uint64_t local_size_key(const dispatch *d) { return d->local[0] | d->local[1] << 20 | d->local[2] << 40; }

static bool is_prepared(const opencl_kernel *k, const dispatch *d) {
    for (size_t i = 0; i < k->prepared.count; i++)
        if (k->prepared.items[i] == local_size_key(d)) return true;
    return false;
}

static void note_run(queue *q, opencl_kernel *k, cl_event run) {
    if (!q->has_kernels) q->driver->queues_with_kernels++;
    q->has_kernels = true;
    /* PoCL miscounts its references to a kernel's code, and aborts, if two grids of one kernel run at once. So on a
     * CPU, which one grid fills anyway, each waits for the last. */
    if (!q->driver->is_cpu) return;
    if (k->latest_run) CL(ReleaseEvent, k->latest_run);
    CL(RetainEvent, run);
    k->latest_run = run;
}

/* The caller holds the kernel's monitor. */
static yoke_status enqueue(queue *q, opencl_kernel *k, const dispatch *d, const uint64_t count[3]) {
    size_t global[3], local[3], offset[3];
    bool has_offset = false;
    for (int i = 0; i < 3; i++) {
        global[i] = round_up(count[i], d->local[i]);
        local[i] = d->local[i];
        offset[i] = d->first[i];
        has_offset |= offset[i] && !d->module->is_patched;
    }
    if (q->driver->is_cpu && !is_prepared(k, d) && LIST_PUSH(k->prepared, local_size_key(d))) {
        os_signals_guard();
        q->may_compile = true;
    }
    TRY(choose_handle(q));
    size_t first_made = q->made.count;
    TRY(set_arguments(q, k->handle, d));
    cl_event *event = next_event(q), previous = k->latest_run;
    cl_int code = event ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    if (!code)
        code = CL(EnqueueNDRangeKernel, q->handle, k->handle, d->dimensions, has_offset ? offset : NULL, global, local,
                  previous != NULL, previous ? &previous : NULL, event);
    if (!code) note_run(q, k, *event);
    /* Backwards, since an image goes back into what was made before it. */
    for (size_t i = q->made.count; i-- > first_made && !code;) code = return_results(q, &q->made.items[i]);
    return checked_on(q, code, false, "launching the kernel");
}

/* ROCm takes fewer than 2^32 items in a dimension. Only a patched kernel can go on where another grid has ended. */
static yoke_status enqueue_grids(queue *q, opencl_kernel *k, const dispatch *d, int dimension) {
    while (dimension < 3 &&
           (!d->module->is_patched || round_up(d->count[dimension], d->local[dimension]) <= UINT32_MAX))
        dimension++;
    if (dimension == 3) return enqueue(q, k, d, d->count);
    dispatch part = *d;
    uint64_t most = INT32_MAX / d->local[dimension] * d->local[dimension];
    for (uint64_t done = 0; done < d->count[dimension]; done += most) {
        part.first[dimension] = d->first[dimension] + done;
        part.count[dimension] = MIN(d->count[dimension] - done, most);
        TRY(enqueue_grids(q, k, &part, dimension + 1));
    }
    return YOKE_OK;
}

yoke_status opencl_run(queue *q, const dispatch *d) {
    opencl_kernel *k;
    TRY(find_kernel(d->module, d->kernel, &k));
    lock(&k->monitor);
    yoke_status status = enqueue_grids(q, k, d, 0);
    unlock(&k->monitor);
    return status;
}

/* PoCL compiles a kernel again for each local size, and once more for a large grid, whose code then serves all grids.
 * A large grid with no items to run gets that done. */
yoke_status opencl_prepare(queue *q, const dispatch *d) {
    if (!q->driver->is_cpu || !d->may_pad) return YOKE_OK;
    opencl_kernel *k;
    TRY(find_kernel(d->module, d->kernel, &k));
    dispatch empty = *d;
    memset(empty.count, 0, sizeof empty.count);
    lock(&k->monitor);
    yoke_status status = is_prepared(k, d) ? YOKE_OK : enqueue(q, k, &empty, (uint64_t[]){1 << 16, 1, 1});
    if (!status) status = opencl_finish(q);
    unlock(&k->monitor);
    return status;
}
