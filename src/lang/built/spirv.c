/* The kernels of a SPIR-V module, from its entry points, names and types. */
#include "lang/built/built.h"
#include "lang/signature.h"

#include "lang/map.h"

enum {
    NAME = 5,
    ENTRY_POINT = 15,
    EXECUTION_MODE = 16,
    TYPE_VOID = 19,
    TYPE_INT = 21,
    TYPE_FLOAT,
    TYPE_VECTOR,
    TYPE_IMAGE = 25,
    TYPE_SAMPLER,
    TYPE_POINTER = 32,
    LAST_TYPE = 38,
    FUNCTION = 54,
    PARAMETER,
    DECORATE = 71,
    LABEL = 248
};
enum { HEAD_WORDS = 5, KERNEL_MODEL = 6, LOCAL_SIZE = 17, PARAMETER_ATTRIBUTE = 38, NO_WRITE = 6 };
enum { IN_CONSTANT = 0, IN_GROUP = 4, IN_GLOBAL };

typedef struct object {
    const uint32_t *definition;
    const char *name;
    bool is_const;
    uint64_t local[3];
} object;

typedef struct reader {
    unit *unit;
    const char *file;
    const uint32_t *first, *end;
    map *objects, *functions; /* by id, since the header may claim any bound; and by name */
    size_t passed;            /* instructions, in search of parameters */
    uint32_t bound;
} reader;

static _Noreturn void reject(const reader *r, const char *why) {
    fail(YOKE_ERROR_COMPILE, "'%s' is not SPIR-V for OpenCL: %s", r->file, why);
    arena_escape(&r->unit->arena);
}

static uint32_t code_of(const uint32_t *op) { return *op & 0xffff; }
static uint32_t words_of(const uint32_t *op) { return *op >> 16; }

static uint32_t operand(const reader *r, const uint32_t *op, uint32_t index) {
    if (index >= words_of(op)) reject(r, "an instruction is too short");
    return op[index];
}

static object *object_at(const reader *r, const uint32_t *op, uint32_t index) {
    if (operand(r, op, index) >= r->bound) reject(r, "an id is out of range");
    void **known = map_place(&r->unit->arena, r->objects, (uintptr_t)op[index] + 1);
    if (!*known) *known = ARENA_NEW(&r->unit->arena, object, 1);
    return *known;
}

static const uint32_t *definition_at(const reader *r, const uint32_t *op, uint32_t index) {
    if (!object_at(r, op, index)->definition) reject(r, "an id has no definition");
    return object_at(r, op, index)->definition;
}

static const char *text_at(const reader *r, const uint32_t *op, uint32_t index) {
    operand(r, op, index);
    return arena_format(&r->unit->arena, "%.*s", 4 * (int)(words_of(op) - index), (const char *)&op[index]);
}

static void **function_named(const reader *r, const char *name) {
    return map_place(&r->unit->arena, r->functions, (uintptr_t)intern_text(&r->unit->words, name));
}

/* Names come before definitions. */
static void note_function(const reader *r, const uint32_t *op) {
    object *own = object_at(r, op, 2);
    own->definition = op;
    if (own->name && !*function_named(r, own->name)) *function_named(r, own->name) = own;
}

static void index_objects(const reader *r) {
    for (const uint32_t *op = r->first; op < r->end; op += words_of(op)) {
        if (!words_of(op) || words_of(op) > r->end - op) reject(r, "it is cut short or damaged");
        uint32_t code = code_of(op);
        if (code == NAME) object_at(r, op, 1)->name = text_at(r, op, 2);
        if (code >= TYPE_VOID && code <= LAST_TYPE) object_at(r, op, 1)->definition = op;
        if (code == FUNCTION) note_function(r, op);
        if (code == DECORATE && operand(r, op, 2) == PARAMETER_ATTRIBUTE)
            object_at(r, op, 1)->is_const |= operand(r, op, 3) == NO_WRITE;
        for (uint32_t d = 0; code == EXECUTION_MODE && operand(r, op, 2) == LOCAL_SIZE && d < 3; d++)
            object_at(r, op, 1)->local[d] = operand(r, op, 3 + d);
    }
}

