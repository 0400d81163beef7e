/* Describes the processor, and finds the compiler. */
#include "backend/cpu/cpu.h"

#include <stdlib.h>

#include "base/os.h"
#include "base/process.h"

static const char *const flags[] = {NATIVE_FLAGS, "-march=native", "-shared", "-x", "c", "-", "-lm"};

static const char *find_compiler(arena *a) {
    const char *const usual[] = {"cc", "gcc", "clang", NULL}, *const given[] = {os_variable("YOKE_CC"), NULL};
    for (const char *const *name = *given ? given : usual; *name; name++) {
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

unsigned cpu_lanes(cpu_compiler *c) {
    if (!c->lanes) c->lanes = os_variable("YOKE_CFLAGS") ? ask_for_lanes(c) : lanes_of_kind(cpu_best_kind());
    return MAX(c->lanes, 4);
}

unsigned cpu_usual_lanes(arena *a) {
    const char *path = find_compiler(a);
    return path ? cpu_lanes(describe_compiler(a, path, &(processor){0})) : lanes_of_kind(cpu_best_kind());
}

void cpu_discover(arena *a, spec_list *found, writer *notes) {
    const char *compiler = find_compiler(a), *given = os_variable("YOKE_CC");
    if (!compiler && given) write_format(notes, "YOKE_CC names '%s', which is not a program.\n", given);
    if (!compiler && !given)
        write_text(
            notes,
            "Yoke's own CPU device needs a C compiler, except for kernels from `yoke gen`. Install gcc or clang.\n");
    processor *host = ARENA_NEW(a, processor, 1);
    os_describe_processor(host);
    device_spec spec = {
        .info = {.id = "cpu:0",
                 .name = host->name,
                 .vendor = host->vendor,
                 .driver = arena_format(a, "Yoke %s with %s", YOKE_VERSION, compiler ? compiler : "no compiler"),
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
        .native = compiler ? (void *)describe_compiler(a, compiler, host) : host,
        .lacks_compiler = !compiler,
        .hardware = "cpu",
        .macros = LOWERING_MACROS,
        .items_at_once = os_cores(),
        .launch_seconds = 5e-6,
        .formats = 1U << YOKE_FORMAT_OPENCL_C,
        .unit_step = 1,
        .needs_lowering = true};
    ARENA_PUSH(a, *found, spec);
}
