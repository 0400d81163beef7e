#include "lang/signature.h"

static yoke_type public_type(const type *lane) {
    if (lane->kind == T_BOOL) return YOKE_U8;
    return is_number(lane) ? YOKE_I8 + (lane->kind - T_CHAR) : lane->kind == T_STRUCT ? YOKE_STRUCT : YOKE_BYTES;
}

static const type *innermost(const type *t) {
    while (t->kind == T_ARRAY) t = t->element;
    return lane_type(t);
}

/* Each struct is described once, since structs of structs may double at each depth. */
static const yoke_struct_info *describe_struct(arena *a, map *known, const type *t) {
    if (t->kind != T_STRUCT || t->size < 0) return NULL;
    if (map_find(known, (uintptr_t)t)) return map_find(known, (uintptr_t)t);
    const yoke_member_info **members = ARENA_NEW(a, const yoke_member_info *, t->members.count);
    for (size_t i = 0; i < t->members.count; i++) {
        const member *m = &t->members.items[i];
        const type *part = innermost(m->type);
        yoke_member_info info = {m->name ? m->name->text : "",
                                 (uint64_t)m->offset,
                                 (uint64_t)m->type->size,
                                 (uint64_t)(m->type->size / MAX(part->size, 1)),
                                 public_type(part),
                                 describe_struct(a, known, part)};
        members[i] = arena_copy(a, &info, sizeof info);
    }
    yoke_struct_info whole = {members, (uint32_t)t->members.count, t->is_union};
    return *map_place(a, known, (uintptr_t)t) = arena_copy(a, &whole, sizeof whole);
}

static void describe_type(yoke_param_info *param, const type *t) {
    const type *lane = lane_type(t);
    param->element_size = t->kind == T_VOID ? 0 : (uint64_t)MAX(t->size, 0);
    param->lanes = (uint32_t)lanes_of(t);
    while (lane->kind == T_ARRAY) { /* a row of numbers is much like a vector */
        param->lanes *= (uint32_t)(MAX(lane->count, 1) * lanes_of(lane->element));
        lane = lane_type(lane->element);
    }
    param->type = public_type(lane);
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
        param->is_read_write |= code == K_READ_WRITE;
        if (t >= v->token || code || t->kind != TOKEN_NAME) continue;
        bool is_tag = before == K_STRUCT || before == K_UNION || before == K_ENUM;
        name = is_tag ? arena_format(a, "%s %s", t[-1].word->text, t->word->text) : t->word->text;
    }
    param->spelling = arena_format(a, "%s%s", name, star);
}

static yoke_param_info *describe_param(arena *a, map *structs, const variable *v) {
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
    param->layout = describe_struct(a, structs, innermost(element));
    describe_spelling(a, v, param);
    return param;
}

static void describe_kernel(unit *u, map *structs, const ir_function *f) {
    const type *signature = f->source->type;
    const yoke_param_info **params = ARENA_NEW(&u->arena, const yoke_param_info *, signature->params.count);
    for (size_t i = 0; i < signature->params.count; i++)
        params[i] = describe_param(&u->arena, structs, signature->params.items[i]);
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

void describe_kernels(unit *u) {
    map structs = {0};
    for (size_t i = 0; i < u->ir.functions.count; i++)
        if (u->ir.functions.items[i]->source->is_kernel) describe_kernel(u, &structs, u->ir.functions.items[i]);
}
