#include "lang/unit.h"

#include "lang/deep.h"
#include "lang/footprint/relevance.h"
#include "lang/opencl_text.h"
#include "lang/parse/parse.h"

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
    words_start(&u->words, &u->arena);
    u->tokens = preprocess(&u->words, j->input);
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

static void describe_type(yoke_param_info *param, const type *t) {
    const type *lane = lane_type(t);
    param->element_size = t->kind == T_VOID ? 0 : (uint64_t)MAX(t->size, 0);
    param->lanes = (uint32_t)lanes_of(t);
    while (lane->kind == T_ARRAY) { /* a row of numbers is much like a vector */
        param->lanes *= (uint32_t)(MAX(lane->count, 1) * lanes_of(lane->element));
        lane = lane_type(lane->element);
    }
    param->type = lane->kind == T_BOOL     ? YOKE_U8
                  : is_number(lane)        ? YOKE_I8 + (lane->kind - T_CHAR)
                  : lane->kind == T_STRUCT ? YOKE_STRUCT
                                           : YOKE_BYTES;
}

void describe_named_type(yoke_param_info *param) {
    const type *t = type_named(param->type_name, strlen(param->type_name));
    param->lanes = 1;
    if (t) describe_type(param, t);
    if (t && t->kind == T_IMAGE) param->kind = YOKE_PARAM_IMAGE;
    if (t && t->kind == T_SAMPLER) param->kind = YOKE_PARAM_SAMPLER;
}

static const token *after_attribute(const token *t) {
    for (int depth = 0; (depth += (t[1].word->code == '(') - (t[1].word->code == ')'));) t++;
    return t + 1;
}

/* A typedef or a tag keeps its name. Keywords become OpenCL's one word, as in "uint". */
static void describe_spelling(arena *a, const variable *v, yoke_param_info *param) {
    const char *name = param->type_name, *star = "";
    for (const token *t = v->first; t <= v->last; t++) {
        int code = t->word->code, before = t[-1].word->code;
        if (code == K_ATTRIBUTE) t = after_attribute(t);
        if (code == '*' || code == '[') star = "*";
        param->is_restrict |= code == K_RESTRICT;
        if (t >= v->token || code || t->kind != TOKEN_NAME) continue;
        bool is_tag = before == K_STRUCT || before == K_UNION || before == K_ENUM;
        name = is_tag ? arena_format(a, "%s %s", t[-1].word->text, t->word->text) : t->word->text;
    }
    param->spelling = arena_format(a, "%s%s", name, star);
}

static yoke_param_info *describe_param(arena *a, const variable *v) {
    static const yoke_param_kind kinds[] = {
        [SPACE_GLOBAL] = YOKE_PARAM_GLOBAL, [SPACE_CONSTANT] = YOKE_PARAM_CONSTANT, [SPACE_LOCAL] = YOKE_PARAM_LOCAL};
    const type *t = v->type, *element = is_pointer(t) ? t->element : t;
    yoke_param_info *param = ARENA_NEW(a, yoke_param_info, 1);
    param->name = v->name->text;
    param->type_name = type_text(a, element);
    param->kind = is_pointer(t)          ? kinds[t->pointee.space]
                  : t->kind == T_IMAGE   ? YOKE_PARAM_IMAGE
                  : t->kind == T_SAMPLER ? YOKE_PARAM_SAMPLER
                                         : YOKE_PARAM_VALUE;
    param->is_const =
        t->kind == T_IMAGE ? !v->quals.write_only : t->pointee.is_const || param->kind == YOKE_PARAM_CONSTANT;
    param->is_volatile = t->pointee.is_volatile;
    describe_type(param, element);
    describe_spelling(a, v, param);
    return param;
}

static void describe_kernel(unit *u, const ir_function *f) {
    const type *signature = f->source->type;
    const yoke_param_info **params = ARENA_NEW(&u->arena, const yoke_param_info *, signature->params.count);
    for (size_t i = 0; i < signature->params.count; i++)
        params[i] = describe_param(&u->arena, signature->params.items[i]);
    unit_kernel kernel = {.info = {.name = f->source->name->text,
                                   .params = params,
                                   .param_count = (uint32_t)signature->params.count,
                                   .observes_groups = f->traits.observes_groups,
                                   .attributes = f->source->attributes,
                                   .may_print = f->traits.prints},
                          .function = f};
    memcpy(kernel.info.required_local, f->source->required_local, sizeof kernel.info.required_local);
    ARENA_PUSH(&u->arena, u->kernels, kernel);
}

static void follow(void *user) {
    const job *j = user;
    unit *u = j->unit;
    u->tree = parse(&u->words, u->tokens, &u->is_too_deep);
    u->ir = lower(&u->arena, &u->tree);
    u->relevance = find_relevance(&u->arena, &u->ir);
    for (size_t i = 0; i < u->ir.functions.count; i++)
        if (u->ir.functions.items[i]->source->is_kernel) describe_kernel(u, u->ir.functions.items[i]);
    u->code = write_patched_opencl(u, j->contracts);
    u->followed = true;
}

yoke_status unit_analyse(unit *u, bool contracts) {
    if (run_job(follow, (job){u, .contracts = contracts})) return YOKE_OK;
    u->kernels.count = u->print_sites.count = 0;
    if (u->is_too_deep) return yoke_error_status();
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
