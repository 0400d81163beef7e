/* Accesses beyond an array's ends. */
#include "lang/footprint/stray.h"

#define MOST_PADDING ((wide)64 * MIB)

static const char *describe(survey *s, const access *a, const witness *w) {
    const yoke_param_info *param = s->kernel->info.params[a->param];
    const argument_view *arg = &s->args[a->param];
    int64_t each = MAX((int64_t)param->element_size, 1), at = w->offset - arg->offset;
    if (at >= 0) at = MAX(at, arg->bytes / each * each); /* a wide access may start inside */
    writer text = {.arena = s->algebra.arena};
    write_format(&text, "%s:%u: kernel '%s' %s %s[%" PRId64 "], but '%s' holds %" PRId64 " element%s", a->at.file,
                 a->at.line, s->kernel->info.name, a->kind == ACCESS_READ ? "reads" : "writes", param->name,
                 (int64_t)floor_quotient(at, each), param->name, arg->bytes / each, arg->bytes / each == 1 ? "" : "s");
    if (arg->bytes % each)
        write_format(&text, " and %" PRId64 " of the next one's %" PRId64 " bytes", arg->bytes % each, each);
    write_text(&text, " (work-item ");
    for (uint64_t d = 0; d < s->shape->dimensions; d++) write_format(&text, "%s%" PRIu64, d ? "," : "", w->item[d]);
    write_text(&text, ").");
    return text.text;
}

static bool certainly_strays(survey *s, const access *a, witness *w) {
    algebra *g = &s->algebra;
    const argument_view *arg = &s->args[a->param];
    int64_t size = a->stored ? a->stored : a->size;
    return find_witness(s, a, less_than(g, constant_form(g, arg->offset + arg->bytes - size), a->offset), w) ||
           find_witness(s, a, less_than(g, a->offset, constant_form(g, arg->offset)), w);
}

static bool follows_ids(const form *f, int depth) {
    for (uint32_t i = 0; i < f->count; i++) {
        const atom *a = f->terms[i].atom;
        if (a->kind == ATOM_UNKNOWN || depth > 4) return false;
        if ((a->yes && !follows_ids(a->yes, depth + 1)) || (a->no && !follows_ids(a->no, depth + 1))) return false;
    }
    return true;
}

byte_range checked_hull(survey *s, const access *a, const char **warning) {
    const argument_view *arg = &s->args[a->param];
    wide start = arg->offset, end = arg->offset + arg->bytes;
    interval at = bounds(&s->algebra, guards_of(a->path), a->offset);
    if (at.low > at.high) return (byte_range){0, 0};
    at.high += a->size;
    if (at.low >= start && at.high <= end) return (byte_range){(int64_t)at.low, (int64_t)at.high};

    witness w;
    bool is_certain = !arg->is_supposed && certainly_strays(s, a, &w);
    if (is_certain && a->kind != ACCESS_READ) {
        fail(YOKE_ERROR_BOUNDS, "%s\nLaunch fewer items, pass a larger array, or guard the write.", describe(s, a, &w));
        arena_escape(s->algebra.arena);
    }
    if (is_certain && !*warning)
        *warning = arena_format(s->algebra.arena, "%s The value read there is undefined.", describe(s, a, &w));
    /* An index that comes from data is trusted to stay inside, as it is in a plain launch. */
    if (is_certain || follows_ids(a->offset, 0)) {
        if (is_certain || at.low >= start - MOST_PADDING) start -= MOST_PADDING;
        if (is_certain || at.high <= end + MOST_PADDING) end += MOST_PADDING;
    }
    return (byte_range){(int64_t)CLAMP(at.low, start, end), (int64_t)CLAMP(at.high, start, end)};
}
