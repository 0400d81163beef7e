/* An algorithm's launches, and the temporary arrays that they use. */
#include "algorithms/algorithm.h"
#include "api/array.h"
#include "base/os.h"
#include "base/sized.h"

void add_launch(algorithm *a, algorithm_launch l) {
    l.args = arena_copy(&a->arena, l.args, l.arg_count * sizeof *l.args);
    ARENA_PUSH(&a->arena, a->launches, l);
}

static yoke_arg own(algorithm *a, yoke_array *array) {
    if (array && !LIST_PUSH(a->owned, array)) yoke_array_release(array), array = NULL;
    if (!array) arena_escape(&a->arena);
    return yoke_kept(array);
}

yoke_arg new_kept(algorithm *a, uint64_t count, uint64_t element_size) {
    yoke_arg kept = own(a, yoke_array_create(a->context, count, YOKE_BYTES, element_size));
    ARENA_PUSH(&a->arena, a->temporaries, ((const yoke_array *)kept.as.data)->store);
    return kept;
}

/* A kept array would tie launches on host arrays to one device. */
yoke_arg new_workspace(algorithm *a, uint64_t count, uint64_t element_size) {
    if (!a->is_on_host) return new_kept(a, count, element_size);
    if (!(a->workspace = mem_zeroed(count + 1, element_size))) arena_escape(&a->arena);
    return yoke_arg_host(a->workspace, count, YOKE_BYTES, element_size);
}

yoke_arg slice_array(algorithm *a, yoke_arg array, uint64_t first, uint64_t count) {
    if (!first && count == array.count) return array;
    if (array.kind == YOKE_ARG_KEPT)
        array.as = own(a, yoke_array_slice((yoke_array *)array.as.data, first, count)).as;
    else
        array.as.data = (const char *)array.as.data + first * array.element_size;
    array.count = count;
    return array;
}

static void list_launches(algorithm *a, replace_fn replace, const void *user) {
    yoke_algorithm *given = &a->given;
    if (!given->args || given->arg_count > MOST_INPUTS + 2)
        REFUSE(a, "an algorithm takes from 1 to %d inputs", MOST_INPUTS);
    yoke_arg *args = arena_copy(&a->arena, given->args, given->arg_count * sizeof *args);
    for (uint32_t i = 0; replace && i < given->arg_count; i++) args[i] = replace(user, args[i]);
    given->args = args;
    check_algorithm(a);
    switch (given->operation) {
    case YOKE_INCLUSIVE_SCAN:
    case YOKE_EXCLUSIVE_SCAN: return list_scan(a);
    case YOKE_SELECT: return list_selection(a);
    case YOKE_HISTOGRAM: return list_histogram(a);
    case YOKE_SORT: return list_sort(a);
    default: return list_reduction(a);
    }
}

yoke_status algorithm_make(yoke_context *c, const yoke_algorithm *given, replace_fn replace, const void *user,
                           algorithm *out) {
    jmp_buf escape;
    *out = (algorithm){.context = c};
    if (!c) return fail_null("context");
    if (!given) return fail(YOKE_ERROR_ARGUMENT, "the algorithm's description is NULL");
    TRY(os_enter());
    TRY(copy_options(&out->given, sizeof out->given, given, "yoke_algorithm"));
    if (setjmp(escape)) return as_failure(yoke_error_status());
    out->arena.escape = &escape;
    list_launches(out, replace, user);
    return out->arena.escape = NULL, YOKE_OK;
}

void algorithm_release(algorithm *a) {
    for (size_t i = 0; i < a->owned.count; i++) yoke_array_release(a->owned.items[i]);
    if (a->program) program_release(a->program);
    mem_free(a->owned.items);
    mem_free(a->workspace);
    arena_release(&a->arena);
    *a = (algorithm){0};
}

yoke_status check_algorithm_launch(const algorithm *a, size_t index, launch **out) {
    const yoke_algorithm *given = &a->given;
    const algorithm_launch *own = &a->launches.items[MIN(index, a->launches.count - 1)];
    yoke_launch l = {sizeof l,
                     1,
                     own->kernel,
                     .global = {index < a->launches.count ? own->items : 0},
                     .local = {own->group},
                     .args = own->args,
                     .arg_count = own->arg_count,
                     .chunks = own->is_shared ? given->chunks : 0,
                     .devices = given->devices,
                     .shares = given->shares,
                     .share_count = (uint32_t)given->share_count,
                     .in_order = given->in_order};
    return check_plain_launch(a->program, &l, NULL, out);
}
