/* Reductions, scans and selections. Each starts with the total of every block. */
#include "algorithms/algorithm.h"
#include "api/array.h"

extern const char fold_kernels[], scan_kernels[];

typedef enum fold_kind { COMBINE, ADD_REALS, FIND_INDEX } fold_kind;

typedef struct fold {
    fold_kind kind;
    uint32_t value_type, result_type;
    const char *identity, *combine;
} fold;

/* Integers are added without a sign, so that they wrap. */
static fold sum_in(uint32_t type) {
    if (is_real_type(type)) return (fold){ADD_REALS, working_type(type), type, "0", "a + b"};
    return (fold){COMBINE, type >= YOKE_I64 ? YOKE_U64 : YOKE_U32, type, "0", "a + b"};
}

static uint64_t bytes_of_state(fold f) {
    return f.kind == COMBINE     ? bytes_of_number(f.value_type)
           : f.kind == ADD_REALS ? 2 * bytes_of_number(f.value_type)
                                 : 16;
}

static const char *worst_of(uint32_t type, bool wants_least) {
    static const char *const limits[][2] = {
        [YOKE_I8] = {"SCHAR_MIN", "SCHAR_MAX"}, [YOKE_U8] = {"0", "UCHAR_MAX"},
        [YOKE_I16] = {"SHRT_MIN", "SHRT_MAX"},  [YOKE_U16] = {"0", "USHRT_MAX"},
        [YOKE_I32] = {"INT_MIN", "INT_MAX"},    [YOKE_U32] = {"0", "UINT_MAX"},
        [YOKE_I64] = {"LONG_MIN", "LONG_MAX"},  [YOKE_U64] = {"0", "ULONG_MAX"},
        [YOKE_F32] = {"-INFINITY", "INFINITY"}, [YOKE_F64] = {"-INFINITY", "INFINITY"}};
    return limits[type][wants_least];
}

static const char *value_text(algorithm *a, fold f) {
    const yoke_algorithm *g = &a->given;
    if (g->operation == YOKE_DOT) return "(V)x * (V)y";
    if (!g->expression) return "x";
    /* A negative real has no unsigned value. */
    bool wraps = !is_signed_type(f.value_type) && is_signed_type(f.result_type);
    return wraps ? arena_format(&a->arena, "(long)(\n#line 1\n%s\n)", g->expression) : g->expression;
}

static writer fold_text(algorithm *a, fold f) {
    writer w = {.arena = &a->arena};
    write_format(&w, "typedef %s V;\ntypedef %s R;\n", name_of_number(f.value_type), name_of_number(f.result_type));
    write_text(&w, "static V identity(void)");
    write_users_code(&w, "identity", f.identity);
    write_text(&w, "static V combine(V a, V b)");
    write_users_code(&w, "combine", f.combine);
    write_inputs(a, &w, value_text(a, f));
    write_format(&w, "#define ADD_REALS %d\n#define FIND_INDEX %d\n#define FOLD %d\n", ADD_REALS, FIND_INDEX, f.kind);
    if (f.kind == FIND_INDEX) write_format(&w, "#define BEATS %s\n", a->given.operation == YOKE_MIN_INDEX ? "<" : ">");
    return w;
}

/* Its kernel takes the inputs, their length, and then these arguments. */
static void add_over_blocks(algorithm *a, algorithm_launch l) {
    yoke_arg args[MOST_INPUTS + 5];
    memcpy(args, a->given.args, a->input_count * sizeof *args);
    args[a->input_count] = yoke_arg_uint(a->count);
    memcpy(args + a->input_count + 1, l.args, l.arg_count * sizeof *args);
    a->main = a->launches.count;
    add_launch(a, (algorithm_launch){l.kernel, divide_up(a->count, BLOCK) * GROUP, GROUP, args,
                                     a->input_count + 1 + l.arg_count, true});
}

static yoke_arg add_totals(algorithm *a, fold f) {
    yoke_arg totals = new_workspace(a, divide_up(a->count, BLOCK), bytes_of_state(f));
    if (totals.kind == YOKE_ARG_KEPT) ((const yoke_array *)totals.as.data)->store->needs_no_zeros = true;
    add_over_blocks(a, (algorithm_launch){"fold_blocks", YOKE_ARGS(totals)});
    return totals;
}

/* NaN wins. */
static fold extreme(fold_kind kind, uint32_t type, uint32_t result_type, bool wants_least) {
    return (fold){kind, working_type(type), result_type, worst_of(working_type(type), wants_least),
                  wants_least ? "(a <= b) | (a != a) ? a : b" : "(a >= b) | (a != a) ? a : b"};
}

static fold fold_for(const algorithm *a) {
    const yoke_algorithm *g = &a->given;
    uint32_t result = output_of(a, 0)->type;
    switch (g->operation) {
    case YOKE_MIN:
    case YOKE_MAX: return extreme(COMBINE, result, result, g->operation == YOKE_MIN);
    case YOKE_MIN_INDEX:
    case YOKE_MAX_INDEX: return extreme(FIND_INDEX, g->args[0].type, result, g->operation == YOKE_MIN_INDEX);
    case YOKE_REDUCE: return (fold){COMBINE, working_type(result), result, g->identity, g->combine};
    default: return sum_in(result);
    }
}

void list_reduction(algorithm *a) {
    fold f = fold_for(a);
    writer w = fold_text(a, f);
    use_program(a, &w, (const char *[]){fold_kernels, NULL});
    yoke_arg totals = add_totals(a, f);
    add_launch(a, (algorithm_launch){"fold_totals", GROUP, GROUP, YOKE_ARGS(totals, totals.count, *output_of(a, 0))});
}

void list_scan(algorithm *a) {
    fold f = fold_for(a);
    writer w = fold_text(a, f);
    write_format(&w, "#define IS_INCLUSIVE %d\n", a->given.operation == YOKE_INCLUSIVE_SCAN);
    use_program(a, &w, (const char *[]){fold_kernels, scan_kernels, NULL});
    yoke_arg totals = add_totals(a, f);
    add_launch(a, (algorithm_launch){"scan_totals", GROUP, GROUP, YOKE_ARGS(totals, totals.count)});
    add_over_blocks(a, (algorithm_launch){"scan_blocks", YOKE_ARGS(totals, *output_of(a, 0))});
}

/* Any block may write anywhere in the output, so with no CPU that is filled in parts that fit. */
void list_selection(algorithm *a) {
    const yoke_arg *selected = output_of(a, 0), *result = output_of(a, 1);
    fold f = sum_in(a->count > UINT32_MAX ? YOKE_U64 : YOKE_U32);
    writer w = fold_text(a, f);
    write_format(&w, "#define IS_INCLUSIVE 0\n#define SELECTED %s\n#define COUNT %s\n", name_of_number(selected->type),
                 name_of_number(result->type));
    use_program(a, &w, (const char *[]){fold_kernels, scan_kernels, NULL});
    yoke_arg totals = add_totals(a, f);
    add_launch(a, (algorithm_launch){"count_selected", GROUP, GROUP, YOKE_ARGS(totals, totals.count, *result)});
    algorithm_devices devices = find_algorithm_devices(a);
    uint64_t most = MIN(selected->count, a->count),
             room = devices.cpu ? most : MAX(devices.room / selected->element_size, 1);
    for (uint64_t first = 0; first < most; first += room) {
        yoke_arg part = slice_array(a, *selected, first, MIN(room, most - first));
        add_over_blocks(a, (algorithm_launch){"select_blocks", YOKE_ARGS(totals, part, first, part.count)});
    }
}
