#include "exec/chunk.h"

#include "base/os.h"

static yoke_status equip(active_chunk *a) {
    const launch *l = launch_of(a->share);
    if (!a->windows &&
        !(a->windows = mem_zeroed(1, l->region_count * sizeof(window) + most_params(l) * sizeof(binding) + 1)))
        return YOKE_ERROR_MEMORY;
    a->bindings = (binding *)(a->windows + l->region_count);
    return a->channel ? YOKE_OK : channel_take(a->share->layout.device, &a->channel);
}

static yoke_status open_window(active_chunk *a, size_t r, chunk c) {
    share *s = a->share;
    const placement *p = &s->layout.placements[r];
    window *w = &a->windows[r];
    w->buffer = p->kind == PLACE_MIRROR ? buffer_on(launch_of(s)->regions[r].store, s->index) : s->held[r].block.buffer;
    w->base = p->base;
    if (p->kind == PLACE_IN_PLACE ? !strays(&s->layout, r, c) : p->kind != PLACE_WINDOW) return YOKE_OK;
    byte_range reach = reach_of(footprint_of(s, r), c.first, c.end);
    w->base = window_base(&s->layout, r, reach);
    int64_t bytes = MAX(reach.end - w->base, 1);
    if (w->block.bytes < bytes) {
        share_give_block(s, &w->block);
        TRY(share_take_block(s, MAX(bytes, p->bytes), &w->block));
    }
    w->buffer = w->block.buffer;
    return s->layout.device->backend->discard ? s->layout.device->backend->discard(a->channel->queue, w->buffer, bytes)
                                              : YOKE_OK;
}

static bool copies_in_place(const share *s) { return launch_of(s)->chain && works_in_place(s->layout.device); }

/* Page-locked memory needs no slot, except for results that the kernel also reads: those must arrive whole first. */
static bool is_direct(const share *s, const move *m, bool up) {
    return copies_in_place(s) ? up || !m->is_guarded : m->is_locked && (up || !m->is_read);
}

/* Results reuse the slot from its start: by then the queue has sent what was there. */
static bool sort_move(const share *s, const move *m, bool up, int64_t *used, sorted_moves *out) {
    move_list *list = is_direct(s, m, up)                   ? &out->direct
                      : *used + move_bytes(m) <= SLOT_BYTES ? &out->staged
                                                            : &out->oversized;
    if (list == &out->staged) *used += move_bytes(m);
    return LIST_PUSH(*list, *m);
}

static yoke_status sort_moves(active_chunk *a, chunk c, bool up, sorted_moves *out) {
    share *s = a->share;
    int64_t used = 0;
    span_list spans;
    out->direct.count = out->staged.count = out->oversized.count = 0;
    for (size_t r = 0; r < launch_of(s)->region_count; r++) {
        if (!a->windows[r].buffer || s->layout.placements[r].kind == PLACE_RESIDENT ||
            s->layout.placements[r].kind == PLACE_MIRROR)
            continue;
        (up ? spans_to_upload : spans_to_download)(footprint_of(s, r), c.first, c.end, &spans);
        if (!copies_in_place(s)) *(up ? &traffic_of(s)->up : &traffic_of(s)->down) += bytes_in(&spans);
        for (size_t i = 0, count = 1; i < spans.count; i++) {
            move parts[MOST_SEAM_PARTS];
            parts[0] = move_in(s, r, a->windows[r].buffer, a->windows[r].base, spans.items[i]);
            if (!up) TRY(part_seams(a, r, c, parts, &count));
            for (size_t part = 0; part < count; part++)
                if (!sort_move(s, &parts[part], up, &used, out)) return YOKE_ERROR_MEMORY;
        }
    }
    for (; out->oversized.count && out->staged.count; out->staged.count--) /* staging will borrow the slot */
        if (!LIST_PUSH(out->oversized, out->staged.items[out->staged.count - 1])) return YOKE_ERROR_MEMORY;
    return used ? channel_need_slot(s->layout.device, a->channel) : YOKE_OK;
}

