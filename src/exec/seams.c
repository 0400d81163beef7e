/* Where a chain updates an array in place, a tile needs old bytes among its neighbours' results. So those edges of the
 * results wait aside, until every tile that could need the old bytes has been committed and will never be redone. */
#include "exec/chunk.h"
#include "plan/tiles.h"

static bool hold_edge(active_chunk *a, move *m, size_t r, byte_range edge) {
    held_edge own = {r, edge, mem_zeroed(1, (size_t)length_of(edge))};
    if (!own.bytes || !LIST_PUSH(a->edges, own)) return mem_free(own.bytes), false;
    m->where.host = own.bytes;
    m->is_locked = m->is_cold = m->is_guarded = false;
    return true;
}

yoke_status part_seams(active_chunk *a, size_t r, chunk tile, move *parts, size_t *count) {
    const chain *c = launch_of(a->share)->chain;
    const chain_array *array = c ? &c->arrays.items[r] : NULL;
    *count = 1;
    if (!array || !has_seams(array)) return YOKE_OK;
    int64_t start = parts->where.host - array->host, end = start + parts->where.length;
    int64_t left = tile.first ? CLAMP(array->windows[tile.first - 1].end, start, end) : start;
    int64_t right = tile.end < c->cells ? CLAMP(array->windows[tile.end].start, left, end) : end;
    const int64_t cuts[] = {start, left, right, end};
    *count = 0;
    for (size_t i = 0; i < MOST_SEAM_PARTS; i++) {
        if (cuts[i] == cuts[i + 1]) continue;
        move *m = &parts[(*count)++];
        *m = move_in(a->share, r, a->windows[r].buffer, a->windows[r].base,
                     (span){cuts[i], cuts[i + 1] - cuts[i], 0, 1});
        if (i != 1 && !hold_edge(a, m, r, (byte_range){cuts[i], cuts[i + 1]})) return YOKE_ERROR_MEMORY;
    }
    return YOKE_OK;
}

void drop_edges(held_edges *edges) {
    for (size_t i = 0; i < edges->count; i++) mem_free(edges->items[i].bytes);
    edges->count = 0;
}

static bool add_edges(seams *all, active_chunk *a, uint64_t cells) {
    if (!all->is_done && !(all->is_done = NEW(bool, cells))) return false;
    for (; a->edges.count; a->edges.count--)
        if (!LIST_PUSH(all->edges, a->edges.items[a->edges.count - 1])) return false;
    memset(all->is_done + a->chunk.first, true, chunk_units(a->chunk));
    while (all->done < cells && all->is_done[all->done]) all->done++;
    return true;
}

static bool take_free_edge(seams *all, const chain *c, held_edge *out) {
    for (held_edge *e = all->edges.items; e < all->edges.items + all->edges.count; e++) {
        if (all->done < c->cells && c->arrays.items[e->region].windows[all->done].start < e->range.end) continue;
        *out = *e;
        *e = all->edges.items[--all->edges.count];
        return true;
    }
    return false;
}

yoke_status close_seams(active_chunk *a) {
    execution *x = a->share->execution;
    const chain *c = x->launch->chain;
    bool any = false;
    for (size_t r = 0; c && r < c->arrays.count; r++) any |= has_seams(&c->arrays.items[r]);
    if (!any) return YOKE_OK;
    lock(&x->monitor);
    bool is_added = add_edges(&x->seams, a, c->cells);
    for (held_edge e; is_added && take_free_edge(&x->seams, c, &e); lock(&x->monitor)) {
        unlock(&x->monitor);
        move home = move_in(a->share, e.region, NULL, 0, (span){e.range.start, length_of(e.range), 0, 1});
        commit(a->share->layout.device, &home, e.bytes);
        mem_free(e.bytes);
    }
    unlock(&x->monitor);
    return is_added ? YOKE_OK : YOKE_ERROR_MEMORY;
}
