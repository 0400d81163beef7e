#include "lang/opencl_text.h"

#include "lang/print.h"

typedef struct edit {
    const char *before, *instead, *after;
} edit;

typedef struct patcher {
    unit *unit;
    arena *arena;
    edit *edits; /* one for each token */
    writer text;
    const char *hidden_params, *hidden_args;
} patcher;

static const char index_functions[] =
    "#define YOKE_PICK(v, d, x, y, z, beyond) (d == 0 ? v.x : d == 1 ? v.y : d == 2 ? v.z : beyond)\n"
    "size_t yoke_global_id(uint d, ulong16 r) { return YOKE_PICK(r, d, s0, s1, s2, 0) + get_global_id(d); }\n"
    "size_t yoke_group_id(uint d, ulong16 r) { return YOKE_PICK(r, d, s3, s4, s5, 0) + get_group_id(d); }\n"
    "size_t yoke_global_size(uint d, ulong16 r) { return YOKE_PICK(r, d, s6, s7, s8, 1); }\n"
    "size_t yoke_global_offset(uint d, ulong16 r) { return YOKE_PICK(r, d, s9, sa, sb, 0); }\n"
    "size_t yoke_num_groups(uint d, ulong4 g) { return YOKE_PICK(g, d, s0, s1, s2, 1); }\n";

static const char padding_guard[] = " if ((get_global_id(0) >= yoke_range.sc) | (get_global_id(1) >= yoke_range.sd) |"
                                    " (get_global_id(2) >= yoke_range.se)) return;";

static edit *edit_at(patcher *p, const token *t) { return &p->edits[t - p->unit->tokens.items]; }

static bool is_rebased(const variable *param) {
    return is_pointer(param->type) && param->type->pointee.space != SPACE_LOCAL;
}

/* A pointer that is itself const cannot be moved, so its parameter gets another name and it is declared anew. */
static void write_rebase(patcher *p, writer *prologue, const variable *param, size_t index) {
    const char *space = space_name(param->type->pointee.space), *from = param->name->text;
    if (param->quals.is_const) {
        from = edit_at(p, param->token)->instead = arena_format(p->arena, "yoke_given%zu", index);
        for (const token *t = param->first; t <= param->last; t++)
            if (t->kind != TOKEN_PRAGMA) write_format(prologue, " %s", t->word->text);
    } else {
        for (const token *t = param->token; t <= param->last; t++) /* as in a[const 4] */
            if (t->word->code == K_CONST) edit_at(p, t)->instead = "";
        write_format(prologue, " %s", from);
    }
    write_format(prologue, " = (__%s void *)((__%s char *)%s + yoke_shift%zu);", space, space, from, index);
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
    write_text(&prologue, f->is_kernel && !f->lowered->traits.has_barrier ? padding_guard : "");
    for (size_t i = 0; f->is_kernel && i < signature->params.count; i++) {
        if (!is_rebased(signature->params.items[i])) continue;
        write_format(&extra, ", long yoke_shift%zu", i);
        write_rebase(p, &prologue, signature->params.items[i], i);
    }
    write_format(&extra, "%s%s", signature->params.count ? ", " : "", p->hidden_params);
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
    for (size_t i = 0; f->is_kernel && i < f->type->params.count; i++)
        if (is_rebased(f->type->params.items[i])) write_text(&extra, ", 0L");
    write_format(&extra, "%s%s", call->args.count ? ", " : "", p->hidden_args);
    edit_at(p, call->last)->before = extra.text;
}

static void write_print_store(writer *w, const type *t, size_t arg) {
    const type *lane = lane_type(t);
    if (is_printed_text(t)) {
        write_format(w,
                     "    *out++ = n%zu;\n    for (uint i = 0; i < n%zu; i++) ((__global char *)out)[i] = a%zu[i];\n"
                     "    out += (n%zu + 7) / 8;\n",
                     arg, arg, arg, arg);
        return;
    }
    for (int i = 0; i < lanes_of(t); i++) {
        write_format(w, "    *out++ = %s(a%zu",
                     lane->kind == T_DOUBLE ? "as_ulong"
                     : is_real(lane)        ? "as_uint((float)"
                                            : "(ulong)",
                     arg);
        if (is_vector(t)) write_format(w, ".s%x", (unsigned)i);
        write_text(w, is_real(lane) && lane->kind != T_DOUBLE ? "));\n" : ");\n");
    }
}

