/* What neither an instruction nor lang/library/ does is left to the C library, one lane after another. */
#include "lang/x86/machine/ir.h"

#include <math.h>

#include "base/status.h"

typedef void (*any_function)(void);

/* Generated code fills this in. The results replace the first arguments. */
typedef struct lane_call {
    union {
        float floats[16];
        double doubles[8];
    } args[3];
    any_function function;
    uint8_t lanes, arg_count, element_bytes, unused;
} lane_call;

#define CALL_IN_LANE(t, member)                                                                                        \
    (c->args[0].member[k] =                                                                                            \
         c->arg_count == 1 ? ((t(*)(t))c->function)(c->args[0].member[k])                                              \
         : c->arg_count == 2                                                                                           \
             ? ((t(*)(t, t))c->function)(c->args[0].member[k], c->args[1].member[k])                                   \
             : ((t(*)(t, t, t))c->function)(c->args[0].member[k], c->args[1].member[k], c->args[2].member[k]))

static void call_in_lanes(lane_call *c) {
    for (int k = 0; k < c->lanes; k++)
        if (c->element_bytes == 4)
            CALL_IN_LANE(float, floats);
        else
            CALL_IN_LANE(double, doubles);
}

/* The plain ones write a global sign. */
static float own_lgammaf(float x) { return lgammaf_r(x, &(int){0}); }
static double own_lgamma(double x) { return lgamma_r(x, &(int){0}); }

#define BOTH(name, for_floats, for_doubles) {name, {(any_function)(for_floats), (any_function)(for_doubles)}},
#define FROM_C(name) BOTH(#name, name##f, name)

// clang-format off
static const struct {
    const char *name;
    any_function functions[2];
} library[] = {
    FROM_C(fma) FROM_C(rint) FROM_C(floor) FROM_C(ceil) FROM_C(trunc) FROM_C(fmod) FROM_C(remainder)
    FROM_C(cos) FROM_C(sin) FROM_C(tan) FROM_C(tgamma) BOTH("lgamma", own_lgammaf, own_lgamma)};
// clang-format on

static any_function find_function(m_builder *b, const char *name, mode m) {
    for (size_t i = 0; i < COUNT_OF(library) && has_reals(m); i++)
        if (same_text(library[i].name, name)) return library[i].functions[element_bytes(m) == 8];
    fail(YOKE_ERROR_COMPILE, "Yoke has no machine code for '%s'", name);
    arena_escape(b->arena);
}

inst *m_call_library(m_builder *b, const char *name, mode m, inst *x, inst *y, inst *z) {
    inst *const args[] = {x, y, z};
    memory call = work_row(0);
    unsigned count = 0, bytes = (unsigned)bytes_for(b, m), each = (unsigned)element_bytes(m);
    for (; count < 3 && args[count]; count++) m_store(b, (int)bytes, moved_by(call, 64L * count), args[count]);
    m_store(b, 8, moved_by(call, offsetof(lane_call, function)),
            m_number(b, F_U64, (uintptr_t)find_function(b, name, m)));
    m_store(b, 4, moved_by(call, offsetof(lane_call, lanes)),
            m_number(b, F_U32, bytes / each | count << 8 | each << 16));
    m_effect(b, m_key_at(m_key(I_CALL, NO_BANK, 0, 8, NULL, NULL, (intptr_t)call_in_lanes), call));
    return m_load(b, VECTOR, (int)bytes, call);
}
