/* Structs, unions and enums, and their layout. */
#include "lang/parse/parser.h"

const member *find_member(const type *record, const word *name) { return map_find(&record->named, (uintptr_t)name); }

static void name_member(parser *p, type *record, member m, const token *at) {
    void **known = map_place(p->arena, &record->named, (uintptr_t)m.name);
    if (*known) REJECT(p, at, "two members are called '%s'", m.name->text);
    *known = arena_copy(p->arena, &m, sizeof m);
}

static void add_member(parser *p, type *record, member m, const token *at) {
    ARENA_PUSH(p->arena, record->members, m);
    note_part(record, m.type);
    check_type_depth(p, record);
    if (m.name) return name_member(p, record, m, at);
    for (size_t i = 0; i < m.type->named.capacity; i++) {
        const member *inner = m.type->named.entries[i].value;
        if (inner)
            name_member(p, record, (member){inner->name, inner->type, inner->quals, m.offset + inner->offset, m.index},
                        at);
    }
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
        reject_long_long(p, d.name, d.quals.is_long_long);
        if (d.type->kind == T_ARRAY && d.type->count < 0) d.type = array_type(p->arena, d.type->element, 0);
        if (d.type->size < 0 || d.type->kind == T_VOID)
            REJECT(p, d.name, "the size of '%s' is not known", d.name->word->text);
        ARENA_PUSH(p->arena, *members, d);
    } while (accept(p, ','));
    if (next_code(p) != '}') expect(p, ';'); /* clang only warns of the last */
}

static void lay_out(parser *p, type *record, declarator_list members, attributes whole, uint32_t pack) {
    int64_t end = 0, used = 0;
    record->alignment = MAX(whole.alignment, 1);
    for (size_t i = 0; i < members.count; i++) {
        const declarator *d = &members.items[i];
        int64_t alignment = alignment_of(*d);
        if (whole.packed || d->attributes.packed) alignment = 1;
        alignment = MAX(alignment, d->attributes.alignment);
        if (pack) alignment = MIN(alignment, pack);
        member m = {d->name ? d->name->word : NULL, d->type, d->quals,
                    record->is_union ? 0 : (int64_t)round_up((uint64_t)end, (uint64_t)alignment), i};
        m.quals.alignment = (uint32_t)alignment;
        add_member(p, record, m, d->name ? d->name : d->source.specifiers);
        used += record->is_union ? 0 : d->type->size;
        end = MAX(end, m.offset + d->type->size);
        record->alignment = MAX(record->alignment, alignment);
        if (end > (int64_t)1 << 40) REJECT(p, p->next, "this struct is too large");
    }
    record->size = (int64_t)round_up((uint64_t)end, (uint64_t)record->alignment);
    record->has_padding |= record->is_union || used != record->size;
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
    bool only_names = tag && next_code(p) != '{';
    if (only_names && whole.alignment) REJECT(p, tag, "give the alignment where '%s' is defined", record->name);
    if (tag) whole.packed = tag->word->tag->is_packed |= whole.packed;
    if (only_names) return record;
    uint32_t pack = p->pack;
    const token *open = expect(p, '{');
    declarator_list members = {0};
    while (!accept(p, '}'))
        if (!accept(p, ';')) parse_members(p, &members);
    if (record->size >= 0) REJECT(p, open, "'%s' is defined twice", record->name);
    parse_attributes(p, &whole);
    lay_out(p, record, members, whole, pack);
    if (is_union && holds_pointer(record))
        ARENA_PUSH(p->arena, p->tree.conversions, (pointer_conversion){.from = record});
    return record;
}

static bool holds_value(const type *t, const expr *e) {
    if (e->integer < 0 && is_signed(e->type) != is_signed(t)) return false;
    return wrap_integer(t, e->integer) == e->integer;
}

/* As clang chooses: unsigned if it can be, and the smallest size from `size` up that holds every value. */
static const type *enum_type(expr_list values, int64_t size) {
    bool any_negative = false;
    for (size_t i = 0; i < values.count; i++)
        any_negative |= values.items[i]->integer < 0 && is_signed(values.items[i]->type);
    for (size_t i = 0; i < values.count; i++)
        while (size < 8 && !holds_value(integer_type(size, any_negative), values.items[i])) size *= 2;
    return integer_type(size, any_negative);
}

static expr *parse_enumerator(parser *p, const expr *previous) {
    const token *name = expect_identifier(p);
    parse_attributes(p, &(attributes){0});
    expr *e = integer_expr(p, previous->type, (int64_t)((uint64_t)previous->integer + 1), name);
    if (accept(p, '='))
        e = parse_integer(p);
    else if (!holds_value(e->type, e))
        e->type = integer_type(8, is_signed(e->type));
    if (holds_value(scalar_type(T_INT), e)) e->type = scalar_type(T_INT);
    declare(p, name, false)->value = e;
    return e;
}

const type *parse_enum(parser *p) {
    advance(p);
    attributes whole = {0};
    parse_attributes(p, &whole);
    const token *tag = is_identifier(p->next) ? advance(p) : NULL;
    if (tag && next_code(p) != '{') {
        if (!tag->word->tag || !is_integer(tag->word->tag->type))
            REJECT(p, tag, "'enum %s' is not defined", tag->word->text);
        return tag->word->tag->type;
    }
    const token *open = expect(p, '{');
    expr_list values = {0};
    for (expr *e = integer_expr(p, scalar_type(T_INT), -1, open); next_code(p) != '}';) {
        e = parse_enumerator(p, e);
        ARENA_PUSH(p->arena, values, e);
        if (!accept(p, ',')) break;
    }
    expect(p, '}');
    parse_attributes(p, &whole);
    if (whole.alignment) REJECT(p, open, "an enum's alignment cannot be changed");
    const type *t = enum_type(values, whole.packed ? 1 : 4);
    for (size_t i = 0; i < values.count; i++)
        if (values.items[i]->type->kind != T_INT) values.items[i]->type = t;
    if (tag) declare(p, tag, true)->type = t;
    return t;
}
