/* A stream's fences, and completing the jobs behind them. */
#include "exec/job.h"

#include "base/os.h"

static job *job_at(list_link *link) { return ITEM(link, job, entry.link); }
static const backend *backend_of(const yoke_context *c, uint32_t device) { return c->devices[device].backend; }

streams *streams_create(uint32_t device_count) {
    streams *all = mem_zeroed(1, sizeof *all + device_count * sizeof(stream));
    if (all) all->monitor.rank = RANK_STREAMS;
    return all;
}

bool has_stream(const yoke_context *c, uint32_t index) {
    const device *d = &c->devices[index];
    return index < MOST_HOLDERS && d->has_started && !d->is_broken && d->backend->place_fence;
}

yoke_status open_stream(yoke_context *c, uint32_t index, bool with_ring) {
    assert(holds_lock(&c->streams->monitor));
    stream *s = &c->streams->devices[index];
    device *d = &c->devices[index];
    if (!s->channel) TRY(channel_take(d, &s->channel));
    if (!with_ring || s->ring) return YOKE_OK;
    char *ring;
    TRY(d->backend->allocate_locked(d->driver, RING_BYTES, &ring, &s->ring_handle));
    s->ring = ring;
    return YOKE_OK;
}

void streams_prepare(yoke_context *c) {
    lock(&c->streams->monitor);
    for (uint32_t i = 0; i < c->device_count; i++)
        if (has_stream(c, i) && !c->devices[i].spec.real) open_stream(c, i, !works_in_place(&c->devices[i]));
    unlock(&c->streams->monitor);
}

/* `ran` is NULL unless the device has timed the job. */
static void note_times(const placed_fence *f, uint32_t device, const period *ran) {
    outcome *o = &f->timed->outcome;
    double seconds = ran ? MAX(ran->end - ran->start, 1e-9) : 0;
    if (f->is_sample) end_sample(&f->timed->plan, device, f->group_shape, o->devices[device].items, seconds);
    if (!ran) return;
    o->devices[device].busy_seconds = seconds;
    o->ran = (period){o->is_timed ? MIN(o->ran.start, ran->start) : ran->start, MAX(o->ran.end, ran->end)};
    o->is_timed = true;
}

static void drop_fences(yoke_context *c, uint32_t device, size_t count, bool have_passed) {
    stream *s = &c->streams->devices[device];
    for (const placed_fence *f = s->fences.items; f < s->fences.items + count; f++) {
        period ran;
        if (f->timed)
            note_times(f, device,
                       have_passed && backend_of(c, device)->read_times(s->channel->queue, f->fence, &ran) ? &ran
                                                                                                           : NULL);
        backend_of(c, device)->release_fence(s->channel->queue, f->fence);
    }
    if (count) memmove(s->fences.items, s->fences.items + count, (s->fences.count -= count) * sizeof(placed_fence));
}

yoke_status place_fence(yoke_context *c, uint32_t device, placed_fence f) {
    stream *s = &c->streams->devices[device];
    const backend *b = backend_of(c, device);
    yoke_status status = b->place_fence(s->channel->queue, &f.fence);
    if (!status) status = b->flush(s->channel->queue);
    f.position = s->enqueued;
    if (!status && LIST_PUSH(s->fences, f)) {
        s->fenced = s->enqueued;
        s->unfenced = 0;
        s->unfenced_seconds = 0;
        return YOKE_OK;
    }
    if (f.timed) note_times(&f, device, NULL);
    if (f.fence) b->release_fence(s->channel->queue, f.fence);
    return status ? status : YOKE_ERROR_MEMORY;
}

static yoke_status poll_stream(yoke_context *c, uint32_t device, double now) {
    stream *s = &c->streams->devices[device];
    yoke_status status = YOKE_OK;
    size_t count = 0;
    for (bool is_passed = true; count < s->fences.count && is_passed; count += is_passed) {
        status = backend_of(c, device)->poll_fence(s->channel->queue, s->fences.items[count].fence, &is_passed);
        is_passed &= !status;
    }
    if (count) s->passed = s->fences.items[count - 1].position;
    if (!count) s->seen_busy_at = now;
    drop_fences(c, device, count, true);
    return status;
}

