/* Drivers get one text, so units are joined token by token. A declaration that an earlier unit has word for word, as
 * from a shared header, is dropped: then both mean one type. Any other name that is a unit's own, and that another unit
 * uses, gets a suffix. */
#include "lang/link.h"

#include "base/hash.h"
#include "lang/deep.h"
#include "lang/parse/parser.h"
#include "lang/patch.h"

/* Tags are names apart from all others. */
typedef struct name {
    const word *word;
    bool is_tag;
} name;

typedef struct declaration {
    const token *first, *end;
    LIST(name) own;
    bool is_exported; /* it defines what other units may use, so a second one is an error */
    uint32_t pack;
    const token *tag, *body_end; /* of a struct that it defines, with none nested; or NULL */
} declaration;

typedef struct input {
    word_table words;
    token_list tokens;
    LIST(declaration) declarations;
    map renamed, statics, declared_extern; /* the last two: functions */
    bool ends_packed;
} input;

typedef struct linker {
    arena *arena;
    const char *const *texts;
    size_t count;
    map taken, written; /* names; declarations */
    writer out;
} linker;

static uintptr_t key_of(name n) { return (hash_bytes(n.word->text, n.word->length) ^ 2ULL * n.is_tag) | 1; }
static bool has(const map *m, uintptr_t key) { return map_find(m, key) != NULL; }
static void add(linker *k, map *m, uintptr_t key) { *map_place(k->arena, m, key) = k; }
static bool starts_tag(const token *t) { return t->word->code >= K_STRUCT && t->word->code <= K_ENUM; }

/* The keyword before a tag or a body, over any attributes; or some other token. */
static const token *before_attributes(const token *first, const token *t) {
    while (t > first && (--t)->word->code == ')') {
        const token *open = t;
        for (int depth = 1; depth && open > first; depth += (open->word->code == ')') - (open->word->code == '('))
            open--;
        if (open == first || open[-1].word->code != K_ATTRIBUTE) break;
        t = open - 1;
    }
    return t;
}

static name name_at(const token *first, const token *t) {
    return (name){t->word, starts_tag(before_attributes(first, t))};
}

static void find_record(declaration *d) {
    const token *t = d->first;
    while (t < d->end && t->word->code != '{') t++;
    if (t == d->end || t - d->first < 2 || !is_identifier(t - 1) ||
        (t[-2].word->code != K_STRUCT && t[-2].word->code != K_UNION))
        return;
    const token *end = t + 1;
    while (end->word->code != '{' && end->word->code != '}') end++;
    if (end->word->code == '}' && end[1].word->code != K_ATTRIBUTE) d->tag = t - 1, d->body_end = end + 1;
}

/* As in C, a function is static if any of its declarations says so, and an inline one is shared if any says extern. */
static void find_linkage(linker *k, input *in) {
    int depth = 0, storage = 0;
    for (const token *t = in->tokens.items; t->kind != TOKEN_END; t++) {
        int code = t->word->code;
        if (!depth && (code == K_STATIC || code == K_EXTERN)) storage = code;
        if (!depth && storage && is_identifier(t) && t[1].word->code == '(')
            add(k, storage == K_STATIC ? &in->statics : &in->declared_extern, (uintptr_t)t->word);
        depth += nesting_of(t);
        if (!depth && (code == ';' || code == '=' || code == '}')) storage = 0;
    }
}

static bool is_units_own(const input *in, const function *f, bool says_so) {
    if (has(&in->statics, (uintptr_t)f->name)) return !f->is_kernel;
    return says_so && !f->is_kernel && !has(&in->declared_extern, (uintptr_t)f->name);
}

static void list_names(linker *k, const input *in, const parser *p, const symbol *older, declaration *d) {
    bool is_own = false, has_value = false, has_body = d->end[-1].word->code == '}';
    int depth = 0;
    for (const token *t = d->first; t < d->end; t++) {
        int code = t->word->code;
        depth += (code == '{' || code == '[') - (code == '}' || code == ']');
        is_own |= !depth && (code == K_STATIC || code == K_INLINE);
        has_value |= !depth && code == '=';
    }
    for (const token *t = d->first; t + 1 < d->end && !has_body; t++)
        if (is_identifier(t) && t[1].word->code == '{' && name_at(d->first, t).is_tag)
            ARENA_PUSH(k->arena, d->own, (name){t->word, true});
    for (const symbol *s = p->newest; s != older; s = s->older) {
        const function *f = s->function;
        bool hides_builtin = f && !f->is_overloadable && builtin_named(s->name->text, &(builtin){0});
        bool is_shared = f ? !is_units_own(in, f, is_own) : s->variable && !is_own;
        if (is_shared || hides_builtin) add(k, &k->taken, key_of((name){s->name, false}));
        if (!is_shared && !s->is_tag) ARENA_PUSH(k->arena, d->own, (name){s->name, false});
        d->is_exported |= is_shared && has_value;
    }
    /* A body may follow a declaration, and then brings no new symbol. */
    for (size_t i = 0; has_body && i < p->tree.functions.count; i++) {
        const function *f = p->tree.functions.items[i];
        if (f->token < d->first || f->token >= d->end) continue;
        if (is_units_own(in, f, is_own))
            ARENA_PUSH(k->arena, d->own, (name){f->name, false});
        else
            d->is_exported = true;
    }
}

