#include "run/flight.h"

#include "base/os.h"

static yoke_status equip(flight *f) {
    const launch *l = f->share->launch;
    size_t params = l->kernel->info.param_count;
    if (!f->windows && !(f->windows = mem_zeroed(1, l->region_count * sizeof(window) + params * sizeof(binding) + 1)))
        return YOKE_ERROR_MEMORY;
    f->bindings = (binding *)(f->windows + l->region_count);
    return f->channel ? YOKE_OK : channel_take(f->share->device, &f->channel);
}

static yoke_status open_window(flight *f, size_t r, chunk c) {
    share *s = f->share;
    const placement *p = &s->placements[r];
    window *w = &f->windows[r];
    w->buffer = p->kind == PLACE_MIRROR ? p->mirror : p->block.buffer;
    w->base = p->base;
    if (p->kind == PLACE_IN_PLACE ? !strays(s, r, c) : p->kind != PLACE_WINDOW) return YOKE_OK;
    byte_range reach = reach_of(&s->launch->footprints->regions[r], c.first, c.end);
    w->base = window_base(s, r, reach);
    int64_t bytes = MAX(reach.end - w->base, 1);
    if (w->block.bytes < bytes) {
        share_give_block(s, &w->block);
        TRY(share_take_block(s, MAX(bytes, p->bytes), &w->block));
    }
    w->buffer = w->block.buffer;
    return s->device->backend->discard ? s->device->backend->discard(f->channel->queue, w->buffer, bytes) : YOKE_OK;
}

/* Page-locked memory needs no slot, except for results that the kernel also reads: those must arrive whole first. */
static bool is_direct(const move *m, bool up) { return m->is_locked && (up || !m->is_read); }

/* Sorts a chunk's moves into those that go directly, through the slot, or in a stream because the slot is full. Results
 * reuse the slot from its start: by then the queue has sent what was there. */
static yoke_status sort_moves(flight *f, chunk c, bool up, cargo *out) {
    share *s = f->share;
    int64_t used = 0;
    span_list spans;
    out->direct.count = out->staged.count = out->streamed.count = 0;
    for (size_t r = 0; r < s->launch->region_count; r++) {
        if (!f->windows[r].buffer || s->placements[r].kind == PLACE_RESIDENT || s->placements[r].kind == PLACE_MIRROR)
            continue;
        (up ? spans_to_upload : spans_to_download)(&s->launch->footprints->regions[r], c.first, c.end, &spans);
        *(up ? &s->bytes_up : &s->bytes_down) += bytes_in(&spans);
        for (size_t i = 0; i < spans.count; i++) {
            move m = move_in(s, r, f->windows[r].buffer, f->windows[r].base, spans.items[i]);
            move_list *list = is_direct(&m, up)                     ? &out->direct
                              : used + move_bytes(&m) <= SLOT_BYTES ? &out->staged
                                                                    : &out->streamed;
            if (list == &out->staged) used += move_bytes(&m);
            if (!LIST_PUSH(*list, m)) return YOKE_ERROR_MEMORY;
        }
    }
    return used ? channel_need_slot(s->device, f->channel) : YOKE_OK;
}

static yoke_status enqueue_moves(flight *f, const cargo *c, yoke_status (*enqueue)(queue *, const transfer *)) {
    char *packed = f->channel->slot;
    for (size_t i = 0; i < c->direct.count + c->staged.count; i++) {
        const move *m = i < c->staged.count ? &c->staged.items[i] : &c->direct.items[i - c->staged.count];
        transfer t = transfer_of(m, i < c->staged.count ? packed : NULL);
        TRY(enqueue(f->channel->queue, &t));
        if (i < c->staged.count) packed += move_bytes(m);
    }
    return YOKE_OK;
}

static void bind_windows(flight *f) {
    const launch *l = f->share->launch;
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++) {
        binding *b = &f->bindings[i];
        const window *w = l->views[i].region < 0 ? NULL : &f->windows[l->views[i].region];
        *b = l->bindings[i];
        if (b->kind == BIND_IMAGE || b->kind == BIND_WRITTEN_IMAGE) f->share->bytes_up += (int64_t)b->bytes;
        if (b->kind == BIND_WRITTEN_IMAGE) f->share->bytes_down += (int64_t)b->bytes;
        if (w && w->buffer) *b = (binding){BIND_MEMORY, NULL, w->buffer, l->views[i].offset - w->base, b->bytes};
    }
}

static transfer print_transfer(const flight *f, int64_t offset, void *host, int64_t bytes) {
    return (transfer){.buffer = f->print_block.buffer, .offset = offset, .host = host, .length = bytes, .rows = 1};
}

/* Parts of a card share its copy engines, which work in order. A download that waited there for its kernel would hold
 * up the other parts' downloads. Another rank's would hold up this worker. */
static bool downloads_late(const flight *f) {
    return f->share->device->spec.is_part || f->share->device->spec.is_remote;
}

