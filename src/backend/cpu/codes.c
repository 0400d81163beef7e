/* Which of a kernel's codes a chunk runs. The first is made for the first launch. Another is made only if none can run
 * a launch, or once launches of one class have lost more by not having it than they may lose by waiting for it. Then a
 * gang that looks nearly as good is timed against it. */
#include "backend/cpu/cpu.h"

#include <math.h>

#include "base/code_pages.h"
#include "base/os.h"
#include "sched/tuning.h"

static bool overlap(const binding *a, const binding *b) {
    uint64_t x = address_of_binding(a), y = address_of_binding(b);
    return a->buffer == b->buffer && x < y + b->bytes && y < x + a->bytes;
}

static uint32_t premises_of_arrays(const dispatch *d) {
    uint32_t premises = HAS_SMALL_ARRAYS | HAS_NO_ALIASES;
    for (const binding *a = d->args; a < d->args + d->arg_count; a++) {
        if (a->kind != BIND_MEMORY) continue;
        if (a->bytes >= SMALL_ARRAY_BYTES) premises &= ~(uint32_t)HAS_SMALL_ARRAYS;
        for (const binding *b = d->args; b < a; b++)
            if (b->kind == BIND_MEMORY && !(a->is_read_only && b->is_read_only) && overlap(a, b))
                premises &= ~(uint32_t)HAS_NO_ALIASES;
    }
    return premises;
}

static launch_class class_of(const cpu_driver *device, bool has_groups, const uint64_t *global, const uint64_t *local,
                             const uint64_t *offset) {
    launch_class c = any_launch(USUAL_PREMISES);
    uint64_t items = 1;
    for (int d = 0; d < 3; d++) {
        if (has_groups) c.local[d] = (uint32_t)local[d];
        while (c.extent[d] > 1 && c.extent[d] / 2 >= global[d]) c.extent[d] /= 2;
        if (offset[d] || global[d] >= SMALL_SIZE) c.premises &= ~(uint32_t)HAS_SMALL_IDS;
        items *= global[d];
    }
    /* A thread runs whole groups, however few there are. */
    if (has_groups) items = MAX(items, local[0] * local[1] * local[2] * device->threads);
    while (c.items_a_thread > 1 && c.items_a_thread * (uint64_t)device->threads > items) c.items_a_thread /= 2;
    return c;
}

static known_count count_of(const cpu_kernel *k, const dispatch *d) {
    uint32_t value = 0;
    if (k->count_param) memcpy(&value, d->args[k->count_param - 1].data, sizeof value);
    return value && value <= MOST_KNOWN_COUNT ? (known_count){k->count_param, (uint16_t)value} : (known_count){0};
}

static bool can_run(const cpu_code *code, const launch_class *c) {
    return !(code->launch.premises & ~c->premises) &&
           (!code->launch.count.param || code->launch.count.value == c->count.value) &&
           (!code->launch.local[0] || !memcmp(code->launch.local, c->local, sizeof c->local));
}

static yoke_status lower_for(const cpu_kernel *k, cpu_means means, gang_request request, lowered_kernel *out) {
    request.lanes = cpu_lanes(means);
    request.target = means.target;
    return k->input->lower(k->input, k->base.name, &request, out);
}

static yoke_status load_generated(const machine_code *made, const char *name, cpu_code *code) {
    TRY(code_pages_make(made, name, &code->pages));
    code->page_bytes = made->bytes;
    code->bytes_below_frames = made->bytes_below_frames;
    code->generated =
        (native_kernel){items_in_gang(code->gang.shape), made->frame_bytes, made->has_groups, made->has_barriers, NULL};
    *(void **)&code->generated.run = code->pages + made->data_bytes;
    *(void **)&code->own_copies = made->own_copies_at ? code->pages + made->own_copies_at : NULL;
    code->native = &code->generated;
    return YOKE_OK;
}

static yoke_status build_by(const cpu_kernel *k, cpu_means means, gang_request request, cpu_code *code) {
    lowered_kernel lowered = {0};
    TRY(lower_for(k, means, request, &lowered));
    code->gang = lowered.gang;
    code->local_bytes = lowered.local_bytes;
    const char *notes = means.target || means.compiler ? NULL : find_devices()->notes;
    yoke_status status = notes          ? fail(YOKE_ERROR_NO_DEVICE, "%.*s", (int)strlen(notes) - 1, notes)
                         : means.target ? load_generated(&lowered.machine, k->base.name, code)
                                        : cpu_library_take(means.compiler, lowered.text, code);
    mem_free(lowered.text);
    mem_free(lowered.machine.image);
    if (status != YOKE_ERROR_NO_DEVICE || !means.target) return status;
    return means.compiler ? build_by(k, (cpu_means){NULL, means.compiler}, request, code)
                          : fail(status, "%s. Allow that, or install gcc or clang.", yoke_error());
}

static yoke_status make_code(cpu_kernel *k, launch_class c, const gang_shape *shape) {
    cpu_code *code = NEW(cpu_code, 1);
    double start = os_now();
    yoke_status status =
        code ? build_by(k, k->driver->means, (gang_request){c, .shape = shape}, code) : YOKE_ERROR_MEMORY;
    if (status) return mem_free(code), status;
    k->build_seconds = MAX(k->build_seconds, os_now() - start);
    code->launch = c;
    code->next = k->codes;
    k->codes = code;
    return YOKE_OK;
}

