#include "lang/patch.h"

#include "lang/library/library.h"

static bool is_rebased(const variable *param) {
    return is_pointer(param->type) && param->type->pointee.space != SPACE_LOCAL;
}

static void copy_declaration(patcher *p, writer *prologue, const variable *param) {
    for (const token *t = param->first; t <= param->last; t++)
        if (t->kind != TOKEN_PRAGMA) write_format(prologue, " %s", spelling_of(p, t));
}

/* A pointer that is itself const cannot be moved, so its parameter gets another name and it is declared anew. */
static void write_rebase(patcher *p, writer *prologue, const function *f, size_t index) {
    const variable *param = f->type->params.items[index];
    const char *space = space_name(param->type->pointee.space), *from = param->name->text;
    if (param->quals.is_const) {
        copy_declaration(p, prologue, param);
        from = edit_at(p, param->token)->instead = arena_format(p->arena, "yoke_given%zu", index);
    } else {
        for (const token *t = param->token; t <= param->last; t++) /* as in a[const 4] */
            if (t->word->code == K_CONST) edit_at(p, t)->instead = "";
        write_format(prologue, " %s", from);
    }
    write_format(prologue, " = (__%s void *)%s;", space, p->moved_pointer(p, f, index, from));
}

/* Drivers refuse a struct with a bool as an argument, so it travels as bytes. */
static void write_unpacking(patcher *p, writer *prologue, const variable *param, size_t index) {
    const char *bytes = arena_format(p->arena, "yoke_bytes%td", param->token - p->unit->tokens.items);
    write_format(&p->text, "typedef struct __attribute__((aligned(%" PRId64 "))) { uchar b[%" PRId64 "]; } %s;\n",
                 param->type->alignment, param->type->size, bytes);
    copy_declaration(p, prologue, param);
    for (const token *t = param->first; t <= param->last; t++)
        edit_at(p, t)->instead = t == param->token ? arena_format(p->arena, "%s yoke_given%zu", bytes, index) : "";
    write_format(prologue, " = *(__typeof__(%s) *)&yoke_given%zu;", param->name->text, index);
}

/* Pragmas about floating point must come first in their block. One about a loop must stay with it. */
static void insert_prologue(patcher *p, const token *brace, const char *prologue) {
    const token *t = brace;
    while (t[1].kind == TOKEN_PRAGMA && !strstr(t[1].word->text, "unroll") && !strstr(t[1].word->text, "loop")) t++;
    edit_at(p, t)->after = t == brace ? prologue : arena_format(p->arena, "\n%s", prologue);
}

static void patch_function(patcher *p, const function *f) {
    writer extra = {.arena = p->arena}, prologue = {.arena = p->arena};
    const type *signature = f->type;
    write_text(&prologue, f->is_kernel && !f->lowered->traits.has_barrier ? p->guard : "");
    if (f->is_kernel && p->has_scratch)
        write_format(&prologue,
                     f->lowered->traits.has_collectives ? " __local ulong yoke_scratch[%d];"
                                                        : " __local ulong *yoke_scratch = 0;",
                     SCRATCH_WORDS);
    for (size_t i = 0; f->is_kernel && i < signature->params.count; i++) {
        if (holds_bool(signature->params.items[i]->type)) write_unpacking(p, &prologue, signature->params.items[i], i);
        if (!is_rebased(signature->params.items[i])) continue;
        if (p->has_shifts) write_format(&extra, ", long yoke_shift%zu", i);
        write_rebase(p, &prologue, f, i);
    }
    write_format(&extra, "%s%s", signature->params.count ? ", " : "", p->hidden_params);
    if (!f->is_kernel && p->has_scratch) write_text(&extra, ", __local ulong *yoke_scratch");
    for (size_t i = 0; i < f->declarations.count; i++) {
        bracket params = f->declarations.items[i];
        if (!signature->params.count && params.open + 1 != params.close) edit_at(p, params.open + 1)->instead = "";
        edit_at(p, params.close)->before = extra.text;
    }
    insert_prologue(p, f->body->token, prologue.text);
}

