/* Describes the processor, and finds the means to build kernels for it. */
#include "backend/cpu/cpu.h"

#include <stdlib.h>

#include "base/code_pages.h"
#include "base/os.h"
#include "base/process.h"

static const char *const flags[] = {NATIVE_FLAGS, "-march=native", "-shared", "-x", "c", "-", "-lm"};

static const char *find_compiler(arena *a) {
    const char *const usual[] = {"cc", "gcc", "clang", NULL}, *const given[] = {os_variable("YOKE_CC"), NULL};
    for (const char *const *name = *given ? given : usual; *name && can_load_code; name++) {
        char *path = program_find(*name);
        const char *kept = path ? arena_format(a, "%s", path) : NULL;
        mem_free(path);
        if (kept) return kept;
    }
    return NULL;
}

static cpu_compiler *describe_compiler(arena *a, const char *path, const processor *host) {
    cpu_compiler *c = ARENA_NEW(a, cpu_compiler, 1);
    ARENA_PUSH(a, c->command, path);
    for (size_t i = 0; i < COUNT_OF(flags); i++) ARENA_PUSH(a, c->command, flags[i]);
    for (const char *more = os_variable("YOKE_CFLAGS"); more && *(more += strspn(more, " "));
         more += strcspn(more, " "))
        ARENA_PUSH(a, c->command, arena_text(a, more, strcspn(more, " ")));
    c->identity = digest_add((digest){0}, (uint64_t[]){program_version(path), host->identity}, 2 * sizeof(uint64_t));
    for (size_t i = 0; i < c->command.count; i++) c->identity = digest_text(c->identity, c->command.items[i]);
    ARENA_PUSH(a, c->command, NULL);
    return c;
}

/* Only flags of the user's can make it differ from the processor's. */
static unsigned ask_for_lanes(const cpu_compiler *c) {
    static const char probe[] =
        "#if defined __AVX512F__\n16\n#elif defined __AVX2__ && defined __FMA__\n8\n#else\n4\n#endif\n";
    const char **command = NEW(const char *, c->command.count + 2);
    blob answer = {0};
    if (!command) return 0;
    memcpy((void *)command, (void *)c->command.items, c->command.count * sizeof *command);
    command[c->command.count - 1] = "-E", command[c->command.count] = "-P";
    unsigned lanes = program_translate(command, probe, &answer) ? 0 : (unsigned)atoi(answer.bytes);
    mem_free(answer.bytes);
    mem_free((void *)command);
    return lanes;
}

unsigned cpu_lanes(cpu_means means) {
    cpu_compiler *c = means.compiler;
    if (means.target) return lanes_of_level(means.target->level);
    if (!c) return lanes_of_kind(cpu_best_kind());
    if (!c->lanes) c->lanes = os_variable("YOKE_CFLAGS") ? ask_for_lanes(c) : lanes_of_kind(cpu_best_kind());
    return MAX(c->lanes, 4);
}

unsigned cpu_usual_lanes(arena *a) {
    const char *path = find_compiler(a);
    return cpu_lanes((cpu_means){.compiler = path ? describe_compiler(a, path, &(processor){.memory = 0}) : NULL});
}

/* Whoever names a compiler or its flags gets that compiler. */
static cpu_means find_means(arena *a, const processor *host, writer *notes) {
    const char *path = find_compiler(a), *given = os_variable("YOKE_CC"), *why = "YOKE_CFLAGS is set";
    cpu_means means = {NULL, path ? describe_compiler(a, path, host) : NULL};
    if (!given && !os_variable("YOKE_CFLAGS")) {
        means.target = cpu_find_target(a, notes);
        why = means.target ? why_no_code_pages() : "it has no code generator for this processor";
        if (why) means.target = NULL;
    }
    if (!can_load_code && !means.target) {
        write_format(notes, "Yoke's own CPU device runs only kernels from `yoke gen`: %s.\n",
                     given ? "YOKE_CC is set, and this system cannot load a compiler's code" : why);
        return means;
    }
    if (!path && given) write_format(notes, "YOKE_CC names '%s', which is not a program.\n", given);
    if (!path && !given && why)
        write_format(notes,
                     "Yoke's own CPU device needs a C compiler, except for kernels from `yoke gen`: %s. Install gcc or "
                     "clang.\n",
                     why);
    return means;
}

const x86_target *cpu_usual_target(arena *a) {
    return find_means(a, &(processor){.memory = 0}, &(writer){.arena = a}).target;
}

static const char *name_of_means(cpu_means means) {
    static const char *const levels[] = {"its own SSE2 code", "its own AVX2 code", "its own AVX-512 code"};
    return means.target     ? levels[means.target->level]
           : means.compiler ? means.compiler->command.items[0]
                            : "no compiler";
}

void cpu_discover(arena *a, spec_list *found, writer *notes) {
    processor *host = ARENA_NEW(a, processor, 1);
    os_describe_processor(host);
    cpu_means means = find_means(a, host, notes);
    device_spec spec = {.info = {.id = "cpu:0",
                                 .name = host->name,
                                 .vendor = host->vendor,
                                 .driver = arena_format(a, "Yoke %s with %s", YOKE_VERSION, name_of_means(means)),
                                 .memory = host->memory,
                                 .kind = YOKE_CPU,
                                 .units = os_cores(),
                                 .fp64 = true,
                                 .shares_host_memory = true,
                                 .largest_buffer = host->memory,
                                 .local_bytes = 4 * MIB,
                                 .group_items = NATIVE_GROUP_ITEMS,
                                 .group_extent = {NATIVE_GROUP_ITEMS, NATIVE_GROUP_ITEMS, NATIVE_GROUP_ITEMS}},
                        .backend = &cpu_backend,
                        .native = arena_copy(a, &means, sizeof means),
                        .lacks_compiler = !means.target && !means.compiler,
                        .hardware = "cpu",
                        .macros = LOWERING_MACROS,
                        .items_at_once = os_cores(),
                        .launch_seconds = 5e-6,
                        .formats = 1U << YOKE_FORMAT_OPENCL_C,
                        .unit_step = 1,
                        .needs_lowering = true};
    ARENA_PUSH(a, *found, spec);
}
