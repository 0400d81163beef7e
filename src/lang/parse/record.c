/* Structs, unions and enums, and their layout. */
#include "lang/parse/parser.h"

bool find_member(const type *record, const word *name, member *found) {
    for (size_t i = 0; i < record->members.count; i++) {
        const member *m = &record->members.items[i];
        if (m->name == name) {
            *found = *m;
            return true;
        }
        if (!m->name && find_member(m->type, name, found)) {
            found->offset += m->offset;
            return true;
        }
    }
    return false;
}

typedef LIST(declarator) declarator_list;

static void parse_members(parser *p, declarator_list *members) {
    declarator specifiers = parse_specifiers(p);
    if (accept(p, ';')) {
        if (specifiers.type->kind == T_STRUCT && !specifiers.type->name) ARENA_PUSH(p->arena, *members, specifiers);
        return;
    }
    do {
        declarator d = parse_declarator(p, specifiers);
        if (next_code(p) == ':') REJECT(p, p->next, "OpenCL C has no bit-fields");
        if (!d.name) reject_next(p, "a member's name");
        if (d.type->size < 0 || d.type->kind == T_VOID)
            REJECT(p, d.name, "the size of '%s' is not known", d.name->word->text);
        ARENA_PUSH(p->arena, *members, d);
    } while (accept(p, ','));
    expect(p, ';');
}

static void lay_out(parser *p, type *record, declarator_list members, attributes whole) {
    int64_t end = 0;
    record->alignment = MAX(whole.alignment, 1);
    for (size_t i = 0; i < members.count; i++) {
        const declarator *d = &members.items[i];
        int64_t alignment = d->quals.alignment ? d->quals.alignment : d->type->alignment;
        if (whole.packed || d->attributes.packed) alignment = 1;
        alignment = MAX(alignment, d->attributes.alignment);
        member m = {d->name ? d->name->word : NULL, d->type, d->quals,
                    record->is_union ? 0 : (int64_t)round_up((uint64_t)end, (uint64_t)alignment)};
        m.quals.alignment = (uint32_t)alignment;
        ARENA_PUSH(p->arena, record->members, m);
        end = MAX(end, m.offset + d->type->size);
        record->alignment = MAX(record->alignment, alignment);
        if (end > (int64_t)1 << 40) REJECT(p, p->next, "this struct is too large");
    }
    record->size = (int64_t)round_up((uint64_t)end, (uint64_t)record->alignment);
}

static type *record_for_tag(parser *p, const token *tag, bool is_union) {
    const symbol *known = tag ? tag->word->tag : NULL;
    bool starts_anew = next_code(p) == '{' || next_code(p) == ';';
    if (known && (!starts_anew || known->scope == p->scope)) {
        if (known->type->kind != T_STRUCT || known->type->is_union != is_union)
            REJECT(p, tag, "'%s' is another kind of tag", tag->word->text);
        return (type *)known->type;
    }
    type *record = ARENA_NEW(p->arena, type, 1);
    *record = (type){.kind = T_STRUCT, .size = -1, .alignment = 1, .is_union = is_union};
    if (tag) {
        record->name = arena_format(p->arena, "%s %s", is_union ? "union" : "struct", tag->word->text);
        declare(p, tag, true)->type = record;
    }
    return record;
}

const type *parse_record(parser *p) {
    bool is_union = advance(p)->word->code == K_UNION;
    attributes whole = {0};
    parse_attributes(p, &whole);
    const token *tag = is_identifier(p->next) ? advance(p) : NULL;
    type *record = record_for_tag(p, tag, is_union);
    if (tag && next_code(p) != '{') return record;
    const token *open = expect(p, '{');
    declarator_list members = {0};
    while (!accept(p, '}'))
        if (!accept(p, ';')) parse_members(p, &members);
    if (record->size >= 0) REJECT(p, open, "'%s' is defined twice", record->name);
    parse_attributes(p, &whole);
    lay_out(p, record, members, whole);
    return record;
}

const type *parse_enum(parser *p) {
    advance(p);
    const token *tag = is_identifier(p->next) ? advance(p) : NULL;
    if (tag && next_code(p) != '{') {
        if (!tag->word->tag || !is_integer(tag->word->tag->type))
            REJECT(p, tag, "'enum %s' is not defined", tag->word->text);
        return tag->word->tag->type;
    }
    expect(p, '{');
    bool any_negative = false;
    for (int64_t value = 0; next_code(p) != '}'; value++) {
        const token *name = expect_identifier(p);
        if (accept(p, '=')) value = parse_constant(p);
        if (value < INT32_MIN || value > UINT32_MAX) REJECT(p, name, "'%s' does not fit in 32 bits", name->word->text);
        any_negative |= value < 0;
        declare(p, name, false)->value = integer_expr(p, integer_type(4, value <= INT32_MAX), value, name);
        if (!accept(p, ',')) break;
    }
    expect(p, '}');
    attributes after = {0};
    parse_attributes(p, &after);
    if (after.packed || after.alignment) REJECT(p, p->next, "an enum's layout cannot be changed");
    const type *t = integer_type(4, any_negative); /* as clang chooses */
    if (tag) declare(p, tag, true)->type = t;
    return t;
}
