/* OpenCL C, through the preprocessor, the parser, the analysis and every emitter.
 *
 * Form feeds part the input into the files 0.h, 1.h and so on, of which the first is compiled. The linker sends the
 * preprocessor's file calls here, so there are no others to include. The last bytes choose the launches. */
#include "backend/backend.h"
#include "base/file.h"
#include "fuzz.h"
#include "lang/checked_text.h"
#include "lang/emit/emit.h"
#include "lang/footprint/explain.h"
#include "lang/footprint/footprint.h"

enum { MOST_KERNELS = 4, LAUNCHES = 2, LARGEST_VALUE = 1 << 16 };

static blob files[10];
static unsigned short seed[3];

static const blob *file_at(const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return *name >= '0' && *name <= '9' && same_text(name + 1, ".h") && files[*name - '0'].bytes ? &files[*name - '0']
                                                                                                 : NULL;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
bool __wrap_file_exists(const char *path) { return file_at(path); }
uint64_t __wrap_file_identity(const char *path) { return (uintptr_t)file_at(path); }

yoke_status __wrap_file_read(const char *path, size_t most_bytes, blob *content) {
    const blob *file = file_at(path);
    REQUIRE(file && file->size <= most_bytes);
    *content = (blob){NEW(char, file->size + 1), file->size};
    memcpy(content->bytes, file->bytes, file->size);
    return YOKE_OK;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static uint64_t below(uint64_t limit) { return (uint64_t)nrand48(seed) % MAX(limit, 1); }
#define ONE_OF(...) one_of((const uint64_t[]){__VA_ARGS__}, sizeof(uint64_t[]){__VA_ARGS__})
static uint64_t one_of(const uint64_t *values, size_t bytes) { return values[below(bytes / sizeof *values)]; }

/* Any that check_range() lets through. */
static launch_shape choose_shape(const unit_kernel *kernel) {
    launch_shape shape = {1 + below(3), .global = {1, 1, 1}, .local = {1, 1, 1}};
    uint64_t room = (uint64_t)1 << 56;
    for (uint64_t d = 0; d < shape.dimensions; d++) {
        uint64_t local = kernel->info.observes_groups || !below(4) ? ONE_OF(1, 3, 16, 64) : 1;
        uint64_t groups = ONE_OF(1, 2, 7, 16, 100, 256, 1024, 1 << 20, 1ULL << 31, 1ULL << 33, 1ULL << 56);
        shape.local[d] = MIN(local, room);
        shape.global[d] = shape.local[d] * MIN(groups, room / MAX(shape.local[d], 1));
        shape.offset[d] = ONE_OF(0, 0, 0, 0, 0, 5, INT32_MAX, 1ULL << 56);
        room /= MAX(shape.global[d], 1);
    }
    return shape;
}

static const void *choose_value(arena *a, uint64_t size, const launch_shape *shape) {
    char *bytes = arena_alloc(a, size + 8);
    for (uint64_t at = 0; at < size; at += size % 8 ? 4 : 8) {
        uint64_t value = ONE_OF(0, 1, 2, 3, 16, 1000, shape->global[0], shape->global[0], shape->global[1], INT32_MAX,
                                (uint64_t)INT32_MIN, INT64_MAX, (uint64_t)INT64_MIN, (uint64_t)-5, UINT64_MAX);
        memcpy(bytes + at, &value, sizeof value);
    }
    return bytes;
}

static void check_spans(const region_footprint *r, const span_list *spans) {
    for (const span *s = spans->items; s < spans->items + spans->count; s++)
        REQUIRE(s->start >= 0 && s->length > 0 && s->start + s->pitch * (s->rows - 1) + s->length <= r->size);
}

static void check_chunk(const footprints *f, uint64_t first, uint64_t end) {
    for (const region_footprint *r = f->regions; r < f->regions + f->region_count; r++) {
        span_list spans;
        spans_to_upload(r, first, end, &spans);
        check_spans(r, &spans);
        spans_to_download(r, first, end, &spans);
        check_spans(r, &spans);
        byte_range reach = reach_of(r, first, end);
        REQUIRE(reach.start == reach.end || (reach.start >= r->reach.start && reach.end <= r->reach.end));
    }
}

typedef struct subject {
    const unit *unit;
    const unit_kernel *kernel;
} subject;

static void plan_launch(arena *a, void *user) {
    const subject *s = user;
    launch_shape shape = choose_shape(s->kernel);
    argument_view *args = ARENA_NEW(a, argument_view, s->kernel->info.param_count);
    int64_t regions = 0;
    for (uint32_t i = 0; i < s->kernel->info.param_count; i++) {
        const yoke_param_info *param = s->kernel->info.params[i];
        args[i].region = -1;
        if (param->kind == YOKE_PARAM_VALUE || param->kind == YOKE_PARAM_SAMPLER) {
            if (param->element_size > LARGEST_VALUE) return;
            args[i].value = choose_value(a, param->element_size, &shape);
            args[i].bytes = (int64_t)param->element_size;
        } else if (param->kind != YOKE_PARAM_LOCAL && below(16)) {
            bool overlaps = regions && !below(8);
            args[i].region = overlaps ? regions - 1 : regions++;
            args[i].offset = overlaps ? (int64_t)ONE_OF(0, 4, 128) : 0;
            args[i].bytes = (int64_t)ONE_OF(0, 4096, 1 << 20, 1 << 26, 1ULL << 36, 1ULL << 46, 1ULL << 56, 1ULL << 56);
        }
    }
    footprints *f = find_footprints(s->unit, s->kernel, &shape, args, (size_t)regions);
    if (!f) return check_refusal();
    REQUIRE(f->units);
    uint64_t middle = below(f->units);
    check_chunk(f, 0, f->units);
    check_chunk(f, middle, middle + 1);
    check_chunk(f, f->units - 1, f->units);
    footprints_release(f);
}

static void explain(arena *a, void *user) {
    const subject *s = user;
    explain_kernel(&(writer){.arena = a}, s->unit, s->kernel, &s->kernel->info);
}

static void print_c(arena *a, void *user) {
    const subject *s = user;
    launch_class launch = any_launch((uint32_t)below(USUAL_PREMISES + 1));
    for (int d = 0, is_known = (int)below(2); is_known && d < 3; d++) launch.local[d] = 1 + (uint32_t)below(d ? 4 : 64);
    launch.count = (known_count){(uint16_t)below(6), (uint16_t)(1 + below(MOST_KNOWN_COUNT))};
    REQUIRE(*emit_c(a, s->unit, s->kernel->function, (yoke_math)below(YOKE_MATH_FAST + 1),
                    &(gang_request){launch, .lanes = 4U << below(3)})
                 .text);
}

#ifdef __x86_64__
static void generate(arena *a, void *user) {
    const subject *s = user;
    x86_target target = {NULL, (x86_level)below(X86_AVX512 + 1), below(2), below(2), (x86_convention)below(2)};
    gang_request request = {any_launch((uint32_t)below(USUAL_PREMISES + 1)), lanes_of_level(target.level),
                            .target = &target};
    REQUIRE(emit_c(a, s->unit, s->kernel->function, (yoke_math)below(YOKE_MATH_FAST + 1), &request).machine.bytes);
}
#else
#define generate print_c
#endif

static void print_cuda(arena *a, void *user) {
    const subject *s = user;
    REQUIRE(*emit_cuda(a, s->unit, s->kernel->function, (yoke_math)below(YOKE_MATH_FAST + 1)).text);
}

static void print_checked(arena *a, void *u) { REQUIRE(write_checked_text(a, u).text); }

static void use_kernels(unit *u) {
    for (size_t i = 0; i < MIN(u->kernels.count, MOST_KERNELS); i++) {
        subject s = {u, &u->kernels.items[i]};
        attempt_in_scratch(explain, &s);
        for (int launch = 0; launch < LAUNCHES; launch++) attempt_in_scratch(plan_launch, &s);
        if (!u->followed) continue;
        attempt_in_scratch(print_c, &s);
        attempt_in_scratch(generate, &s);
        attempt_in_scratch(print_cuda, &s);
    }
    if (u->followed) attempt_in_scratch(print_checked, u);
}

static void part_into_files(char *text, size_t size) {
    memset(files, 0, sizeof files);
    for (blob *file = files; file < files + COUNT_OF(files); file++) {
        const char *end = memchr(text, '\f', size);
        *file = (blob){text, end ? (size_t)(end - text) : size};
        if (!end) return;
        text += file->size + 1;
        size -= file->size + 1;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    memset(seed, 0, sizeof seed);
    memcpy(seed, data + size - MIN(size, sizeof seed), MIN(size, sizeof seed));
    part_into_files((char *)data, size);
    source input = {"0.h", files[0].bytes, files[0].size, .include_dirs = (const char *[]){"a", "b", NULL},
                    .device_macros = LOWERING_MACROS};
    unit *u = unit_preprocess(&input);
    if (!u || unit_analyse(u, true)) check_refusal();
    if (u && u->launches_kernels) unit_read_outline(u, &input);
    if (u) use_kernels(u);
    unit_release(u);
    return 0;
}