static void read_input(linker *k, const char *text, input *in) {
    words_start(&in->words, k->arena);
    in->tokens = preprocess(&in->words, &(source){.name = "<unit>", .text = text, .length = strlen(text)});
    find_linkage(k, in);
    parser p = start_parser(&in->words, in->tokens);
    while (p.next->kind != TOKEN_END) {
        if (accept(&p, ';')) continue;
        declaration d = {.first = p.next, .pack = p.pack};
        const symbol *older = p.newest;
        parse_declaration(&p);
        d.end = last_taken(&p) + 1;
        list_names(k, in, &p, older, &d);
        find_record(&d);
        ARENA_PUSH(k->arena, in->declarations, d);
    }
    in->ends_packed = p.pack;
}

/* Members keep their names, so that a struct stays the same in each unit. In a struct's body, a name that ends a
 * declarator is a member's. */
static void rename_in(linker *k, const input *in, size_t index, const declaration *d, edit *edits) {
    unsigned in_record = 0, in_brackets = 0;
    for (const token *t = d->first; t < d->end; t++) {
        int code = t->word->code, before = t > d->first ? t[-1].word->code : 0, after = t[1].word->code;
        if (code == '{') {
            const token *tag = before_attributes(d->first, t),
                        *opener = is_identifier(tag) ? before_attributes(d->first, tag) : tag;
            in_record += in_record || opener->word->code == K_STRUCT || opener->word->code == K_UNION;
        }
        in_record -= in_record && code == '}';
        in_brackets += (unsigned)((code == '[') - (code == ']'));
        if (!is_identifier(t) || before == '.' || before == P_ARROW) continue;
        bool is_member =
            in_record && !in_brackets && (after == ';' || after == ',' || after == '[' || after == K_ATTRIBUTE);
        if (!is_member && has(&in->renamed, key_of(name_at(d->first, t))))
            edits[t - in->tokens.items].instead = arena_format(k->arena, "%s_of_unit%zu", t->word->text, index);
    }
}

static uintptr_t key_of_tokens(const input *in, const token *t, const token *end, uint32_t pack, const edit *edits) {
    digest sum = {pack, 0};
    for (; t < end; t++) {
        const char *renamed = edits[t - in->tokens.items].instead;
        sum = digest_text(sum, renamed ? renamed : t->word->text);
    }
    return sum.low | 1;
}

static uintptr_t key_of_declaration(const input *in, const declaration *d, const edit *edits) {
    return key_of_tokens(in, d->first, d->end, d->pack, edits);
}

/* A struct may be spelt out in declarations that differ otherwise. */
static uintptr_t key_of_record(const input *in, const declaration *d, const edit *edits) {
    return d->tag ? key_of_tokens(in, d->tag - 1, d->body_end, d->pack, edits) : 0;
}

/* Renaming one thing changes the declarations that use it. Returns whether that has happened. */
static bool find_clashes(linker *k, input *in, size_t index, edit *edits) {
    size_t before = in->renamed.count;
    for (const declaration *d = in->declarations.items; d < in->declarations.items + in->declarations.count; d++) {
        rename_in(k, in, index, d, edits);
        if (has(&k->written, key_of_declaration(in, d, edits))) continue;
        bool has_known_record = d->tag && has(&k->written, key_of_record(in, d, edits));
        for (const name *n = d->own.items; n < d->own.items + d->own.count; n++)
            if (has(&k->taken, key_of(*n)) && !(n->is_tag && has_known_record)) add(k, &in->renamed, key_of(*n));
    }
    return in->renamed.count > before;
}

static void drop_tokens(const input *in, const token *t, const token *end, edit *edits) {
    for (; t < end; t++)
        if (t->kind != TOKEN_PRAGMA) edits[t - in->tokens.items].instead = "";
}

static void write_input(linker *k, input *in, size_t index) {
    edit *edits = ARENA_NEW(k->arena, edit, in->tokens.count);
    while (find_clashes(k, in, index, edits)) continue;
    for (const declaration *d = in->declarations.items; d < in->declarations.items + in->declarations.count; d++) {
        uintptr_t key = key_of_declaration(in, d, edits), record = key_of_record(in, d, edits);
        if (has(&k->written, key) && !d->is_exported) drop_tokens(in, d->first, d->end, edits);
        if (record && has(&k->written, record)) drop_tokens(in, d->tag + 1, d->body_end, edits);
        if (record) add(k, &k->written, record);
        add(k, &k->written, key);
        for (size_t i = 0; i < d->own.count; i++) add(k, &k->taken, key_of(d->own.items[i]));
    }
    write_tokens(&k->out, in->tokens.items, in->tokens.items + in->tokens.count - 1, edits);
    if (in->ends_packed) write_text(&k->out, "#pragma pack()\n");
}

static void join(void *user) {
    linker *k = user;
    input *inputs = ARENA_NEW(k->arena, input, k->count);
    for (size_t i = 0; i < k->count; i++) read_input(k, k->texts[i], &inputs[i]);
    write_text(&k->out, PREPROCESSED);
    for (size_t i = 0; i < k->count; i++) write_input(k, &inputs[i], i);
}

const char *link_units(arena *a, const char *const *texts, size_t count) {
    linker k = {a, texts, count, .out.arena = a};
    run_deep(a, join, &k);
    return k.out.text;
}