/* SPIR-V's integers have no sign. */
static const char *type_name_of(const reader *r, const uint32_t *t, bool is_lane) {
    static const char *const names[][2] = {
        [1] = {"char", ""}, [2] = {"short", "half"}, [4] = {"int", "float"}, [8] = {"long", "double"}};
    switch (code_of(t)) {
    case TYPE_VOID: return "void";
    case TYPE_INT:
    case TYPE_FLOAT:
        return operand(r, t, 2) <= 64 && names[t[2] / 8][0] ? names[t[2] / 8][code_of(t) == TYPE_FLOAT] : "";
    case TYPE_VECTOR:
        return is_lane ? ""
                       : arena_format(&r->unit->arena, "%s%u", type_name_of(r, definition_at(r, t, 2), true),
                                      operand(r, t, 3));
    case TYPE_IMAGE:
        return operand(r, t, 5) ? "image array" : t[3] == 1 ? "image2d_t" : t[3] == 2 ? "image3d_t" : "image1d_t";
    case TYPE_SAMPLER: return "sampler_t";
    default: return "struct";
    }
}

static const yoke_param_info *describe_parameter(const reader *r, const uint32_t *op, size_t index) {
    yoke_param_info *param = ARENA_NEW(&r->unit->arena, yoke_param_info, 1);
    const object *own = object_at(r, op, 2);
    const uint32_t *t = definition_at(r, op, 1);
    uint32_t space = code_of(t) == TYPE_POINTER ? operand(r, t, 2) : UINT32_MAX;
    param->name = own->name && *own->name ? own->name : arena_format(&r->unit->arena, "arg%zu", index);
    param->type_name = type_name_of(r, code_of(t) == TYPE_POINTER ? definition_at(r, t, 3) : t, false);
    param->kind = space == IN_GLOBAL     ? YOKE_PARAM_GLOBAL
                  : space == IN_CONSTANT ? YOKE_PARAM_CONSTANT
                  : space == IN_GROUP    ? YOKE_PARAM_LOCAL
                                         : YOKE_PARAM_VALUE;
    param->is_const = code_of(t) == TYPE_IMAGE ? operand(r, t, 9) == 0 : own->is_const || space == IN_CONSTANT;
    describe_named_type(param);
    return param;
}

/* A translator may wrap each kernel in a function without names, which calls one of the kernel's name. */
static const uint32_t *function_for(const reader *r, const uint32_t *entry, const char *name) {
    const object *named = *function_named(r, name);
    return named ? named->definition : definition_at(r, entry, 2);
}

static void add_kernel(reader *r, const uint32_t *entry) {
    arena *a = &r->unit->arena;
    unit_kernel kernel = {.info = {.name = text_at(r, entry, 3), .observes_groups = true, .may_print = true}};
    LIST(const yoke_param_info *) params = {0};
    const uint32_t *op = function_for(r, entry, kernel.info.name);
    for (op += words_of(op); op < r->end && code_of(op) != LABEL; op += words_of(op)) {
        if (++r->passed > (size_t)(r->end - r->first)) reject(r, "too many kernels share one function");
        const yoke_param_info *param = code_of(op) == PARAMETER ? describe_parameter(r, op, params.count) : NULL;
        if (param) ARENA_PUSH(a, params, param);
    }
    kernel.info.params = params.items;
    kernel.info.param_count = (uint32_t)params.count;
    memcpy(kernel.info.required_local, object_at(r, entry, 2)->local, sizeof kernel.info.required_local);
    ARENA_PUSH(a, r->unit->kernels, kernel);
}

void read_spirv(unit *u, const char *name) {
    const uint32_t *words = (const uint32_t *)u->code;
    reader r = {u, name, words + HEAD_WORDS, words + u->code_bytes / 4, &(map){0}, &(map){0}, .bound = words[3]};
    index_objects(&r);
    for (const uint32_t *op = r.first; op < r.end; op += words_of(op)) {
        if (code_of(op) != ENTRY_POINT) continue;
        if (operand(&r, op, 1) != KERNEL_MODEL) reject(&r, "it holds a shader");
        add_kernel(&r, op);
    }
}
