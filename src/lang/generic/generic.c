/* Writes the text anew, with a copy of a function's declarations for each of its solutions. */
#include "base/hash.h"
#include "lang/generic/spaces.h"

typedef LIST(named_space) named_spaces;

static address_space spelled_space(const solver *s, const instance *in, qualifiers pointee) {
    int space = space_in(s, in, pointee);
    return space == SPACE_MIXED ? SPACE_GLOBAL : (address_space)space;
}

/* Instances share a name if they have the same spaces, and call the same copies. */
static const char *name_of(solver *s, instance *in) {
    if (in->name) return in->name;
    family *f = in->family;
    const declared_function *d = f->source;
    digest solution = {0};
    for (size_t i = d->start.unknowns; i < d->end.unknowns; i++)
        solution = digest_add(solution, &(unsigned){spaces_of(s, in, (qualifiers){.unknown = (uint32_t)i + 1})},
                              sizeof(unsigned));
    for (size_t i = 0; i < d->end.calls - d->start.calls; i++)
        if (in->callees[i]) solution = digest_text(solution, name_of(s, in->callees[i]));
    const instance *alike = map_find(&f->by_solution, solution.low | 1);
    if (alike) return in->name = alike->name;
    *map_place(s->arena, &f->by_solution, solution.low | 1) = in;
    /* With its spaces named, an overload might be the same as another. */
    bool keeps_name = !f->distinct.count && !(f->is_generic && (d->function->is_overloadable || d->function->overload));
    ARENA_PUSH(s->arena, f->distinct, in);
    return in->name =
               keeps_name ? d->name->word->text : arena_format(s->arena, "%s_yoke%zu", d->name->word->text, ++s->names);
}

static named_spaces list_spaces(solver *s, const instance *in, size_t first, size_t end) {
    named_spaces all = {0};
    for (size_t i = first; i < end; i++) {
        const type *t = s->tree->unknowns.items[i].spelled;
        if (t) ARENA_PUSH(s->arena, all, (named_space){t, spelled_space(s, in, t->pointee)});
    }
    return all;
}

/* A prototype takes its spaces from the definition. */
static void list_like(solver *s, const instance *in, const type *t, const type *defined, named_spaces *all) {
    for (; is_pointer(t) || t->kind == T_ARRAY; t = t->element, defined = defined->element)
        if (t->pointee.unknown && t->source)
            ARENA_PUSH(s->arena, *all, (named_space){t, spelled_space(s, in, defined->pointee)});
}

static edit *start_edits(solver *s, const token *first, const token *end, named_spaces all) {
    count_work(s, (size_t)(end - first), first);
    edit *edits = ARENA_NEW(s->arena, edit, end - first);
    for (const token *t = first; t < end; t++)
        if (map_find(&s->tree->generic_words, (uintptr_t)t)) edits[t - first].instead = "";
    spell_spaces(s->arena, first, end, edits, all.items, all.count);
    return edits;
}

static void write_function(solver *s, writer *w, const declared_function *d, const instance *in) {
    const declared_function *source = in->family->source;
    named_spaces all = d == source ? list_spaces(s, in, d->start.unknowns, d->end.unknowns) : (named_spaces){0};
    if (d != source) list_like(s, in, d->type->element, source->type->element, &all);
    for (size_t i = 0; d != source && i < d->type->params.count; i++)
        list_like(s, in, d->type->params.items[i]->type, source->type->params.items[i]->type, &all);
    edit *edits = start_edits(s, d->first, d->last + 1, all);
    edits[d->name - d->first].instead = in->name;
    for (size_t i = 0; d == source && i < d->end.calls - d->start.calls; i++)
        if (in->callees[i])
            edits[s->tree->calls.items[d->start.calls + i]->first - d->first].instead = in->callees[i]->name;
    if (d == source) rewrite_uses(s, in, edits);
    write_tokens(w, d->first, d->last + 1, edits);
}

const char *name_address_spaces(arena *a, const tree *source) {
    solver s = {a, .tree = source};
    if (!(source->mixes_spaces || source->makes_pointers) || !solve_spaces(&s)) return NULL;
    const declared_function *all = source->declared.items;
    for (size_t i = 0; i < source->declared.count; i++) {
        family *f = family_of(&s, all[i].function);
        for (size_t k = 0; f->source == &all[i] && k < f->instances.count; k++) name_of(&s, f->instances.items[k]);
    }
    writer text = {.arena = a};
    const token *first = source->tokens.items;
    for (size_t i = 0, unknowns = 0;; i++) {
        bool is_last = i == source->declared.count;
        const token *end = is_last ? source->tokens.items + source->tokens.count - 1 : all[i].first;
        named_spaces between =
            list_spaces(&s, &s.file, unknowns, is_last ? source->unknowns.count : all[i].start.unknowns);
        write_tokens(&text, first, end, start_edits(&s, first, end, between));
        if (is_last) return arena_format(a, PREPROCESSED "%s%s", tag_macros, text.text);
        const family *f = family_of(&s, all[i].function);
        for (size_t k = 0; k < f->distinct.count; k++) write_function(&s, &text, &all[i], f->distinct.items[k]);
        first = all[i].last + 1;
        unknowns = all[i].end.unknowns;
    }
}
