/* Accesses, for a range of scalars. Narrowing a scalar's atom is sound at any time: what was proved for more values
 * holds for fewer. */
#include "lang/footprint/in_range.h"

/* Cuts off the values of one scalar at which `strays` can hold, if none of those is needed. */
static bool rule_out(survey *s, const access *a, const condition *strays) {
    algebra *g = &s->algebra;
    const guard *guards = guards_of(a->path);
    if (!assume(g, &guards, strays)) return true;
    for (size_t i = 0; i < s->proof->scalars->count; i++) {
        interval *allowed = &s->scalars[i]->range, needed = s->proof->needed->sides[i];
        interval bad = bounds(g, guards, atom_form(g, s->scalars[i]));
        if (bad.low > bad.high) return true;
        if (bad.low > needed.high)
            allowed->high = MIN(allowed->high, bad.low - 1);
        else if (bad.high < needed.low)
            allowed->low = MAX(allowed->low, bad.high + 1);
        else
            continue;
        s->proof->allowed->sides[i] = *allowed;
        return true;
    }
    return false;
}

byte_range proved_hull(survey *s, const access *a) {
    algebra *g = &s->algebra;
    const argument_view *arg = &s->args[a->param];
    if (a->kind != ACCESS_READ && arg->read_only) arena_escape(g->arena);
    wide start = arg->offset, end = arg->offset + arg->bytes;
    interval at = bounds(g, guards_of(a->path), a->offset);
    if (at.low > at.high) return (byte_range){0, 0};
    at.high += a->size;
    /* No launch finds a witness for an offset with an unknown in it, or pads for one. */
    if (!origin_of(a->offset).sure) {
        if (at.high > end && !rule_out(s, a, less_than(g, constant_form(g, end - a->size), a->offset)))
            arena_escape(g->arena);
        if (at.low < start && !rule_out(s, a, less_than(g, a->offset, constant_form(g, start)))) arena_escape(g->arena);
    }
    return (byte_range){(int64_t)CLAMP(at.low, start, end), (int64_t)CLAMP(at.high, start, end)};
}
