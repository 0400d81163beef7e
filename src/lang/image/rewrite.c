/* Rewrites one kernel, and the functions that it reaches. Each function and each call gets, at its end, the size and
 * the format of every image. The kernel itself knows its formats. */
#include "lang/image/pixels.h"
#include "lang/patch.h"

extern const char image_sampling[];

typedef struct shape {
    const char *type, *name;
    const char *coordinates; /* for the macros of sampling.cl */
    int axes;
} shape;

static const shape shapes[] = {
    {"image1d_t", "1d", ", c, NONE, NONE", 1},
    {"image1d_buffer_t", "1d_buffer", ", c, NONE, NONE", 1},
    {"image1d_array_t", "1d_array", "2, c.x, LAYER, NONE", 1},
    {"image2d_t", "2d", "2, c.x, AXIS, NONE", 2},
    {"image2d_array_t", "2d_array", "4, c.x, AXIS, LAYER", 2},
    {"image3d_t", "3d", "4, c.x, AXIS, AXIS", 3},
};

enum { COMPUTED_LANES = 3 }; /* half is computed as float */
static const char *const lane_names[] = {"float", "int", "uint", "half"};

typedef struct rewriter {
    patcher patcher;
    arena *arena;
    const function *kernel;
    image_formats formats;
    map reached; /* names */
    bool has_loads[COMPUTED_LANES], has_reads[COUNT_OF(lane_names)][COUNT_OF(shapes)];
    size_t writes;
} rewriter;

size_t count_images(const unit_kernel *kernel) {
    size_t count = 0;
    for (uint32_t i = 0; i < kernel->info.param_count; i++) count += kernel->info.params[i]->kind == YOKE_PARAM_IMAGE;
    return count;
}

bool needs_image_text(const unit_kernel *kernel) {
    for (uint32_t i = 0; kernel->function && i < kernel->info.param_count; i++)
        if (kernel->info.params[i]->kind == YOKE_PARAM_IMAGE || kernel->info.params[i]->kind == YOKE_PARAM_SAMPLER)
            return true;
    return false;
}

static const token *closing(const token *t) {
    for (int depth = nesting_of(t); depth; depth += nesting_of(t)) t++;
    return t;
}

static bool is_reached(const rewriter *r, const function *f) { return map_find(&r->reached, (uintptr_t)f->name); }

/* By name, so that overloads and calls under sizeof need no care. */
static void find_reached(rewriter *r) {
    const tree *all = &r->patcher.unit->tree;
    bool *is_read = ARENA_NEW(r->arena, bool, all->functions.count);
    *map_place(r->arena, &r->reached, (uintptr_t)r->kernel->name) = r;
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (size_t i = all->functions.count; i--;) {
            const function *f = all->functions.items[i];
            if (is_read[i] || !f->body || !is_reached(r, f)) continue;
            has_more = is_read[i] = true;
            for (const token *t = f->body->token, *end = closing(t); t < end; t++)
                if (t->kind == TOKEN_NAME && !t->word->code) *map_place(r->arena, &r->reached, (uintptr_t)t->word) = r;
        }
    }
}

static void erase(rewriter *r, const token *first, const token *last) {
    for (const token *t = first; t <= last; t++)
        if (!starts_with(t->word->text, "#pragma pack")) *edit_at(&r->patcher, t) = (edit){.instead = ""};
}

static bool is_erased(rewriter *r, const token *t) {
    const char *instead = edit_at(&r->patcher, t)->instead;
    return instead && !*instead;
}

static bool is_specifier(const token *t) { return t->word->code >= K_CONST && t->word->code <= K_EXTERN; }

static const token *find_specifier(const rewriter *r, const token *type_name, int code) {
    const token *t = type_name;
    while (t > r->patcher.unit->tokens.items && is_specifier(t - 1)) t--;
    while (t->word->code != code && (t == type_name || is_specifier(t))) t++;
    return t->word->code == code ? t : NULL;
}

