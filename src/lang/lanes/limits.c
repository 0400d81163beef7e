/* Upper bounds on integers. What is made of small numbers cannot wrap, fits a table, and multiplies cheaply. */
#include "lang/lanes/lanes.h"

#include "base/native.h"

uint32_t limit_of(const lanes_kernel *l, const node *n) {
    if (!is_constant(n)) return l->facts[n->id].limit;
    return n->bits < INT32_MAX - 1 ? (uint32_t)n->bits + 1 : 0;
}

/* Idle lanes count on past the end. */
static uint32_t limit_of_index(const lanes_kernel *l, const node *n) {
    if (n->index != B_LOCAL_ID && n->index != B_LOCAL_SIZE)
        return l->launch.premises & HAS_SMALL_IDS ? SMALL_SIZE + MOST_GANG : 0;
    if (n->bits == LANE_NUMBER) return MOST_GANG;
    uint32_t size = l->launch.local[n->bits];
    return size ? (uint32_t)round_up(size, l->code.shape.items[n->bits]) : 2 * NATIVE_GROUP_ITEMS;
}

static uint64_t either(uint64_t x, uint64_t y) { return x && y ? MIN(x, y) : x | y; }
static uint64_t both(uint64_t x, uint64_t y) { return x && y ? MAX(x, y) : 0; }

/* One half of a clamp. Of "smax", it tells that the value is not negative; of "smin", what it is below. */
static uint64_t limit_given_to(const lanes_kernel *l, const node *n, const char *name) {
    return is_call_of(n, name) ? either(limit_of(l, n->args[0]), limit_of(l, n->args[1])) : limit_of(l, n);
}

static uint64_t limit_of_call(const lanes_kernel *l, const node *n, uint64_t x, uint64_t y) {
    if (!n->args[1]) return is_call_of(n, "clz") || is_call_of(n, "popcount") ? 65 : 0;
    if (is_call_of(n, "umin")) return either(x, y);
    if (is_call_of(n, "umax")) return both(x, y);
    if (is_call_of(n, "smin"))
        return limit_given_to(l, n->args[0], "smax") && limit_given_to(l, n->args[1], "smax") ? either(x, y) : 0;
    if (is_call_of(n, "smax") && (x || y))
        return both(limit_given_to(l, n->args[0], "smin"), limit_given_to(l, n->args[1], "smin"));
    return 0;
}

static uint64_t limit_of_operation(const lanes_kernel *l, const node *n) {
    uint64_t x = limit_of(l, n->args[0]), y = n->args[1] ? limit_of(l, n->args[1]) : 0;
    uint64_t least_y = y && is_constant(n->args[1]) ? y - 1 : 0;
    switch (n->code) {
    case N_CONVERT:
    case N_UCONVERT: return x;
    case N_ADD: return both(x, y) ? x + y - 1 : 0;
    case N_MUL: return both(x, y) ? (x - 1) * (y - 1) + 1 : 0;
    case N_AND: return either(x, y);
    case N_OR:
    case N_XOR: return both(x, y) ? 2ULL << (63 - __builtin_clzll((both(x, y) - 1) | 1)) : 0;
    case N_SHL: return both(x, y) && y <= 32 ? ((x - 1) << (y - 1)) + 1 : 0;
    case N_SHR: return x ? ((x - 1) >> least_y % 64) + 1 : 0;
    case N_USHR: return ((x ? x - 1 : n->type == F_U32 ? UINT32_MAX : UINT64_MAX) >> least_y % 64) + 1;
    case N_DIV:
    case N_UDIV: return x && least_y ? (x - 1) / least_y + 1 : 0;
    case N_REM: return x ? least_y : 0;
    case N_UREM: return least_y;
    case N_SELECT: return both(y, limit_of(l, n->args[2]));
    case N_CALL: return limit_of_call(l, n, x, y);
    default: return 0;
    }
}

uint32_t find_limit(const lanes_kernel *l, const node *n) {
    if (n->code == N_INDEX) return limit_of_index(l, n);
    if (n->code == N_LOAD) return n->access.width < 4 ? 1U << 8 * n->access.width : 0;
    if (!is_whole_number(n->type) || n->code < N_ADD || !is_pure(n) || n->args[0]->type > F_U64) return 0;
    uint64_t limit = limit_of_operation(l, n);
    return limit < INT32_MAX ? (uint32_t)limit : 0;
}

bool has_short_operands(const lanes_kernel *l, const node *n) {
    return n->type == F_U32 && both(limit_of(l, n->args[0]), limit_of(l, n->args[1])) - 1 < SHORT_LIMIT;
}
