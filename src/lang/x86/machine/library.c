/* What neither an instruction nor lang/library/ does is left to the C library, one lane after another. */
#include "lang/x86/machine/ir.h"

#include "base/os.h"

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

static any_function find_function(m_builder *b, const char *name, mode m) {
    any_function found = has_reals(m) ? os_maths_function(name, element_bytes(m) == 8) : NULL;
    if (found) return found;
    fail(YOKE_ERROR_COMPILE, "Yoke has no machine code for '%s'", name);
    arena_escape(b->arena);
}

inst *m_call_library(m_builder *b, const char *name, mode m, inst *x, inst *y, inst *z) {
    inst *const args[] = {x, y, z};
    memory call = work_row(0);
    unsigned count = 0, bytes = (unsigned)bytes_for(b, m), each = (unsigned)element_bytes(m);
    for (; count < 3 && args[count]; count++) m_store(b, (int)bytes, moved_by(call, 64LL * count), args[count]);
    m_store(b, 8, moved_by(call, offsetof(lane_call, function)),
            m_number(b, F_U64, (uintptr_t)find_function(b, name, m)));
    m_store(b, 4, moved_by(call, offsetof(lane_call, lanes)),
            m_number(b, F_U32, bytes / each | count << 8 | each << 16));
    m_effect(b, m_key_at(m_key(I_CALL, NO_BANK, 0, 8, NULL, NULL, (intptr_t)call_in_lanes), call));
    return m_load(b, VECTOR, (int)bytes, call);
}
