/* A store's life, and who holds its bytes. */
#include "array/store.h"

#include "base/os.h"

residency *residency_create(uint32_t device_count) {
    residency *r = mem_zeroed(1, sizeof *r + 2ULL * device_count * sizeof *r->devices);
    if (r) r->monitor.rank = RANK_RESIDENCY;
    return r;
}

store *store_create(yoke_context *c, void *adopted, int64_t bytes) {
    store *s = mem_zeroed(1, sizeof *s + c->device_count * sizeof(mirror));
    char *host = adopted || !s ? adopted : mem_pages((size_t)bytes);
    if (!s || !host || !start_holders(&s->map, ON_HOST | (adopted ? 0 : bit_of(ALL_ZEROS)))) {
        if (host && !adopted) mem_free_pages(host, (size_t)bytes);
        mem_free(s);
        return NULL;
    }
    static _Atomic uint64_t numbers;
    s->references = 1;
    s->number = ++numbers;
    s->context = c;
    s->host = host;
    s->bytes = bytes;
    s->is_adopted = adopted;
    for (uint32_t i = 0; i < c->device_count; i++) s->mirrors[i].store = s;
    os_format(s->name, sizeof s->name, "of %" PRId64 " bytes", bytes);
    c->references++;
    c->residency->bytes += bytes;
    c->residency->unplaced += bytes;
    return s;
}

void store_empty(store *s) {
    yoke_context *c = s->context;
    drop_mirrors(s);
    lock(monitor_of(s));
    store_join(s, NULL);
    c->residency->bytes -= s->bytes;
    c->residency->unplaced -= s->bytes;
    unlock(monitor_of(s));
    store_unlock_pages(s);
    if (!s->is_adopted) mem_free_pages(s->host, (size_t)s->bytes);
    s->host = NULL;
}

void store_release(store *s) {
    if (!s || --s->references) return;
    yoke_context *c = s->context;
    if (s->host) store_empty(s);
    mem_free(s->map.items);
    mem_free(s);
    context_release(c);
}

void store_name(store *s, const char *param, const char *kernel) {
    lock(monitor_of(s));
    os_format(s->name, sizeof s->name, "that was first '%.28s' of kernel '%.28s'", param, kernel);
    s->is_named = true;
    unlock(monitor_of(s));
}

void store_join(store *s, partition *p) {
    assert(holds_lock(monitor_of(s)));
    partition *old = s->partition;
    if (old == p) return;
    if (p) p->references++, p->bytes += s->bytes;
    if (old) old->bytes -= s->bytes;
    if (old && !--old->references) mem_free(old);
    if (!old || !p) s->context->residency->unplaced += p ? -s->bytes : s->bytes;
    s->partition = p;
    s->use.bytes = 0;
}

byte_range hull_of_part(store_part p) {
    byte_range all = {INT64_MAX, 0};
    for (const span *s = p.spans; s < p.spans + p.count; s++)
        all = (byte_range){MIN(all.start, p.base + s->start), MAX(all.end, p.base + end_of_span(*s))};
    return p.count ? all : (byte_range){0, 0};
}

static bool next_row(run_walk *w) {
    if (w->index < w->part.count && w->row == w->part.spans[w->index].rows) w->index++, w->row = 0;
    if (w->index == w->part.count) return false;
    const span *s = &w->part.spans[w->index];
    w->end = w->part.base + s->start + w->row++ * s->pitch;
    w->row_end = w->end + s->length;
    return true;
}

bool next_run(run_walk *w) {
    assert(holds_lock(monitor_of(w->part.store)));
    if (w->end == w->row_end && !next_row(w)) return false;
    w->start = w->end;
    w->end = w->row_end;
    w->holders = holders_at(&w->part.store->map, w->start, &w->end, &w->guess);
    return true;
}

yoke_status store_change(store_part p, holder_set kept, holder_set added) {
    assert(holds_lock(monitor_of(p.store)));
    byte_range hull = hull_of_part(p);
    holder_set some, all = holders_of(&p.store->map, hull.start, hull.end, &some);
    if (!(some & ~(kept | added)) && !(added & ~all)) return YOKE_OK; /* which saves walking many rows */
    for (run_walk w = {.part = p}; next_row(&w);)
        if (!change_holders(&p.store->map, w.end, w.row_end, kept, added, &w.guess)) return YOKE_ERROR_MEMORY;
    return YOKE_OK;
}

holder_set living_holders(const yoke_context *c) {
    holder_set all = ON_HOST;
    for (unsigned i = 0; i < MIN(c->device_count, MOST_HOLDERS); i++) all |= c->devices[i].is_broken ? 0 : bit_of(i);
    return all;
}

yoke_status store_claim(store_part p, holder_set holders) {
    lock(monitor_of(p.store));
    while (is_in_transit(p.store, hull_of_part(p))) await_store(p.store);
    yoke_status status = store_change(p, 0, holders);
    unlock(monitor_of(p.store));
    return status;
}

void store_lose(store_part p, holder_set trusted) {
    lock(monitor_of(p.store));
    p.store->is_spoiled = true;
    if (store_change(p, trusted, 0)) /* without the memory to say which part, it is all */
        keep_holders(&p.store->map, trusted);
    unlock(monitor_of(p.store));
}

bool store_may_lack(const store *s) {
    return s->is_spoiled ||
           (uint32_t)__builtin_popcountll(living_holders(s->context)) <= MIN(s->context->device_count, MOST_HOLDERS);
}

bool store_has(store_part p) {
    bool has = true;
    holder_set alive = living_holders(p.store->context);
    lock(monitor_of(p.store));
    EACH_RUN(w, p) has &= (w.holders & alive) != 0;
    unlock(monitor_of(p.store));
    return has;
}

yoke_status fail_gone(const store *s, const char *name) {
    const device *lost = s->context->devices, *end = lost + s->context->device_count;
    while (lost < end && !lost->is_broken) lost++;
    if (lost == end)
        return fail(YOKE_ERROR_DEVICE, "an earlier failure has spoiled the kept array %s. Write it again first.", name);
    return fail(YOKE_ERROR_DEVICE, "%s was lost, which has spoiled the kept array %s. Write it again first.",
                lost->spec.info.name, name);
}

bool store_set_add(store_set *set, const store *s) {
    for (size_t i = 0; i < set->list.count; i++)
        if (set->list.items[i] == s) return true;
    set->bytes += s->bytes;
    return LIST_PUSH(set->list, s);
}
