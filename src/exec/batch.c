/* Short launches that repeat, as one job: a recording where the driver has those, and else one dispatch after another.
 * Once a device holds all that a round needs, it still does after the round, so one check serves every repeat. */
#include "exec/enqueue.h"

bool can_replay(const job *step, const job *first) {
    const stream_entry *e = &step->entry;
    return e->position && !e->has_failed && step->plan.workers == 1 && e->on == first->entry.on &&
           step->launch->can_cut && !step->wants_timing && !step->plan.study.is_used;
}

static bool add_stores(batch *b, const launch *l) {
    for (size_t i = 0; i < l->store_count; i++) {
        size_t at = 0;
        while (at < b->stores.count && b->stores.items[at] != l->stores[i]) at++;
        if (at == b->stores.count && !LIST_PUSH(b->stores, l->stores[i])) return false;
    }
    return true;
}

batch *batch_create(job *const *steps, size_t step_count, size_t repeats) {
    batch *b = mem_zeroed(1, sizeof *b + step_count * sizeof *steps);
    if (!b) return NULL;
    *b = (batch){(job **)(b + 1), step_count, repeats, .device = first_holder(steps[0]->entry.on)};
    size_t params = 0;
    bool is_listed = true;
    for (size_t i = 0; i < step_count; i++) {
        (b->steps[i] = steps[i])->references++;
        b->seconds += (double)repeats * steps[i]->entry.seconds;
        params += steps[i]->launch->kernel->info.param_count;
        is_listed = is_listed && add_stores(b, steps[i]->launch);
    }
    if (is_listed && (b->bindings = NEW(binding, params)) && (b->buffers = NEW(buffer *, b->stores.count)) &&
        (b->starts = NEW(int64_t, b->stores.count)))
        return b;
    batch_release(b);
    return NULL;
}

void batch_release(batch *b) {
    if (!b) return;
    device *d = &b->steps[0]->context->devices[b->device];
    if (b->recording) d->backend->release_recording(d->driver, b->recording);
    for (size_t i = 0; i < b->step_count; i++) job_release(b->steps[i]);
    mem_free(b->stores.items);
    mem_free(b->buffers);
    mem_free(b->starts);
    mem_free(b->dispatches);
    mem_free(b->bindings);
    mem_free(b);
}

/* A mirror that has been evicted or moved since the recording has another buffer, or the same one for other bytes. */
static bool is_ready(job *j, store_moves *copies) {
    const batch *b = j->batch;
    for (size_t i = 0; b->dispatches && i < b->stores.count; i++) {
        const mirror *m = &b->stores.items[i]->mirrors[b->device];
        if (b->buffers[i] != m->block.buffer || b->starts[i] != m->extent.start) return false;
    }
    for (size_t i = 0; i < b->step_count; i++)
        if (!launch_kind.is_ready(b->steps[i], copies) || copies->count) return false;
    return true;
}

/* If the driver cannot record them, they still run one by one. */
static yoke_status record(batch *b, device *d) {
    size_t count = b->step_count * b->repeats;
    if (!(b->dispatches = NEW(dispatch, count))) return YOKE_ERROR_MEMORY;
    binding *bindings = b->bindings;
    for (size_t i = 0; i < b->step_count; i++) {
        const job *step = b->steps[i];
        describe_on_stream(step, b->device, best_group_shape(&step->plan, b->device), bindings, &b->dispatches[i]);
        bindings += step->launch->kernel->info.param_count;
    }
    for (size_t i = b->step_count; i < count; i++) b->dispatches[i] = b->dispatches[i - b->step_count];
    for (size_t i = 0; i < b->stores.count; i++) {
        b->buffers[i] = buffer_on(b->stores.items[i], b->device);
        b->starts[i] = b->stores.items[i]->mirrors[b->device].extent.start;
    }
    if (d->backend->record && d->backend->record(d->driver, b->dispatches, count, &b->recording)) b->recording = NULL;
    return YOKE_OK;
}

static yoke_status issue(job *j, uint32_t index, queue *q, unsigned group_shape) {
    (void)group_shape;
    batch *b = j->batch;
    device *d = &j->context->devices[index];
    if (!b->dispatches) TRY(record(b, d));
    if (b->recording) return d->backend->replay(q, b->recording);
    for (size_t i = 0; i < b->step_count * b->repeats; i++) TRY(d->backend->run(q, &b->dispatches[i]));
    return YOKE_OK;
}

static yoke_status claim(job *j) {
    for (size_t i = 0; i < j->batch->step_count; i++) TRY(launch_kind.claim(j->batch->steps[i]));
    return YOKE_OK;
}

static void spoil(job *j, holder_set trusted) {
    for (size_t i = 0; i < j->batch->step_count; i++) launch_kind.spoil(j->batch->steps[i], trusted);
}

enqueue_result enqueue_batch(job *j, holder_set behind) {
    static const stream_kind kind = {is_ready, issue, claim, spoil, NULL};
    const batch *b = j->batch;
    stream_entry *e = &j->entry;
    if (!has_stream(j->context, b->device)) return DECLINED;
    e->kind = &kind;
    e->on = bit_of(b->device);
    e->stores = b->stores.items;
    e->store_count = b->stores.count;
    e->seconds = b->seconds;
    return enqueue_job(j, behind);
}