/* Outside functions, a sampler is constant without saying so. */
static void rewrite_samplers(rewriter *r) {
    map typedefs = {0};
    int depth = 0;
    for (const token *t = r->patcher.unit->tokens.items; t->kind != TOKEN_END; depth += nesting_of(t++)) {
        bool is_sampler = same_text(t->word->text, "sampler_t");
        if (is_sampler) edit_at(&r->patcher, t)->instead = "int";
        if (depth || !(is_sampler || map_find(&typedefs, (uintptr_t)t->word))) continue;
        if (find_specifier(r, t, K_TYPEDEF)) {
            for (; t->word->code != ';'; t++)
                if (t[1].word->code == ',' || t[1].word->code == ';')
                    *map_place(r->arena, &typedefs, (uintptr_t)t->word) = r;
        } else if (!find_specifier(r, t, K_CONSTANT)) {
            edit_at(&r->patcher, t)->before = "__constant ";
        }
    }
}

static const char *name_of(rewriter *r, const variable *image, size_t index) {
    return image->name ? image->name->text : arena_format(r->arena, "yoke_unnamed%zu", index);
}

static bool is_writable(const variable *image) { return image->quals.write_only; }

static void rewrite_params(rewriter *r, const function *f, bracket list) {
    writer tail = {.arena = r->arena};
    const token *first = list.open + 1;
    for (size_t i = 0; i < f->type->params.count && first < list.close; i++) {
        const variable *param = f->type->params.items[i];
        const token *end = first;
        while (end < list.close && end->word->code != ',') end = closing(end) + 1;
        if (param->type->kind == T_IMAGE) {
            bool is_definition = param->first == first;
            const char *name = is_definition ? name_of(r, param, i) : arena_format(r->arena, "yoke_image%zu", i);
            erase(r, first, end - 1);
            edit_at(&r->patcher, first)->before =
                arena_format(r->arena, "__global %suchar *%s", is_writable(param) ? "" : "const ", name);
            write_format(&tail, ", int8 yoke_size_%s", name);
            if (f != r->kernel) write_format(&tail, ", int yoke_format_%s", name);
        }
        first = end + 1;
    }
    edit_at(&r->patcher, list.close)->before = tail.text;
}

/* Overloads would clash once all images are pointers and samplers are ints. `near` is at the name, or after it. */
static void rename_overload(rewriter *r, const function *f, const token *near) {
    bool may_clash = false;
    for (size_t i = 0; f->is_overloadable && !f->is_kernel && f->body && i < f->type->params.count; i++)
        may_clash |=
            f->type->params.items[i]->type->kind == T_IMAGE || f->type->params.items[i]->type->kind == T_SAMPLER;
    if (!may_clash) return;
    while (near->word != f->name) near--;
    edit_at(&r->patcher, near)->instead =
        arena_format(r->arena, "yoke_%s_%td", f->name->text, f->token - r->patcher.unit->tokens.items);
}

static void rewrite_function(rewriter *r, const function *f) {
    for (size_t i = 0; i < f->declarations.count; i++) {
        rename_overload(r, f, f->declarations.items[i].open);
        rewrite_params(r, f, f->declarations.items[i]);
    }
}

/* What is left is its prototype. */
static void drop_body(rewriter *r, const function *f) {
    erase(r, f->body->token, closing(f->body->token));
    edit_at(&r->patcher, f->body->token)->before = ";";
}

static const variable *image_in(rewriter *r, const expr *arg) {
    if (arg->kind != E_VARIABLE || !arg->variable->is_param)
        error_at(r->arena, arg->first->at, "an image can only be named by its parameter");
    return arg->variable;
}

static void write_tail(rewriter *r, writer *tail, const variable *image) {
    size_t index = 0;
    write_format(tail, ", yoke_size_%s, ", image->name->text);
    for (size_t i = 0; i < r->kernel->type->params.count; i++) {
        const variable *param = r->kernel->type->params.items[i];
        if (param == image) return write_format(tail, "%#x", format_code(r->formats.items[index]));
        index += param->type->kind == T_IMAGE;
    }
    write_format(tail, "yoke_format_%s", image->name->text);
}

static size_t lane_index(const type *colour) {
    size_t i = 0;
    while (!same_text(lane_names[i], lane_type(colour)->name)) i++;
    return i;
}

static void check_coordinate(rewriter *r, const expr *call, const expr *coordinate, bool may_be_real) {
    const type *image = call->args.items[0]->type, *t = coordinate->type, *lane = lane_type(t);
    bool suits =
        is_vector(t) ? t->count == image->count && (lane->kind == T_INT || lane->kind == T_FLOAT) : is_number(t);
    if (!suits || (is_vector(t) && is_real(lane) && !may_be_real))
        error_at(r->arena, coordinate->first->at, "'%s' cannot take a coordinate of type %s for an %s",
                 call->builtin->name, type_text(r->arena, t), image->name);
}