yoke_status cpu_make_first_code(cpu_kernel *k) {
    expected_launch first = {0};
    k->input->expect(k->input, k->base.name, &first);
    launch_class c = first.global[0] ? class_of(k->driver, first.has_groups, first.global, first.local, first.offset)
                                     : any_launch(USUAL_PREMISES);
    if (first.has_aliases) c.premises &= ~(uint32_t)HAS_NO_ALIASES;
    TRY(make_code(k, c, NULL));
    k->base.local_bytes = k->codes->local_bytes;
    k->count_param = k->codes->gang.count_param;
    return YOKE_OK;
}

static bool same_class(const launch_class *a, const launch_class *b) { return !memcmp(a, b, sizeof *a); }

static const cpu_code *find_code(const cpu_kernel *k, const launch_class *c) {
    const cpu_code *found = NULL;
    for (const cpu_code *code = k->codes; code; code = code->next)
        if (same_class(&code->launch, c) || (!found && can_run(code, c))) found = code;
    return found;
}

/* Sizes that keep changing share one code. */
static yoke_status make_missing_code(cpu_kernel *k, launch_class c) {
    int count = 0;
    for (const cpu_code *code = k->codes; code; code = code->next) count++, c.premises &= code->launch.premises;
    return make_code(k, count < CODES_FOR_OWN_CLASS ? c : any_launch(c.premises), NULL);
}

static cpu_class *find_class(const cpu_kernel *k, const launch_class *c) {
    cpu_class *own = k->classes;
    while (own && !same_class(&own->launch, c)) own = own->next;
    return own;
}

static yoke_status add_class(cpu_kernel *k, const launch_class *c) {
    if (find_class(k, c)) return YOKE_OK;
    if (!find_code(k, c)) TRY(make_missing_code(k, *c));
    cpu_class *own = NEW(cpu_class, 1);
    if (!own) return YOKE_ERROR_MEMORY;
    *own = (cpu_class){k->classes, *c, find_code(k, c), .review_at = k->input ? FIRST_REVIEW : INFINITY};
    k->classes = own;
    return YOKE_OK;
}

static float cycles_of(const gang_code *weighed, gang_shape shape) {
    for (unsigned i = 0; i < weighed->choice_count; i++)
        if (same_items(weighed->choices[i].shape, shape)) return weighed->choices[i].cycles;
    return weighed->choices[0].cycles * UNWEIGHED_GANG;
}

/* A code that cannot be made costs only speed. */
static void review(cpu_kernel *k, cpu_class *own) {
    const cpu_code *now = own->code;
    lowered_kernel weighed = {.gang = now->gang};
    bool is_own = same_class(&now->launch, &own->launch);
    own->review_at = INFINITY;
    if (!is_own && lower_for(k, k->driver->means, (gang_request){own->launch, .only_weighs = true}, &weighed)) return;
    mem_free(weighed.text);
    const gang_choice *best = weighed.gang.choices;
    double build = MAX(k->build_seconds, now->pages ? LEAST_GENERATION : LEAST_BUILD), due = TRIAL_AFTER_BUILDS * build;
    if (is_own && (weighed.gang.choice_count < 2 || best[1].cycles > CLOSE_GANG * best->cycles)) return;
    bool gains_much = own->launch.count.param != now->launch.count.param ||
                      cycles_of(&weighed.gang, now->gang.shape) > CLOSE_GANG * best->cycles;
    if (!is_own) due = gains_much ? 0 : due / 2;
    if (own->seconds < due) return (void)(own->review_at = due);
    if (make_code(k, own->launch, is_own ? &best[1].shape : NULL)) return;
    *(is_own ? &own->rival : &own->code) = k->codes;
    if (!is_own) own->review_at = own->seconds;
}

yoke_status cpu_choose_code(cpu_kernel *k, const dispatch *d, cpu_class **found, const cpu_code **code) {
    const cpu_code *any = k->codes; /* one for a local size may do without groups */
    launch_class c =
        class_of(k->driver, any->native->has_groups || any->launch.local[0], d->global, d->local, d->offset);
    c.premises &= premises_of_arrays(d) | HAS_SMALL_IDS;
    c.count = count_of(k, d);
    cpu_class *own = find_class(k, &c);
    if (!own || own->seconds >= own->review_at) {
        lock(&k->base.monitor);
        yoke_status status = add_class(k, &c);
        own = find_class(k, &c);
        if (own && own->seconds >= own->review_at) review(k, own);
        unlock(&k->base.monitor);
        if (!own) return status;
    }
    const cpu_code *rival = own->rival;
    *found = own;
    *code = rival && own->trials % 2 ? rival : own->code;
    return YOKE_OK;
}

void cpu_note_time(cpu_kernel *k, cpu_class *own, const cpu_code *code, double seconds, double items) {
    own->seconds = own->seconds + seconds;
    if (!own->rival) return;
    lock(&k->base.monitor);
    double *least = &own->least_each[code == own->rival];
    *least = *least ? MIN(*least, seconds / items) : seconds / items;
    double ours = own->least_each[0], rivals = own->least_each[1];
    bool is_clear = ours && rivals && MAX(ours, rivals) > CLEAR_WIN * MIN(ours, rivals);
    if (own->rival && ++own->trials >= (is_clear ? GANG_TRIALS / 2 : GANG_TRIALS)) {
        if (rivals && rivals < ours) own->code = own->rival;
        own->rival = NULL;
    }
    unlock(&k->base.monitor);
}

void cpu_release_codes(cpu_kernel *k) {
    for (cpu_code *code = k->codes, *next; code; code = next) {
        next = code->next;
        cpu_library_give(code->library);
        code_pages_free(code->pages, code->page_bytes);
        mem_free(code);
    }
    for (cpu_class *own = k->classes, *next; own; own = next) next = own->next, mem_free(own);
}
