#include "lang/unit.h"

#include "lang/deep.h"
#include "lang/footprint/relevance.h"
#include "lang/opencl_text.h"
#include "lang/reading.h"
#include "lang/retry/retry.h"
#include "lang/signature.h"

typedef struct job {
    unit *unit;
    const source *input;
    bool contracts;
} job;

static bool run_job(void (*pass)(void *), job j) {
    jmp_buf escape;
    j.unit->arena.escape = &escape;
    if (setjmp(escape)) return false;
    run_deep(&j.unit->arena, pass, &j);
    return true;
}

static void read_tokens(void *user) {
    const job *j = user;
    unit *u = j->unit;
    u->is_cpp = j->input->is_cpp;
    u->tokens = read_source(&u->words, &u->arena, j->input);
    for (const token *t = u->tokens.items; t->kind != TOKEN_END; t++) {
        u->text_digest = digest_add(u->text_digest, t->word->text, t->word->length);
        u->forbids_contraction |= t->kind == TOKEN_PRAGMA && strstr(t->word->text, "FP_CONTRACT OFF");
    }
}

unit *unit_preprocess(const source *input) {
    unit *u = NEW(unit, 1);
    if (!u || run_job(read_tokens, (job){u, .input = input})) return u;
    unit_release(u);
    return NULL;
}

static void follow(void *user) {
    const job *j = user;
    unit *u = j->unit;
    u->tree = read_tree(&u->words, u->tokens, &u->verdict);
    u->tokens = u->tree.tokens;
    u->ir = lower(&u->arena, &u->tree, &u->recursive);
    replace_retry_loops(&u->arena, &u->ir);
    u->relevance = find_relevance(&u->arena, &u->ir);
    describe_kernels(u);
    u->code = write_patched_opencl(u, j->contracts);
    u->followed = true;
}

yoke_status unit_analyse(unit *u, bool contracts) {
    if (run_job(follow, (job){u, .contracts = contracts})) return YOKE_OK;
    u->kernels.count = u->print_sites.count = 0;
    if (u->recursive || u->verdict == IS_TOO_DEEP || (u->verdict == IS_INVALID && !u->is_cpp))
        return yoke_error_status();
    for (const token *t = u->tokens.items; t->kind != TOKEN_END; t++)
        u->launches_kernels |= same_text(t->word->text, "enqueue_kernel");
    jmp_buf escape;
    u->arena.escape = &escape;
    if (!setjmp(escape)) u->code = write_plain_opencl(u, contracts);
    return yoke_error_status();
}

/* A body follows parameters. Other parentheses before a brace are a struct's attributes, or a literal's type. */
static void empty_bodies(token_list *tokens) {
    size_t kept = 0, depth = 0, parentheses = 0;
    int before = ';';
    bool follows_parameters = false;
    for (const token *t = tokens->items; t < tokens->items + tokens->count; t++) {
        int code = t->kind == TOKEN_END ? 0 : t->word->code;
        if (depth) depth += (size_t)((code == '{') - (code == '}'));
        if (depth && t->kind != TOKEN_END) continue;
        depth = code == '{' && !parentheses && follows_parameters;
        if (!parentheses && code != K_ATTRIBUTE && before != K_ATTRIBUTE)
            follows_parameters = code == '(' && (!before || before == ')');
        parentheses += (size_t)((code == '(') - (code == ')' && parentheses));
        before = code;
        tokens->items[kept++] = *t;
    }
    tokens->count = kept;
}

void unit_read_outline(unit *u, const source *input) {
    unit *outline = unit_preprocess(input);
    if (outline) empty_bodies(&outline->tokens);
    bool is_read = outline && run_job(follow, (job){outline, .contracts = true}), is_needed = u->launches_kernels;
    for (size_t i = 0; is_read && i < outline->kernels.count; i++) {
        outline->kernels.items[i].function = NULL;
        outline->kernels.items[i].info.observes_groups = outline->kernels.items[i].info.may_print = true;
        is_needed |= !outline->kernels.items[i].info.param_count;
    }
    if (!is_read || !is_needed) return unit_release(outline);
    u->outline = outline;
    u->kernels = outline->kernels;
}

void unit_release(unit *u) {
    if (u) unit_release(u->outline);
    if (u) arena_release(&u->arena);
    mem_free(u);
}

const unit_kernel *unit_find_kernel(const unit *u, const char *name) {
    for (size_t i = 0; i < u->kernels.count; i++)
        if (same_text(u->kernels.items[i].info.name, name)) return &u->kernels.items[i];
    return NULL;
}