static const char *read_function(rewriter *r, const expr *call, const shape *s) {
    writer *w = &r->patcher.text;
    const expr *coordinate = call->args.items[call->args.count - 1];
    size_t result = lane_index(call->type), lane = result % COMPUTED_LANES;
    const char *name = arena_format(r->arena, "yoke_%s%s", call->builtin->name, s->name);
    check_coordinate(r, call, coordinate, call->args.count == 3);
    write_line_directive(w, (place){.file = "read_image", .line = 1});
    if (!r->has_loads[lane]) write_loads(w, r->formats, lane_names[lane]);
    if (!r->has_reads[result][s - shapes])
        write_format(w, "READS(%s, %s, %s, %s)\n", name, lane_names[lane], lane_names[result], s->coordinates);
    r->has_loads[lane] = r->has_reads[result][s - shapes] = true;
    const char *form = call->args.count == 2 ? "plain" : is_real(lane_type(coordinate->type)) ? "real" : "whole";
    return arena_format(r->arena, "%s_%s", name, form);
}

/* Each write gets a function on its own line, for the messages about it. */
static const char *write_function(rewriter *r, const expr *call, const shape *s) {
    writer *w = &r->patcher.text;
    size_t given = lane_index(call->args.items[2]->type);
    const char *name = arena_format(r->arena, "yoke_write_image%zu", r->writes++),
               *lane = lane_names[given % COMPUTED_LANES];
    const variable *image = image_in(r, call->args.items[0]);
    if (!is_writable(image))
        error_at(r->arena, call->first->at, "'%s' is written, so declare it write_only", image->name->text);
    check_coordinate(r, call, call->args.items[1], false);
    write_line_directive(w, call->first->at);
    write_format(w, "WRITE(%s, %s, %s, %s, ", name, lane, lane_names[given], s->coordinates);
    write_store(w, r->formats, lane);
    write_text(w, ")\n");
    return name;
}

static const char *function_for(rewriter *r, const expr *call) {
    const char *name = call->builtin->name;
    const shape *s = shapes;
    while (!same_text(s->type, call->args.items[0]->type->name)) s++;
    if (starts_with(name, "read_")) return read_function(r, call, s);
    if (starts_with(name, "write_")) return write_function(r, call, s);
    if (same_text(name, "get_image_dim")) return s->axes == 3 ? "yoke_get_image_dim3" : "yoke_get_image_dim2";
    if (same_text(name, "get_image_array_size"))
        return s->axes == 1 ? "yoke_get_image_array_size1" : "yoke_get_image_array_size2";
    return arena_format(r->arena, "yoke_%s", name);
}

static void rewrite_call(rewriter *r, const expr *call) {
    writer tail = {.arena = r->arena};
    if (is_erased(r, call->first)) return;
    for (size_t i = 0; i < call->args.count; i++)
        if (call->args.items[i]->type->kind == T_IMAGE) write_tail(r, &tail, image_in(r, call->args.items[i]));
    edit_at(&r->patcher, call->last)->before = tail.text;
    if (call->kind == E_CALL) rename_overload(r, call->function, call->first);
    if (call->kind == E_BUILTIN && call->builtin->kind == B_IMAGE)
        edit_at(&r->patcher, call->first)->instead = function_for(r, call);
}

const char *write_image_text(arena *a, const unit *u, const unit_kernel *kernel, image_formats formats) {
    rewriter r = {{u, a, ARENA_NEW(a, edit, u->tokens.count), .text = {.arena = a}},
                  a,
                  kernel->function->source,
                  .formats = formats};
    const tree *all = &u->tree;
    write_format(&r.patcher.text, "#define INDEX %s\n#line 1 \"read_image\"\n%s", formats.is_vast ? "long" : "int",
                 image_sampling);
    find_reached(&r);
    rewrite_samplers(&r);
    for (size_t i = 0; i < all->functions.count; i++) rewrite_function(&r, all->functions.items[i]);
    for (size_t i = 0; i < all->functions.count; i++)
        if (all->functions.items[i]->body && !is_reached(&r, all->functions.items[i]))
            drop_body(&r, all->functions.items[i]);
    for (size_t i = 0; i < all->calls.count; i++) rewrite_call(&r, all->calls.items[i]);
    write_text(&r.patcher.text, PREPROCESSED);
    return finish_patching(&r.patcher);
}
