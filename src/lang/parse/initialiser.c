/* Initialisers, flattened to values at offsets. */
#include "lang/parse/parser.h"

typedef struct filler {
    parser *p;
    variable *variable;
    expr *held;  /* read before it was known which object it belongs to */
    int64_t end; /* of the bytes that have been given values */
} filler;

static int64_t fill(filler *f, const type *t, int64_t offset);

static void put(filler *f, int64_t offset, expr *value) {
    ARENA_PUSH(f->p->arena, f->variable->initials, (initial){offset, value});
    f->end = MAX(f->end, offset + value->type->size);
}

/* Braces or a string replace the whole of an object that a designator has gone back to. */
static void clear(filler *f, const type *t, int64_t offset) {
    variable *v = f->variable;
    v->zero_filled = true;
    if (offset >= f->end) return;
    if ((f->p->initials_passed += (int64_t)v->initials.count) > MOST_INITIALS_PASSED)
        REJECT(f->p, f->p->next, "designators go back over more than the limit of %d values. Put them in order.",
               MOST_INITIALS_PASSED);
    size_t kept = 0;
    for (size_t i = 0; i < v->initials.count; i++) {
        initial part = v->initials.items[i];
        if (part.offset < offset && part.offset + part.value->type->size > offset)
            REJECT(f->p, f->p->next, "this overrides part of an earlier value, which is not supported");
        if (part.offset < offset || part.offset >= offset + t->size) v->initials.items[kept++] = part;
    }
    v->initials.count = kept;
}

/* GNU's [first ... last] = value. The first element has been filled, from `start` and initial number `from` on. */
static void repeat(filler *f, const token *start, size_t from, int64_t times, int64_t stride) {
    size_t count = f->variable->initials.count - from;
    int64_t each = count ? MAX((int64_t)count, f->p->next - start) : 0;
    if ((f->p->repeated_tokens += MIN(times, INT32_MAX) * each) > MOST_REPEATED_TOKENS)
        REJECT(f->p, start, "ranges repeat more than the limit of %d tokens", MOST_REPEATED_TOKENS);
    for (int64_t copy = 1; count && copy <= times; copy++)
        for (size_t i = from; i < from + count; i++) {
            initial part = f->variable->initials.items[i];
            if (!evaluate_constant(part.value, 0, &(constant){0}))
                REJECT(f->p, part.value->first, "the value for a range must be a constant number");
            put(f, part.offset + copy * stride, part.value);
        }
}

static bool at_designator(const parser *p) { return next_code(p) == '.' || next_code(p) == '['; }
static bool takes_string(const type *t) {
    return t->kind == T_ARRAY && t->element->size == 1 && is_integer(t->element);
}

static int64_t part_count(const type *t) {
    if (t->kind == T_STRUCT) return t->is_union ? t->members.count > 0 : (int64_t)t->members.count;
    return t->count < 0 ? INT32_MAX : t->count;
}

static const type *part_at(const type *t, int64_t index, int64_t *offset) {
    *offset += t->kind == T_STRUCT ? t->members.items[index].offset : index * t->element->size;
    return t->kind == T_STRUCT ? t->members.items[index].type : t->element;
}

/* A member of an anonymous struct leaves its designator for that struct to read again. */
static int64_t read_designator(parser *p, const type *t, int64_t *more) {
    const token *start = advance(p);
    if (start->word->code == '[') {
        int64_t index = parse_constant(p), last = accept(p, P_ELLIPSIS) ? parse_constant(p) : index;
        expect(p, ']');
        if (t->kind != T_ARRAY || index < 0 || last < index || last >= part_count(t))
            REJECT(p, start, "there is no such element");
        *more = last - index;
        return index;
    }
    const token *name = expect_identifier(p);
    const member *m = find_member(t, name->word);
    if (!m) REJECT(p, name, "%s has no member '%s'", TEXT_OF(p, t), name->word->text);
    if (!t->members.items[m->index].name) p->next = start;
    return (int64_t)m->index;
}

/* Fills an aggregate's parts in order, and returns how many it has seen. Without braces of its own it leaves the
 * comma after its last part, and any later designator, to the aggregate around it. */
