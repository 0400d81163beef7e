/* Kernels that the program carries, already built. */
#include "backend/cpu/cpu.h"

/* Each kind has what gen/objects.c compiles it for. */
int cpu_best_kind(void) {
#ifdef __x86_64__
#define HAS __builtin_cpu_supports
    __builtin_cpu_init();
    if (HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2") && HAS("popcnt"))
        return HAS("avx512f") && HAS("avx512cd") && HAS("avx512dq") && HAS("avx512bw") && HAS("avx512vl")
                   ? YOKE_FOR_AVX512
                   : YOKE_FOR_AVX2;
#endif
    return YOKE_FOR_ANY_CPU;
}

const native_kernel *cpu_adopt(const build_input *input, cpu_kernel *k) {
    const yoke_embedded *all = input->embedded;
    for (uint64_t i = 0; all && all->format == NATIVE_FORMAT && i < all->kernel_count; i++) {
        const yoke_embedded_kernel *given = &all->kernels[i];
        if (!same_text(given->name, k->base.name)) continue;
        k->base.local_bytes = given->local_bytes;
        if (given->call) {
            k->function = given;
            k->shape = (native_kernel){1, item_frame_bytes(given), given->has_groups, given->has_barriers, NULL};
            return &k->shape;
        }
        for (int kind = cpu_best_kind(); kind >= 0; kind--)
            if (given->built[kind]) return given->built[kind];
    }
    return NULL;
}
