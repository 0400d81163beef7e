/* Code that is not OpenCL C. Each input is tried as SPIR-V, CUBIN, PTX and CUDA C. */
#include "lang/built/built.h"
#include "fuzz.h"

/* As a driver would tell them: k0 has no parameters, k1 has one, and so on. */
static void add_kernels(unit *u) {
    static const uint64_t sizes[] = {8, 4, 8, 16, 1};
    for (uint32_t count = 0; count <= COUNT_OF(sizes); count++) {
        const yoke_param_info **params = ARENA_NEW(&u->arena, const yoke_param_info *, count);
        for (uint32_t i = 0; i < count; i++) {
            yoke_param_info told = {"arg", "", .kind = YOKE_PARAM_ANY, .lanes = 1, .element_size = sizes[i]};
            params[i] = arena_copy(&u->arena, &told, sizeof told);
        }
        yoke_kernel_info info = {.name = arena_format(&u->arena, "k%u", count), .params = params, .param_count = count};
        ARENA_PUSH(&u->arena, u->kernels, (unit_kernel){.info = info});
    }
}

typedef struct subject {
    unit *unit;
    yoke_format format;
} subject;

static void read_text(arena *unused, void *user) {
    (void)unused;
    const subject *s = user;
    add_kernels(s->unit);
    read_cuda_text(s->unit, s->format);
}

static void check_signature(const yoke_kernel_info *kernel) {
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        const yoke_param_info *param = kernel->params[i];
        REQUIRE(*param->name && param->type_name && param->lanes);
        REQUIRE(param->kind <= YOKE_PARAM_ANY && param->type <= YOKE_STRUCT);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    source input = {.name = "input", .text = (const char *)data, .length = size};
    REQUIRE(*format_name(guess_format(input.text, size, input.name)));
    for (yoke_format format = YOKE_FORMAT_SPIRV; format <= YOKE_FORMAT_CUDA_C; format++) {
        unit *u = unit_from_code(&input, format);
        if (!u) check_refusal();
        if (u && (format == YOKE_FORMAT_PTX || format == YOKE_FORMAT_CUDA_C))
            attempt(&u->arena, read_text, &(subject){u, format});
        for (size_t i = 0; u && i < u->kernels.count; i++) check_signature(&u->kernels.items[i].info);
        unit_release(u);
    }
    return 0;
}
