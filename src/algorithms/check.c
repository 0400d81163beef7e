/* Checks an algorithm's arguments, so that no message speaks of the kernels behind it. */
#include "algorithms/algorithm.h"
#include "api/array.h"

static const struct form {
    const char *name, *takes;
    uint32_t inputs; /* 0: any number, with an expression */
    const char *outputs[2];
} forms[] = {
    [YOKE_SUM] = {"a sum", "an array and the result", 0, {"the result"}},
    [YOKE_DOT] = {"a dot product", "two arrays and the result", 2, {"the result"}},
    [YOKE_MIN] = {"a minimum", "an array and the result", 0, {"the result"}},
    [YOKE_MAX] = {"a maximum", "an array and the result", 0, {"the result"}},
    [YOKE_MIN_INDEX] = {"the index of a minimum", "an array and the result", 1, {"the result"}},
    [YOKE_MAX_INDEX] = {"the index of a maximum", "an array and the result", 1, {"the result"}},
    [YOKE_REDUCE] = {"a reduction", "an array and the result", 0, {"the result"}},
    [YOKE_INCLUSIVE_SCAN] = {"a scan", "an array and one for the sums", 0, {"the array for the sums"}},
    [YOKE_EXCLUSIVE_SCAN] = {"a scan", "an array and one for the sums", 0, {"the array for the sums"}},
    [YOKE_SELECT] = {"a selection",
                     "an array, one for what is selected, and the result",
                     0,
                     {"the array for what is selected", "the result"}},
    [YOKE_HISTOGRAM] = {"a histogram", "an array and one for the counts", 1, {"the array for the counts"}},
    [YOKE_SORT] = {"a sort", "keys, or keys and values", 0, {"the array of keys", "the array of values"}},
};

static const struct form *form_of(const algorithm *a) { return &forms[a->given.operation]; }

static const char *label_of(algorithm *a, uint32_t index) {
    if (index >= a->input_count)
        return arena_format(&a->arena, "%s of %s", form_of(a)->outputs[index - a->input_count], form_of(a)->name);
    return arena_format(&a->arena, "input %u of %s", index + 1, form_of(a)->name);
}

#define REFUSE_ARG(a, index, format, ...) REFUSE(a, "%s " format, label_of(a, index), ##__VA_ARGS__)

static void check_options(algorithm *a) {
    const yoke_algorithm *g = &a->given;
    if (!g->operation || g->operation >= COUNT_OF(forms)) REFUSE(a, "%u is not a yoke_operation", g->operation);
    const struct form *f = form_of(a);
    bool is_sort = g->operation == YOKE_SORT;
    uint32_t outputs = is_sort ? CLAMP(g->arg_count, 1, 2) : 1 + !!f->outputs[1];
    uint32_t inputs = is_sort                                   ? 0
                      : f->inputs                               ? f->inputs
                      : g->expression && g->arg_count > outputs ? g->arg_count - outputs
                                                                : 1;
    if (g->arg_count != inputs + outputs)
        REFUSE(a, "%s takes %s, but is given %u argument%s", f->name, f->takes, g->arg_count,
               g->arg_count == 1 ? "" : "s");
    if (inputs > MOST_INPUTS) REFUSE(a, "an algorithm takes from 1 to %d inputs", MOST_INPUTS);
    if (g->expression && (f->inputs || is_sort)) REFUSE(a, "%s takes no expression", f->name);
    if (!g->expression && g->operation == YOKE_SELECT)
        REFUSE(a, "a selection needs its condition as the expression, such as \"x > 0\"");
    if (g->operation == YOKE_REDUCE ? !g->combine || !g->identity : g->combine || g->identity)
        REFUSE(a, "a reduction by YOKE_REDUCE, and no other algorithm, takes `combine` and `identity`, such as \"a * "
                  "b\" and \"1\"");
    if (g->share_count > UINT32_MAX) REFUSE(a, "the algorithm has more shares than the context has devices");
    a->input_count = inputs;
}

static void check_array(algorithm *a, uint32_t index) {
    const yoke_arg *arg = &a->given.args[index];
    const yoke_array *kept = arg->kind == YOKE_ARG_KEPT ? arg->as.data : NULL;
    if (!is_array_arg(arg)) REFUSE_ARG(a, index, "must be an array, but is %s", kind_name(arg));
    if (arg->kind == YOKE_ARG_KEPT && !kept) fail_null("kept array"), arena_escape(&a->arena);
    if (kept && kept->store->context != a->context) REFUSE_ARG(a, index, "belongs to another context");
    if (kept && kept->count != arg->count) REFUSE_ARG(a, index, "has been resized since yoke_kept()");
    if (!arg->as.data && arg->count) REFUSE_ARG(a, index, "is NULL");
    if (!arg->element_size || arg->count > ((uint64_t)1 << 56) / arg->element_size)
        REFUSE_ARG(a, index, "cannot have %" PRIu64 " elements of %" PRIu64 " bytes", arg->count, arg->element_size);
    if (index >= a->input_count && arg->kind == YOKE_ARG_HOST_CONST) REFUSE_ARG(a, index, "is read-only");
    bool is_only_moved = a->given.operation == YOKE_SORT && index == 1;
    if (!is_only_moved && (!is_number_type(arg->type) || arg->element_size != bytes_of_number(arg->type)))
        REFUSE_ARG(a, index, "must have single numbers as its elements, and say their type");
    a->is_on_host &= arg->kind == YOKE_ARG_HOST || arg->kind == YOKE_ARG_HOST_CONST;
}