static int64_t fill_parts(filler *f, const type *t, int64_t offset, bool braced) {
    parser *p = f->p;
    int64_t seen = 0;
    for (int64_t index = 0; f->held || next_code(p) != '}';) {
        bool designated = !f->held && at_designator(p);
        int64_t part_offset = offset, more = 0;
        if (designated) index = read_designator(p, t, &more);
        if (!designated && index >= part_count(t)) {
            if (!braced || next_code(p) == '{') REJECT(p, p->next, "too many values for %s", TEXT_OF(p, t));
            parse_assignment(p); /* drivers only warn of it */
            if (accept(p, ',')) continue;
            break;
        }
        if (t->count < 0 && index + more >= ((int64_t)1 << 40) / MAX(t->element->size, 1))
            REJECT(p, p->next, "this array is too large");
        size_t from = f->variable->initials.count;
        const token *start = p->next + 1; /* after a designator's '=' */
        const type *part = part_at(t, index++, &part_offset);
        if (more && (at_designator(p) || (is_aggregate(part) && part_offset < f->end)))
            REJECT(p, p->next, "this use of a range is not supported");
        if (designated && at_designator(p)) {
            if (!is_aggregate(part)) REJECT(p, p->next, "%s has no parts", TEXT_OF(p, part));
            fill_parts(f, part, part_offset, false);
        } else {
            if (designated) expect(p, '=');
            fill(f, part, part_offset);
        }
        if (more) repeat(f, start, from, more, part->size);
        index += more;
        seen = MAX(seen, index);
        const token *comma = accept(p, ',');
        if (!comma) break;
        if (!braced && (index >= part_count(t) || at_designator(p) || next_code(p) == '}')) {
            p->next = comma;
            break;
        }
    }
    return seen;
}

/* {1, 2}, where missing lanes are zero. */
static void fill_lanes(filler *f, const type *t, int64_t offset, bool braced) {
    parser *p = f->p;
    expr *vector = integer_expr(p, t, 0, p->next);
    vector->kind = E_VECTOR;
    int filled = 0;
    while (f->held || next_code(p) != '}') {
        expr *part = f->held ? f->held : parse_assignment(p);
        f->held = NULL;
        part = convert_implicitly(p, part, vector_type(t->element, lanes_of(part->type)));
        ARENA_PUSH(p->arena, vector->args, part);
        inherit(p, vector, part);
        filled += lanes_of(part->type);
        if (filled > t->count) REJECT(p, part->first, "too many values for %s", t->name);
        if ((!braced && filled == t->count) || !accept(p, ',')) break;
    }
    for (; filled < t->count; filled++) {
        expr *zero = convert_implicitly(p, integer_expr(p, scalar_type(T_INT), 0, p->next), t->element);
        ARENA_PUSH(p->arena, vector->args, zero);
    }
    put(f, offset, vector);
}

static int64_t fill_from_string(filler *f, const type *t, int64_t offset) {
    const token *at = f->p->next;
    size_t length;
    const char *text = parse_strings(f->p, &length);
    int64_t count = MIN((int64_t)length + 1, part_count(t));
    for (int64_t i = 0; i < count; i++)
        put(f, offset + i, integer_expr(f->p, t->element, wrap_integer(t->element, text[i]), at));
    return count;
}

static int64_t fill_braced(filler *f, const type *t, int64_t offset) {
    parser *p = f->p;
    int64_t count = 1;
    if (is_vector(t))
        fill_lanes(f, t, offset, true);
    else if (is_aggregate(t) && !(takes_string(t) && p->next->kind == TOKEN_STRING))
        count = fill_parts(f, t, offset, true);
    else
        count = fill(f, t, offset);
    accept(p, ',');
    expect(p, '}');
    return count;
}

/* Returns how many elements an array was given. */
static int64_t fill(filler *f, const type *t, int64_t offset) {
    parser *p = f->p;
    bool is_outermost = t == f->variable->type;
    int64_t count = 1;
    nest(p);
    if (!f->held && accept(p, '{')) {
        if (is_aggregate(t)) clear(f, t, offset);
        count = fill_braced(f, t, offset);
    } else if (!f->held && takes_string(t) && p->next->kind == TOKEN_STRING) {
        clear(f, t, offset);
        count = fill_from_string(f, t, offset);
    } else if (is_aggregate(t) && !is_outermost && !f->held && p->next->kind == TOKEN_STRING) {
        fill_parts(f, t, offset, false);
    } else {
        if (!f->held) f->held = parse_assignment(p);
        bool fits = same_type(f->held->type, t) && t->kind != T_ARRAY;
        if (is_aggregate(t) && !is_outermost && !fits) {
            fill_parts(f, t, offset, false);
        } else if (is_vector(t) && !is_outermost && is_vector(f->held->type) && !fits) {
            fill_lanes(f, t, offset, false);
        } else {
            put(f, offset, convert_implicitly(p, f->held, t));
            f->held = NULL;
        }
    }
    unnest(p);
    return count;
}

void parse_initialiser(parser *p, variable *v) {
    if (v->type->size < 0 && v->type->kind != T_ARRAY)
        REJECT(p, v->token, "the size of %s is not known", TEXT_OF(p, v->type));
    int64_t count = fill(&(filler){.p = p, .variable = v}, v->type, 0);
    if (v->type->kind != T_ARRAY || v->type->count >= 0) return;
    v->type = array_type(p->arena, v->type->element, count);
}
