/* Which processor the code generator works for: this one, or the model that YOKE_MARCH names. */
#include "backend/cpu/cpu.h"

#include "base/code_pages.h"
#include "base/os.h"

#ifdef __x86_64__
#include <cpuid.h>

/* Each stands for all that are tuned alike. */
static const x86_target models[] = {{.name = "x86-64"},
                                    {"haswell", .level = X86_AVX2},
                                    {"alderlake", X86_AVX2, .has_fast_gathers = true},
                                    {"skylake-avx512", .level = X86_AVX512},
                                    {"sapphirerapids", X86_AVX512, .has_fast_gathers = true},
                                    {"znver4", X86_AVX512, .has_slow_masked_loads = true}};

/* SSE4A marks AMD's processors, and AVX-VNNI Intel's since 2021. */
static x86_target describe_host(void) {
    enum { HAS_LZCNT = 1 << 5, HAS_SSE4A = 1 << 6, HAS_AVX_VNNI = 1 << 4 };
    unsigned extended = 0, later = 0, unused;
    __get_cpuid(0x80000001, &unused, &unused, &extended, &unused);
    __get_cpuid_count(7, 1, &later, &unused, &unused, &unused);
    int kind = extended & HAS_LZCNT ? cpu_best_kind() : YOKE_FOR_ANY_CPU;
    return (x86_target){.level = kind == YOKE_FOR_AVX512 ? X86_AVX512
                                 : kind == YOKE_FOR_AVX2 ? X86_AVX2
                                                         : X86_SSE2,
                        later & HAS_AVX_VNNI && !(extended & HAS_SSE4A),
                        extended & HAS_SSE4A};
}

const x86_target *cpu_find_target(arena *a, writer *notes) {
    const char *given = os_variable("YOKE_MARCH");
    x86_target target = describe_host();
    bool is_known = !given || same_text(given, "native");
    for (size_t i = 0; i < COUNT_OF(models) && !is_known; i++) {
        x86_level most = target.level;
        if ((is_known = same_text(given, models[i].name))) target = models[i], target.level = MIN(target.level, most);
    }
    if (!is_known) {
        write_format(notes, "YOKE_MARCH is ignored: it takes native");
        for (size_t i = 0; i < COUNT_OF(models); i++) write_format(notes, ", %s", models[i].name);
        write_format(notes, ", but not '%s'.\n", given);
    }
    target.convention = own_convention;
    return arena_copy(a, &target, sizeof target);
}
#else
const x86_target *cpu_find_target(arena *a, writer *notes) { return (void)a, (void)notes, NULL; }
#endif