static void check_length(algorithm *a, uint32_t index, uint64_t count) {
    uint64_t own = a->given.args[index].count;
    if (own != count)
        REFUSE_ARG(a, index, "must have %" PRIu64 " element%s, but has %" PRIu64, count, count == 1 ? "" : "s", own);
}

static void check_same_type(algorithm *a, uint32_t index) {
    uint32_t type = a->given.args[0].type, own = a->given.args[index].type;
    if (own != type)
        REFUSE_ARG(a, index, "must be of %s, like the input, but is of %s", name_of_number(type), name_of_number(own));
}

static void check_counts(algorithm *a, uint32_t index) {
    uint32_t type = a->given.args[index].type;
    if (type < YOKE_I32 || type > YOKE_U64 ||
        (type < YOKE_I64 && a->count > (type == YOKE_I32 ? INT32_MAX : UINT32_MAX)))
        REFUSE_ARG(a, index, "must be of 32- or 64-bit integers that can hold %" PRIu64, a->count);
}

static void check_keeps_fractions(algorithm *a, uint32_t index) {
    for (uint32_t i = 0; !a->given.expression && i < a->input_count; i++)
        if (is_real_type(a->given.args[i].type) && !is_real_type(a->given.args[index].type))
            REFUSE_ARG(a, index, "is of %s, which would drop the input's fractions",
                       name_of_number(a->given.args[index].type));
}

const char *address_of_arg(const yoke_arg *arg) {
    return arg->kind == YOKE_ARG_KEPT ? address_of_array(arg->as.data) : arg->as.data;
}

/* Blocks run in any order, so only an element's own place is safe to write. */
static void check_apart(algorithm *a, uint32_t index, bool may_be_same) {
    const yoke_arg *own = &a->given.args[index];
    for (uint32_t i = 0; i < a->given.arg_count; i++) {
        const yoke_arg *other = &a->given.args[i];
        if (i == index || !is_array_arg(other) || !own->count || !other->count) continue;
        const char *start = address_of_arg(own), *its = address_of_arg(other);
        if (may_be_same && start == its && own->element_size == other->element_size && own->count == other->count)
            continue;
        if (start < its + other->count * other->element_size && its < start + own->count * own->element_size)
            REFUSE_ARG(a, index, "overlaps %s", label_of(a, i));
    }
}

static void check_outputs(algorithm *a, uint32_t out) {
    uint32_t operation = a->given.operation;
    switch (operation) {
    case YOKE_INCLUSIVE_SCAN:
    case YOKE_EXCLUSIVE_SCAN:
        return check_length(a, out, a->count), check_keeps_fractions(a, out), check_apart(a, out, true);
    case YOKE_SELECT:
        check_same_type(a, out), check_apart(a, out, false);
        return check_length(a, out + 1, 1), check_counts(a, out + 1), check_apart(a, out + 1, false);
    case YOKE_HISTOGRAM: return check_counts(a, out), check_apart(a, out, false);
    case YOKE_SORT: return check_length(a, a->given.arg_count - 1, a->count), check_apart(a, 0, false);
    case YOKE_MIN_INDEX:
    case YOKE_MAX_INDEX: check_counts(a, out); break;
    case YOKE_MIN:
    case YOKE_MAX:
        if (!a->given.expression) check_same_type(a, out);
        break;
    default: check_keeps_fractions(a, out);
    }
    check_length(a, out, 1);
    if (operation >= YOKE_MIN && operation <= YOKE_MAX_INDEX && !a->count)
        REFUSE(a, "%s needs at least one element", form_of(a)->name);
}

void check_algorithm(algorithm *a) {
    const yoke_arg *args = a->given.args;
    check_options(a);
    a->count = args[0].count;
    a->is_on_host = true;
    for (uint32_t i = 0; i < a->given.arg_count; i++) {
        bool may_be_one = i && i < a->input_count && a->given.expression;
        if (may_be_one && is_number_arg(&args[i])) continue;
        check_array(a, i);
        if (i < a->input_count && !(may_be_one && args[i].count == 1)) check_length(a, i, a->count);
    }
    check_outputs(a, a->input_count);
}