static yoke_status enqueue_moves(active_chunk *a, const sorted_moves *c,
                                 yoke_status (*enqueue)(queue *, const transfer *)) {
    char *packed = a->channel->slot;
    for (size_t i = 0; i < c->direct.count + c->staged.count; i++) {
        const move *m = i < c->staged.count ? &c->staged.items[i] : &c->direct.items[i - c->staged.count];
        transfer t = transfer_of(m, i < c->staged.count ? packed : NULL);
        TRY(enqueue(a->channel->queue, &t));
        if (i < c->staged.count) packed += move_bytes(m);
    }
    return YOKE_OK;
}

void bind_window(const active_chunk *a, size_t r, int64_t offset, chunk c, binding *b) {
    const window *w = &a->windows[r];
    const layout *own = &a->share->layout;
    if (w->buffer) *b = (binding){BIND_MEMORY, NULL, w->buffer, offset - w->base, .bytes = b->bytes};
    describe_use(own->plan, own->device, (uint32_t)own->plan->launch->regions[r].param, c, b);
}

static transfer print_transfer(const active_chunk *a, int64_t offset, void *host, int64_t bytes) {
    return (transfer){.buffer = a->print_block.buffer, .offset = offset, .host = host, .length = bytes, .rows = 1};
}

/* Parts of a card share its copy engines, which work in order. A download that waited there for its kernel would hold
 * up the other parts' downloads. Another rank's would hold up this worker. */
static bool downloads_late(const active_chunk *a) {
    return a->share->layout.device->spec.is_part || a->share->layout.device->spec.is_remote;
}

static yoke_status run_kernel(active_chunk *a, chunk c) {
    const launch *l = launch_of(a->share);
    const backend *b = a->share->layout.device->backend;
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++) {
        a->bindings[i] = l->bindings[i];
        if (l->views[i].region >= 0) bind_window(a, (size_t)l->views[i].region, l->views[i].offset, c, &a->bindings[i]);
        a->bindings[i].image = l->bindings[i].image;
    }
    dispatch d;
    describe_dispatch(a->share->layout.plan, &a->share->layout.grid, c, a->bindings, &d);
    d.cores_taken = a->share->execution->cores_taken;
    if (a->print_block.buffer)
        d.print = (binding){BIND_MEMORY, NULL, a->print_block.buffer, 0, .bytes = PRINT_BUFFER_BYTES};
    return b->run(a->channel->queue, &d);
}

static yoke_status enqueue_chunk(active_chunk *a, chunk c) {
    const backend *b = a->share->layout.device->backend;
    queue *q = a->channel->queue;
    TRY(enqueue_moves(a, &a->inputs, b->upload));
    if (a->print_block.buffer) TRY(b->fill(q, a->print_block.buffer, 0, sizeof a->print_head, "", 1));
    a->has_run = true; /* a failure may come after some of it */
    a->share->execution->has_begun = true;
    TRY((launch_of(a->share)->chain ? run_tile : run_kernel)(a, c));
    a->share->has_run = true;
    if (!downloads_late(a)) TRY(enqueue_moves(a, &a->outputs, b->download));
    return b->flush(q);
}

static stager stager_of(const active_chunk *a) {
    share *s = a->share;
    lock(&s->execution->monitor);
    stager own = {s->layout.device, s->layout.depth == 1 ? s->workers : 1, a->channel};
    unlock(&s->execution->monitor);
    return own;
}

static yoke_status submit(active_chunk *a, chunk c) {
    share *s = a->share;
    device *d = s->layout.device;
    for (size_t r = 0; r < launch_of(s)->region_count; r++) TRY(open_window(a, r, c));
    if (needs_print_buffer(&s->layout) && !a->print_block.buffer)
        TRY(share_take_block(s, PRINT_BUFFER_BYTES, &a->print_block));
    drop_edges(&a->edges);
    if (launch_of(s)->has_kept) TRY(fetch_kept(s, c));
    if (launch_of(s)->has_kept) TRY(claim_kept(s, c, false));
    TRY(sort_moves(a, c, true, &a->inputs));
    TRY(sort_moves(a, c, false, &a->outputs));
    if (a->inputs.oversized.count) {
        TRY(d->backend->finish(a->channel->queue));
        TRY(stage_up(stager_of(a), a->inputs.oversized.items, a->inputs.oversized.count));
    }
    char *packed = a->channel->slot;
    for (size_t i = 0; i < a->inputs.staged.count; packed += move_bytes(&a->inputs.staged.items[i++]))
        pack(d, &a->inputs.staged.items[i], packed);
    device_begin_calls(d);
    yoke_status status = enqueue_chunk(a, c);
    device_end_calls(d);
    return status;
}

