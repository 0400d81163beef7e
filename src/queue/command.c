/* Making commands, with the bytes that each reads and writes. */
#include "queue/command.h"

#include "base/recycle.h"

monitor queue_monitor = {.rank = RANK_QUEUE};
linked_list live_commands;

command_queue *queue_create(void) {
    command_queue *q = NEW(command_queue, 1);
    if (q && !(q->transfers = task_queue_create(TRANSFERS_AT_ONCE))) return mem_free(q), NULL;
    return q;
}

static void clear(failure *f) {
    if (f->status) failure_clear(f);
}

static void destroy(job *j) {
    command *c = (command *)j;
    for (device_outcome *d = j->outcome.devices; d < j->outcome.devices + j->context->device_count; d++) {
        clear(&d->failure);
        clear(&d->why_stand_in);
    }
    clear(&j->outcome.failure);
    clear(&c->refusal);
    clear(&c->late_refusal);
    if (c->chain) command_release(c->chain);
    for (size_t i = 0; c->join && i < c->join->count; i++) command_release(c->join->parts[i]);
    if (c->join) mem_free(c->join->workspace);
    if (c->chain_note) mem_free(c->chain_note);
    execution_release(j->execution);
    plan_release(&j->plan);
    launch_release(j->launch);
    if (j->transfer) store_release(j->transfer->to.store), store_release(j->transfer->from.store);
    context_release(j->context);
    recycled_give(c, c->bytes);
}

/* One allocation holds everything, because small launches notice each one. Sets *extra to room after the rest. */
static command *new_command(yoke_context *context, size_t accesses, size_t extra_bytes, void **extra) {
    static const job_owner owner = {complete_command, hold_command, destroy};
    size_t devices = context->device_count;
    size_t bytes = sizeof(command) + accesses * sizeof(access) +
                   devices * (sizeof(device_plan) + sizeof(device_outcome) + sizeof(traffic)) + extra_bytes;
    command *c = recycled_take(bytes);
    if (!c) return NULL;
    c->bytes = bytes;
    job *j = &c->job;
    j->references = 1;
    j->owner = &owner;
    j->context = context;
    context->references++;
    j->wants_timing = context->queue->times_commands;
    c->accesses = (access *)(c + 1);
    j->plan.devices = (device_plan *)(c->accesses + accesses);
    j->outcome.devices = (device_outcome *)(j->plan.devices + devices);
    j->outcome.moved = (traffic *)(j->outcome.devices + devices);
    if (extra) *extra = j->outcome.moved + devices;
    return c;
}

static void add_access(command *c, const char *start, int64_t bytes, access how) {
    if (bytes <= 0) return;
    how.command = c;
    how.start = (uintptr_t)start;
    how.end = how.start + (uint64_t)bytes;
    c->accesses[c->access_count++] = how;
}

/* It counts as kept, so that a stream can keep the order. */
static void add_order(command *c, const void *in_order) {
    if (in_order) add_access(c, in_order, 1, (access){.writes = true, .is_kept = true});
}

static store *if_shareable(store *s) { return s && s->context->device_count > 1 ? s : NULL; }

static byte_range overlap(byte_range a, byte_range b) { return (byte_range){MAX(a.start, b.start), MIN(a.end, b.end)}; }

static void add_accesses_of(command *c, const launch *l) {
    for (size_t i = 0; l->analysis && i < l->region_count; i++) {
        const region *r = &l->regions[i];
        region_hull h = l->analysis->hulls[i];
        if (l->narrowed)
            h = (region_hull){overlap(h.touched, l->narrowed->regions[i].reach),
                              overlap(h.written, l->narrowed->regions[i].reach)};
        access how = {.is_kept = r->store, .uses = true};
        if (h.touched.start != h.written.start || h.touched.end != h.written.end)
            add_access(c, r->host + h.touched.start, h.touched.end - h.touched.start, how);
        how.writes = true;
        how.written = if_shareable(r->store);
        add_access(c, r->host + h.written.start, h.written.end - h.written.start, how);
    }
}

command *launch_command(launch *l) {
    size_t accesses = 2 * l->region_count + !!l->options.in_order + !!l->series;
    command *c = new_command(l->program->context, accesses, 0, NULL);
    if (!c) return launch_release(l), NULL;
    c->job.launch = l;
    c->may_stream = launch_may_stream(l);
    add_accesses_of(c, l);
    add_order(c, l->options.in_order);
    if (l->series) add_access(c, l->series, 1, (access){.writes = true, .is_kept = true, .uses = true});
    return c;
}

/* A fill's element is copied, so that the caller need not keep it. */
command *transfer_command(yoke_context *context, const transfer_request *given) {
    size_t element_bytes = given->kind == TRANSFER_FILL && given->from.start ? (size_t)given->element_size : 0;
    void *room;
    command *c = new_command(context, 3, sizeof *given + element_bytes, &room);
    if (!c) return NULL;
    transfer_request *t = c->job.transfer = memcpy(room, given, sizeof *given);
    if (element_bytes) t->from.start = memcpy(t + 1, given->from.start, element_bytes);
    if (t->to.store) t->to.store->references++;
    if (t->from.store) t->from.store->references++;
    c->may_stream = transfer_may_stream(t);
    add_order(c, t->in_order);
    if (t->from.start && t->kind != TRANSFER_FILL)
        add_access(c, t->from.start, bytes_spanned(t, &t->from), (access){.is_kept = t->from.store, .uses = true});
    if (t->to.start)
        add_access(c, t->to.start, bytes_spanned(t, &t->to),
                   (access){.writes = true, .is_kept = t->to.store, .written = if_shareable(t->to.store)});
    return c;
}

command *batch_command(batch *b) {
    size_t accesses = 0;
    for (size_t i = 0; i < b->step_count; i++) accesses += 2 * b->steps[i]->launch->region_count;
    command *c = new_command(b->steps[0]->context, accesses, 0, NULL);
    if (!c) return NULL;
    c->job.batch = b;
    c->may_stream = true;
    for (size_t i = 0; i < b->step_count; i++) add_accesses_of(c, b->steps[i]->launch);
    return c;
}

command *join_command(yoke_context *context, size_t most_parts) {
    void *room;
    command *c = new_command(context, 0, sizeof(join) + most_parts * sizeof(command *), &room);
    if (!c) return NULL;
    c->join = room;
    c->must_run = true;
    return c;
}