static yoke_status enqueue_chunk(flight *f, chunk c) {
    const backend *b = f->share->device->backend;
    queue *q = f->channel->queue;
    TRY(enqueue_moves(f, &f->inputs, b->upload));
    dispatch d = dispatch_for(f->share, c, f->bindings);
    if (f->print_block.buffer) {
        TRY(b->fill(q, f->print_block.buffer, 0, sizeof f->print_head, "", 1));
        d.print = (binding){BIND_MEMORY, NULL, f->print_block.buffer, 0, PRINT_BUFFER_BYTES};
    }
    f->has_run = true; /* a failure may come after some of it */
    TRY(b->run(q, &d));
    f->share->has_run = true;
    if (!downloads_late(f)) TRY(enqueue_moves(f, &f->outputs, b->download));
    return b->flush(q);
}

static yoke_status submit(flight *f, chunk c) {
    share *s = f->share;
    device *d = s->device;
    for (size_t r = 0; r < s->launch->region_count; r++) TRY(open_window(f, r, c));
    if (needs_print_buffer(s) && !f->print_block.buffer) TRY(share_take_block(s, PRINT_BUFFER_BYTES, &f->print_block));
    bind_windows(f);
    if (s->launch->has_kept && !s->convoy) TRY(fetch_kept(s, c));
    if (s->launch->has_kept) TRY(claim_kept(s, c, false));
    TRY(sort_moves(f, c, true, &f->inputs));
    TRY(sort_moves(f, c, false, &f->outputs));
    if (f->inputs.streamed.count) {
        TRY(d->backend->finish(f->channel->queue));
        TRY(stream_up(d, f->inputs.streamed.items, f->inputs.streamed.count));
    }
    char *packed = f->channel->slot;
    for (size_t i = 0; i < f->inputs.staged.count; packed += move_bytes(&f->inputs.staged.items[i++]))
        pack(d, &f->inputs.staged.items[i], packed);
    device_begin_calls(d);
    yoke_status status = enqueue_chunk(f, c);
    device_end_calls(d);
    return status;
}

yoke_status flight_take_off(flight *f, chunk c) {
    double start = os_now();
    f->has_run = false;
    TRY(equip(f));
    yoke_status status = submit(f, c);
    if (status)
        abandon(f->share->device, f->channel);
    else
        f->chunk = c;
    f->host_seconds = os_now() - start;
    return status;
}

static yoke_status fetch(flight *f, transfer t) {
    const backend *b = f->share->device->backend;
    TRY(b->download(f->channel->queue, &t));
    return b->finish(f->channel->queue);
}

static yoke_status fetch_outputs(flight *f) {
    device *d = f->share->device;
    yoke_status status = enqueue_moves(f, &f->outputs, d->backend->download);
    if (status) abandon(d, f->channel);
    return status ? status : d->backend->finish(f->channel->queue);
}

static yoke_status fetch_prints(flight *f) {
    f->printed.count = 0;
    TRY(fetch(f, print_transfer(f, 0, &f->print_head, sizeof f->print_head)));
    size_t count = MIN(f->print_head.words, PRINT_WORDS);
    uint64_t *words = NEW(uint64_t, count);
    yoke_status status = !words  ? YOKE_ERROR_MEMORY
                         : count ? fetch(f, print_transfer(f, sizeof f->print_head, words, (int64_t)count * 8))
                                 : YOKE_OK;
    if (!status) status = format_records(f->share->launch->variant->unit, words, count, &f->printed);
    mem_free(words);
    return status;
}

static yoke_status take_prints(flight *f) {
    blob text;
    TRY(f->share->device->backend->take_prints(f->channel->queue, &text));
    mem_free(f->printed.items);
    f->printed = (printed_text){text.bytes, text.size, text.size};
    return YOKE_OK;
}

yoke_status flight_land(flight *f, bool *spoiled) {
    share *s = f->share;
    double start = os_now();
    yoke_status status = s->device->backend->finish(f->channel->queue);
    if (!status && downloads_late(f)) status = fetch_outputs(f);
    double landed = os_now();
    f->waited_seconds = landed - start;
    if (!status && f->print_block.buffer) status = fetch_prints(f);
    if (!status && s->device->backend->take_prints) status = take_prints(f);
    const cargo *results = &f->outputs;
    if (!status && results->streamed.count)
        status = stream_down(s->device, results->streamed.items, results->streamed.count, spoiled);
    if (status) return status;
    const char *packed = f->channel->slot;
    for (size_t i = 0; i < results->staged.count; packed += move_bytes(&results->staged.items[i++]))
        commit(s->device, &results->staged.items[i], packed);
    f->host_seconds += os_now() - landed;
    /* Again, in case another device has fetched them unfinished. */
    bool is_only = chunk_units(f->chunk) == s->launch->footprints->units;
    status = s->launch->has_kept && !is_only ? claim_kept(s, f->chunk, false) : YOKE_OK;
    *spoiled |= status != YOKE_OK;
    return status;
}

static void release_cargo(cargo *c) {
    mem_free(c->direct.items);
    mem_free(c->staged.items);
    mem_free(c->streamed.items);
}

void flight_release(flight *f) {
    share *s = f->share;
    for (size_t r = 0; f->windows && r < s->launch->region_count; r++) share_give_block(s, &f->windows[r].block);
    share_give_block(s, &f->print_block);
    channel_give(s->device, f->channel);
    mem_free(f->windows);
    release_cargo(&f->inputs);
    release_cargo(&f->outputs);
    mem_free(f->printed.items);
}