yoke_status chunk_submit(active_chunk *a, chunk c) {
    double start = os_now();
    a->has_run = false;
    TRY(equip(a));
    yoke_status status = submit(a, c);
    if (status)
        abandon(a->share->layout.device, a->channel);
    else
        a->chunk = c;
    a->host_seconds = os_now() - start;
    return status;
}

static yoke_status fetch(active_chunk *a, transfer t) {
    const backend *b = a->share->layout.device->backend;
    TRY(b->download(a->channel->queue, &t));
    traffic_of(a->share)->down += works_in_place(a->share->layout.device) ? 0 : t.length;
    return b->finish(a->channel->queue);
}

static yoke_status fetch_outputs(active_chunk *a) {
    device *d = a->share->layout.device;
    yoke_status status = enqueue_moves(a, &a->outputs, d->backend->download);
    if (status) abandon(d, a->channel);
    return status ? status : d->backend->finish(a->channel->queue);
}

static yoke_status fetch_prints(active_chunk *a) {
    a->printed.count = 0;
    TRY(fetch(a, print_transfer(a, 0, &a->print_head, sizeof a->print_head)));
    size_t count = MIN(a->print_head.words, PRINT_WORDS);
    uint64_t *words = NEW(uint64_t, count);
    yoke_status status = !words  ? YOKE_ERROR_MEMORY
                         : count ? fetch(a, print_transfer(a, sizeof a->print_head, words, (int64_t)count * 8))
                                 : YOKE_OK;
    if (!status) status = format_records(launch_of(a->share)->variant->unit, words, count, &a->printed);
    mem_free(words);
    return status;
}

static yoke_status take_prints(active_chunk *a) {
    blob text;
    TRY(a->share->layout.device->backend->take_prints(a->channel->queue, &text));
    mem_free(a->printed.items);
    a->printed = (printed_text){text.bytes, text.size, text.size};
    return YOKE_OK;
}

yoke_status chunk_complete(active_chunk *a, bool *spoiled) {
    share *s = a->share;
    double start = os_now();
    yoke_status status = s->layout.device->backend->finish(a->channel->queue);
    if (!status && downloads_late(a)) status = fetch_outputs(a);
    double done_at = os_now();
    a->waited_seconds = done_at - start;
    if (!status && a->print_block.buffer) status = fetch_prints(a);
    if (!status && s->layout.device->backend->take_prints) status = take_prints(a);
    const sorted_moves *results = &a->outputs;
    if (!status && results->oversized.count)
        status = stage_down(stager_of(a), results->oversized.items, results->oversized.count, spoiled);
    if (status) return status;
    const char *packed = a->channel->slot;
    for (size_t i = 0; i < results->staged.count; packed += move_bytes(&results->staged.items[i++]))
        commit(s->layout.device, &results->staged.items[i], packed);
    a->host_seconds += os_now() - done_at;
    /* Again, in case another device has fetched them unfinished. */
    bool is_only = chunk_units(a->chunk) == s->layout.plan->footprints->units;
    status = launch_of(s)->has_kept && !is_only ? claim_kept(s, a->chunk, false) : YOKE_OK;
    if (!status) status = close_seams(a);
    *spoiled |= status != YOKE_OK;
    return status;
}

static void release_moves(sorted_moves *c) {
    mem_free(c->direct.items);
    mem_free(c->staged.items);
    mem_free(c->oversized.items);
}

void chunk_release(active_chunk *a) {
    share *s = a->share;
    for (size_t r = 0; a->windows && r < launch_of(s)->region_count; r++) share_give_block(s, &a->windows[r].block);
    share_give_block(s, &a->print_block);
    channel_give(s->layout.device, a->channel);
    mem_free(a->windows);
    release_moves(&a->inputs);
    release_moves(&a->outputs);
    drop_edges(&a->edges);
    mem_free(a->edges.items);
    mem_free(a->printed.items);
}