static void patch_call(patcher *p, const expr *call) {
    const function *f = call->function;
    if (!f->body) return;
    writer extra = {.arena = p->arena};
    for (size_t i = 0; p->has_shifts && f->is_kernel && i < f->type->params.count; i++)
        if (is_rebased(f->type->params.items[i])) write_text(&extra, ", 0L");
    write_format(&extra, "%s%s", call->args.count ? ", " : "", p->hidden_args);
    if (!f->is_kernel && p->has_scratch) write_text(&extra, ", yoke_scratch");
    edit_at(p, call->last)->before = extra.text;
}

void pass_hidden_arguments(patcher *p) {
    const tree *t = &p->unit->tree;
    for (size_t i = 0; i < t->functions.count; i++)
        if (t->functions.items[i]->body) patch_function(p, t->functions.items[i]);
    for (size_t i = 0; i < t->calls.count; i++)
        if (t->calls.items[i]->kind == E_CALL) patch_call(p, t->calls.items[i]);
}

void wrap(patcher *p, const token *first, const token *last, const char *open, const char *close) {
    edit *start = edit_at(p, first), *end = edit_at(p, last);
    start->before = arena_format(p->arena, "%s%s", start->before ? start->before : "", open);
    end->after = arena_format(p->arena, "%s%s", close, end->after ? end->after : "");
}

void erase_tokens(patcher *p, const token *first, const token *last) {
    for (const token *t = first; t <= last; t++)
        if (!starts_with(t->word->text, "#pragma pack") && !starts_with(t->word->text, "#pragma OPENCL EXTENSION"))
            *edit_at(p, t) = (edit){.instead = ""};
}

void write_line_directive(writer *w, place at) {
    write_format(w, "%s#line %u \"", w->length && w->text[w->length - 1] == '\n' ? "" : "\n", at.line);
    for (const unsigned char *c = (const unsigned char *)at.file; *c; c++)
        write_format(w, *c < ' ' || *c > 0xF4 || *c == '"' || *c == '\\' || *c == '?' ? "\\%03o" : "%c", *c);
    write_text(w, "\"\n");
}

void write_tokens(writer *w, const token *t, const token *end, const edit *edits) {
    place cursor = {.file = ""};
    size_t line_start = 0;
    for (bool between_statements = true; t < end; t++) {
        edit e = edits ? *edits++ : (edit){0};
        bool near = t->at.file == cursor.file && t->at.line >= cursor.line && t->at.line < cursor.line + 8;
        if (t->kind == TOKEN_PRAGMA ||
            (!near && (between_statements || t->at.line > cursor.line || t->at.file != cursor.file))) {
            write_line_directive(w, t->at);
            cursor = t->at;
            line_start = w->length;
        }
        for (; near && cursor.line < t->at.line; cursor.line++) {
            write_text(w, "\n");
            line_start = w->length;
        }
        bool touches = w->length > line_start && t[-1].at.line == t->at.line &&
                       t[-1].at.column + t[-1].word->length == t->at.column &&
                       (t->kind != TOKEN_PUNCTUATOR) != (t[-1].kind != TOKEN_PUNCTUATOR) &&
                       t[-1].kind != TOKEN_NUMBER && t->kind != TOKEN_NUMBER;
        if (w->length > line_start && !touches) write_text(w, " ");
        while (t->kind != TOKEN_PRAGMA && w->length - line_start + 1 < MIN(t->at.column, 200)) write_text(w, " ");
        if (e.before) write_text(w, e.before);
        write_text(w, e.instead ? e.instead : t->word->text);
        if (e.after) write_text(w, e.after);
        if (t->kind == TOKEN_PRAGMA) cursor.file = NULL;
        between_statements = t->word->code == ';' || t->word->code == '{' || t->word->code == '}';
    }
    write_text(w, "\n");
}

patcher start_patching(const unit *u, arena *a, bool contracts) {
    patcher p = {u, a, ARENA_NEW(a, edit, u->tokens.count), {.arena = a}, .guard = ""};
    write_text(&p.text, contracts ? "" : "#pragma OPENCL FP_CONTRACT OFF\n");
    write_text(&p.text, "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n");
    return p;
}

const char *finish_patching(patcher *p) {
    const token_list *all = &p->unit->tokens;
    write_tokens(&p->text, all->items, all->items + all->count - 1, p->edits);
    return p->text.text;
}