void let_go(job *j) {
    stream_entry *e = &j->entry;
    EACH_HOLDER(d, e->on) {
        for (size_t i = 0; i < e->store_count && !works_in_place(&j->context->devices[d]); i++)
            unpin_mirror(e->stores[i], d);
    }
    for (const store_move *m = e->copies.items; m < e->copies.items + e->copies.count; m++) {
        m->store->enqueued_copies--;
        unpin_mirror(m->store, m->from);
    }
    if (e->copies.items) mem_free(e->copies.items);
    e->copies = (store_moves){0};
}

void distrust(job *j, holder_set trusted) {
    for (const store_move *m = j->entry.copies.items; m < j->entry.copies.items + j->entry.copies.count; m++)
        store_lose((store_part){m->store, 0, &m->rows, 1}, ~bit_of(m->to));
    j->entry.kind->spoil(j, trusted);
}

/* A job that was not timed is taken to have begun when it could, and to have lasted as long as such jobs do. */
static void estimate_times(job *j, const stream *s, double now) {
    const stream_entry *e = &j->entry;
    outcome *o = &j->outcome;
    double start = MAX(e->enqueued_at, s->latest_end), end = start + e->seconds;
    if (e->position == s->passed) end = MAX(end, s->seen_busy_at);
    o->ran.start = CLAMP(o->is_timed ? o->ran.start : start, e->enqueued_at, now);
    o->ran.end = CLAMP(o->is_timed ? o->ran.end : end, o->ran.start, now);
}

static void end_job(streams *all, job *j, double now, linked_list *ended) {
    stream_entry *e = &j->entry;
    outcome *o = &j->outcome;
    estimate_times(j, &all->devices[first_holder(e->on)], now);
    EACH_HOLDER(d, e->on) {
        stream *s = &all->devices[d];
        s->backlog_seconds -= e->seconds;
        s->latest_end = o->ran.end;
        if (e->ring_bytes) s->ring_freed = e->ring_end;
        if (e->position == s->enqueued) s->linked = 0, s->backlog_seconds = 0;
        if (!o->is_timed) o->devices[d].busy_seconds = o->ran.end - o->ran.start;
        if (o->failure.status) o->devices[d].items = o->devices[d].chunks = 0;
    }
    if (!o->failure.status && e->kind->deliver) e->kind->deliver(j);
    list_remove(&all->jobs, &e->link);
    list_append(ended, &e->link);
}

static bool has_passed(const streams *all, const stream_entry *e) {
    EACH_HOLDER(d, e->on) {
        if (all->devices[d].passed < e->position) return false;
    }
    return true;
}

static void collect(yoke_context *c, holder_set busy, linked_list *ended) {
    streams *all = c->streams;
    list_link *before = ended->last;
    holder_set stuck = 0;
    double now = 0;
    for (job *j = job_at(all->jobs.first), *next; j && busy & ~stuck; j = next) {
        next = job_at(j->entry.link.next);
        if (j->entry.linked & stuck || !has_passed(all, &j->entry))
            stuck |= j->entry.on;
        else
            end_job(all, j, now ? now : (now = os_now()), ended);
    }
    all->completed = all->jobs.first ? job_at(all->jobs.first)->entry.position - 1 : all->position;
    if (ended->last == before) return;
    lock(&c->residency->monitor);
    for (job *j = job_at(before ? before->next : ended->first); j; j = job_at(j->entry.link.next)) let_go(j);
    unlock(&c->residency->monitor);
}

