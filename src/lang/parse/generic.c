/* Pointers that name no address space. They are typed as private, and generic/ is told where they go. */
#include "lang/parse/parser.h"

/* OpenCL C 1.2 lets a program use the word as a name. */
bool is_generic_word(const token *t) {
    if (t->kind != TOKEN_NAME || t->word->symbol) return false;
    if (same_text(t->word->text, "__generic")) return true;
    int next = t[1].word->code;
    return same_text(t->word->text, "generic") && next != K_ATTRIBUTE && (next == '*' || starts_named_type(t + 1));
}

void note_generic_word(parser *p) {
    *map_place(p->arena, &p->tree.generic_words, (uintptr_t)p->next) = p;
    p->tree.mixes_spaces = true;
}

void number_unknown(parser *p, type *pointer) {
    if (pointer->pointee.space != SPACE_PRIVATE || pointer->pointee.says_private) return;
    ARENA_PUSH(p->arena, p->tree.unknowns, (unnamed_space){last_taken(p), pointer->source ? pointer : NULL});
    pointer->pointee.unknown = (uint32_t)p->tree.unknowns.count;
}

const type *with_own_unknowns(parser *p, const type *t) {
    if (!has_unknowns(t)) return t;
    type *copy = arena_copy(p->arena, t, sizeof *t);
    copy->element = with_own_unknowns(p, t->element);
    copy->source = NULL;
    if (t->pointee.unknown) number_unknown(p, copy);
    return copy;
}

bool may_point_to(qualifiers pointee, qualifiers object) {
    return pointee.space == object.space || (pointee.unknown && object.space != SPACE_CONSTANT);
}

void note_conversion(parser *p, const expr *e, const type *to, bool is_cast) {
    const type *from = e->type;
    if (to->kind == T_BOOL || !(is_pointer(from) || is_pointer(to))) return;
    if (is_pointer(from) && is_pointer(to) && from->pointee.space != to->pointee.space) {
        if (!may_point_to(to->pointee, from->pointee) && !(is_cast && may_point_to(from->pointee, to->pointee)))
            REJECT(p, e->first, "a pointer to %s memory cannot become one to %s memory",
                   space_name(from->pointee.space), space_name(to->pointee.space));
        p->tree.mixes_spaces = true;
    }
    p->tree.makes_pointers |= !is_pointer(from) && to->pointee.unknown;
    ARENA_PUSH(p->arena, p->tree.conversions, (pointer_conversion){from, to, e->first, e->last, is_cast});
}

/* `(void *)0` suits every space only while it names none. */
void note_null(parser *p, const type *cast, const token *zero) {
    if (cast->pointee.unknown && cast->element->kind == T_VOID && cast->source && cast->source->star + 2 == zero)
        p->tree.unknowns.items[cast->pointee.unknown - 1].spelled = NULL;
}

const type *type_space_query(parser *p, const expr *call) {
    const type *t = call->args.items[0]->type;
    if (!is_pointer(t) || t->pointee.space == SPACE_CONSTANT) return NULL;
    p->tree.mixes_spaces = true;
    if (call->type) return call->type;
    const char *name = call->builtin->name + strlen("to_");
    qualifiers quals = t->pointee;
    quals.unknown = 0;
    quals.space = same_text(name, "global") ? SPACE_GLOBAL : same_text(name, "local") ? SPACE_LOCAL : SPACE_PRIVATE;
    return pointer_type(p->arena, t->element, quals);
}
