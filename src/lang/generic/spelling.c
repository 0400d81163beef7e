/* Writes address spaces into declarations. */
#include "lang/generic/generic.h"

typedef struct piece {
    arena *arena;
    const token *first, *end;
    edit *edits;
    address_space *leads; /* at a declarator's first token, the space that its specifiers need */
} piece;

static edit *edit_of(const piece *p, const token *t) { return &p->edits[t - p->first]; }
static const char *space_word(arena *a, address_space space) {
    return space ? arena_format(a, " __%s ", space_name(space)) : "";
}

static const token *declarator_end(const token *t) {
    while (t->word->code != ',' && t->word->code != ';' && t->kind != TOKEN_END) t = closing_bracket(t) + 1;
    return t;
}

/* Declarators that share their specifiers but not their space become declarations of their own. */
static void qualify_specifiers(const piece *p, const pointer_source *s) {
    const token *start = s->specifiers_end;
    address_space space = p->leads[start - p->first];
    bool is_list = s->is_in_list && !(s->specifiers == p->first && p->end[-1].word->code == '}'), differs = false;
    edit_of(p, s->specifiers)->before = space_word(p->arena, space);
    for (const token *t = start; is_list && (t = declarator_end(t))->word->code == ',';)
        differs |= p->leads[++t - p->first] != space;
    if (differs && s->specifiers > p->first && s->specifiers[-1].word->code == '(')
        error_at(p->arena, s->specifiers->at,
                 "on a device these variables have different types. Declare the pointer before the loop.");
    for (const token *t = start; differs && (t = declarator_end(t))->word->code == ','; t++) {
        writer again = {.arena = p->arena};
        write_format(&again, ";%s", space_word(p->arena, p->leads[t + 1 - p->first]));
        for (const token *word = s->specifiers; word < start; word++)
            write_format(&again, " %s", edit_of(p, word)->instead ? edit_of(p, word)->instead : word->word->text);
        edit_of(p, t)->instead = arena_format(p->arena, "%s ", again.text);
    }
}

/* The star of the pointer that this one points to, if the same declarator spells it. The space then goes after that. */
static const token *inner_star(const type *t) {
    const type *inner = t->element;
    while (inner->kind == T_ARRAY) inner = inner->element;
    return is_pointer(inner) && inner->source && inner->source->declarator == t->source->declarator
               ? inner->source->star
               : NULL;
}

void spell_spaces(arena *a, const token *first, const token *end, edit *edits, const named_space *all, size_t count) {
    piece p = {a, first, end, edits, ARENA_NEW(a, address_space, end - first)};
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < count; i++) {
            const pointer_source *source = all[i].pointer->source;
            if (source->star < first || source->star >= end) continue;
            if (inner_star(all[i].pointer))
                edit_of(&p, inner_star(all[i].pointer))->after = space_word(a, all[i].space);
            else if (pass)
                qualify_specifiers(&p, source);
            else
                p.leads[source->declarator - first] = all[i].space;
        }
}