void fail_on_stream(job *j, uint32_t device, const failure *why, bool is_alone) {
    const char *on = j->context->devices[device].spec.info.name, *text = failure_text(why);
    const launch *l = j->batch ? j->batch->steps[0]->launch : j->launch;
    const char *or_another = is_alone && !j->batch ? "" : " (or a command that was enqueued near it did)";
    if (!l)
        fail(why->status, "a transfer failed on %s%s: %s", on, or_another, text);
    else if (why->status == YOKE_ERROR_KERNEL)
        fail(why->status,
             "kernel '%s' faulted on %s%s: %s\nNo other device has tried it. Run it in verify mode to find a wrong "
             "access.",
             l->kernel->info.name, on, or_another, text);
    else
        fail(why->status, "kernel '%s' failed on %s%s: %s", l->kernel->info.name, on, or_another, text);
    failure_keep(&j->outcome.failure);
}

static void fail_jobs(yoke_context *c, uint32_t device, holder_set failed, const failure *why, bool is_lost) {
    streams *all = c->streams;
    holder_set tainted = 0;
    for (job *j = job_at(all->jobs.first); j; j = job_at(j->entry.link.next)) {
        bool is_past = j->entry.linked & tainted;
        EACH_HOLDER(d, j->entry.on & failed) is_past |= all->devices[d].passed < j->entry.position;
        if (!is_past) continue;
        fail_on_stream(j, device, why, !tainted && !j->entry.link.next);
        j->outcome.devices[device].is_lost = is_lost;
        tainted |= j->entry.on;
        distrust(j, 0);
    }
}

bool recover_streams(yoke_context *c, uint32_t device, holder_set linked, bool is_after_jobs, linked_list *ended) {
    streams *all = c->streams;
    failure why = {0};
    failure_keep(&why);
    /* A call that fails need not have harmed the jobs before it, but one of those may be why it failed. */
    holder_set failed = is_after_jobs && why.status != YOKE_ERROR_KERNEL ? 0 : bit_of(device);
    for (holder_set before = 0; before != linked;) {
        before = linked;
        for (job *j = job_at(all->jobs.first); j; j = job_at(j->entry.link.next))
            if (j->entry.linked & linked) linked |= j->entry.linked;
    }
    EACH_HOLDER(d, linked) {
        stream *s = &all->devices[d];
        if (!s->channel) continue;
        if (s->side && backend_of(c, d)->finish(s->side->queue)) failed |= bit_of(d);
        if (backend_of(c, d)->finish(s->channel->queue)) failed |= bit_of(d);
        drop_fences(c, d, s->fences.count, false);
    }
    failure_raise(&why);
    bool is_lost = device_is_lost(&c->devices[device]);
    fail_jobs(c, device, failed, &why, is_lost);
    EACH_HOLDER(d, linked) {
        stream *s = &all->devices[d];
        s->passed = s->fenced = s->enqueued;
        s->unfenced = 0;
    }
    collect(c, linked, ended);
    failure_raise(&why);
    failure_clear(&why);
    return is_lost;
}

void complete_jobs(linked_list *ended) {
    for (job *j; (j = job_at(ended->first));) {
        list_remove(ended, &j->entry.link);
        j->owner->complete(j);
    }
}

void streams_poll(yoke_context *c, bool up_to_now) {
    streams *all = c->streams;
    linked_list ended = {0};
    holder_set busy = 0;
    double now = os_now();
    all->polled_at = now;
    lock(&all->monitor);
    for (uint32_t d = 0; d < MIN(c->device_count, MOST_HOLDERS); d++) {
        stream *s = &all->devices[d];
        if (s->linked) busy |= bit_of(d);
        if (s->passed == s->enqueued) continue;
        if (up_to_now && s->fenced < s->enqueued && place_fence(c, d, (placed_fence){0}))
            recover_streams(c, d, bit_of(d), true, &ended);
        else if (poll_stream(c, d, now))
            recover_streams(c, d, bit_of(d), false, &ended);
    }
    collect(c, busy, &ended);
    unlock(&all->monitor);
    complete_jobs(&ended);
}