/* Each call becomes a function that appends a record to the buffer. The host formats it once the chunk has ended. */
static void patch_printf(patcher *p, const expr *call) {
    size_t index = p->unit->print_sites.count, words = 1;
    print_site site = {.format = constant_text(p->arena, call->args.items[0])};
    writer *w = &p->text;
    write_format(w, "int yoke_print%zu(__constant char *format", index);
    for (size_t i = 1; i < call->args.count; i++) {
        const type *t = call->args.items[i]->type;
        ARENA_PUSH(p->arena, site.args, t);
        words += (size_t)lanes_of(t);
        if (is_pointer(t))
            write_format(w, ", __%s const %s *a%zu", space_name(t->pointee.space),
                         is_printed_text(t) ? "char" : "volatile void", i - 1);
        else
            write_format(w, ", %s a%zu", t->name, i - 1);
    }
    write_format(w, ", __global ulong *out) {\n    uint words = %zu;\n", words);
    for (size_t i = 0; i < site.args.count; i++)
        if (is_printed_text(site.args.items[i]))
            write_format(w, "    uint n%zu = 0;\n    while (a%zu[n%zu]) n%zu++;\n    words += (n%zu + 7) / 8;\n", i, i,
                         i, i, i);
    write_format(w,
                 "    volatile __global uint *head = (volatile __global uint *)out;\n"
                 "    uint at = head[0] < %d ? atomic_add(head, words) : %d;\n"
                 "    if (at + words > %d) {\n        atomic_inc(head + 1);\n"
                 "        if (at < %d) out[1 + at] = ~0UL;\n        return -1;\n    }\n"
                 "    out += 1 + at;\n    *out++ = %zu;\n",
                 PRINT_WORDS, PRINT_WORDS, PRINT_WORDS, PRINT_WORDS, index);
    for (size_t i = 0; i < site.args.count; i++) write_print_store(w, site.args.items[i], i);
    write_text(w, "    return 0;\n}\n");
    ARENA_PUSH(p->arena, p->unit->print_sites, site);
    edit_at(p, call->first)->instead = arena_format(p->arena, "yoke_print%zu", index);
    edit_at(p, call->last)->before = ", yoke_out";
}

static void patch_builtin(patcher *p, const expr *call) {
    builtin_kind kind = call->builtin->kind;
    if (kind == B_PRINTF) patch_printf(p, call);
    if (kind != B_GLOBAL_ID && kind != B_GROUP_ID && kind != B_GLOBAL_SIZE && kind != B_GLOBAL_OFFSET &&
        kind != B_NUM_GROUPS)
        return;
    edit_at(p, call->first)->instead = arena_format(p->arena, "yoke_%s", call->builtin->name + strlen("get_"));
    edit_at(p, call->last)->before = kind == B_NUM_GROUPS ? ", yoke_groups" : ", yoke_range";
}

static void write_line_directive(writer *w, place at) {
    write_format(w, "\n#line %u \"", at.line);
    for (const unsigned char *c = (const unsigned char *)at.file; *c; c++)
        write_format(w, *c < ' ' || *c == '"' || *c == '\\' || *c == '?' ? "\\%03o" : "%c", *c);
    write_text(w, "\"\n");
}

/* Keeps lines, and columns where the patches allow, so that a driver's messages point into the user's text. */
static void write_tokens(writer *w, const token *t, const edit *edits) {
    place cursor = {0};
    size_t line_start = 0;
    for (bool between_statements = true; t->kind != TOKEN_END; t++) {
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

static writer start_text(unit *u, bool contracts) {
    writer w = {.arena = &u->arena};
    write_text(&w, contracts ? "" : "#pragma OPENCL FP_CONTRACT OFF\n");
    write_text(&w, "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n");
    return w;
}

const char *write_plain_opencl(unit *u, bool contracts) {
    writer w = start_text(u, contracts);
    write_tokens(&w, u->tokens.items, NULL);
    return w.text;
}

const char *write_patched_opencl(unit *u, bool contracts) {
    const tree *t = &u->tree;
    bool prints = false;
    for (size_t i = 0; i < t->calls.count; i++)
        prints |= t->calls.items[i]->kind == E_BUILTIN && t->calls.items[i]->builtin->kind == B_PRINTF;
    patcher p = {u,
                 &u->arena,
                 ARENA_NEW(&u->arena, edit, u->tokens.count),
                 start_text(u, contracts),
                 prints ? "ulong16 yoke_range, ulong4 yoke_groups, __global ulong *yoke_out"
                        : "ulong16 yoke_range, ulong4 yoke_groups",
                 prints ? "yoke_range, yoke_groups, yoke_out" : "yoke_range, yoke_groups"};
    write_text(&p.text, index_functions);
    for (size_t i = 0; i < t->functions.count; i++)
        if (t->functions.items[i]->body) patch_function(&p, t->functions.items[i]);
    for (size_t i = 0; i < t->calls.count; i++)
        (t->calls.items[i]->kind == E_CALL ? patch_call : patch_builtin)(&p, t->calls.items[i]);
    write_tokens(&p.text, u->tokens.items, p.edits);
    return p.text.text;
}
