/* NAME.yoke.o: each kernel's code for the CPU, once for each kind of processor. */
#include "gen/gen.h"

#include "backend/cpu/cpu.h"
#include "base/os.h"
#include "base/pool.h"
#include "base/process.h"

/* backend/cpu/embedded.c asks the processor for the same. Whole models give faster loops than their features one by
 * one. */
static const struct cpu_kind {
    const char *name, *flags[2];
} kinds[] = {[YOKE_FOR_ANY_CPU] = {"any", {NULL}},
             [YOKE_FOR_AVX2] = {"avx2", {"-march=haswell"}},
             [YOKE_FOR_AVX512] = {"avx512", {"-march=skylake-avx512"}}};

/* For Windows, Yoke's own generator works from the source: mingw's gcc misaligns wide vectors on the stack, and its
 * maths library gives other answers than the other devices. */
const char *built_name(generator *g, const generated_kernel *k, int kind) {
    if (!k->code[kind].text || g->is_for_windows || (kind != YOKE_FOR_ANY_CPU && !g->is_for_x86)) return NULL;
    return FORMAT(g, "%s_%td_%s", g->symbol, k - g->kernels.items, kinds[kind].name);
}

/* Of the user's flags, only those that choose the target: the others could change results, or tie code to this host. */
static name_list bare_compiler(generator *g) {
    name_list own = {0};
    bool is_command = true; /* which may be several words, as in "ccache gcc" */
    for (const char **flag = g->compiler.items; flag < g->compiler.items + g->compiler.count; flag++) {
        is_command = is_command && **flag != '-' && **flag != '@';
        if (is_command || starts_with(*flag, "--target") || starts_with(*flag, "--sysroot") ||
            starts_with(*flag, "-fcf-protection") || starts_with(*flag, "-mbranch-protection") ||
            same_text(*flag, "-target") || same_text(flag[-1], "-target") || same_text(flag[-1], "--sysroot"))
            ARENA_PUSH(g->arena, own, *flag);
    }
    return own;
}

typedef struct object {
    name_list command;
    const char *text, *path;
    failure failure;
} object;

typedef struct batch {
    LIST(object) objects;
    atomic_size_t next;
} batch;

static void compile_some(void *user) {
    batch *all = user;
    for (size_t i; (i = all->next++) < all->objects.count;) {
        object *o = &all->objects.items[i];
        blob code = {0};
        if (program_translate(o->command.items, o->text, &code) || file_replace(o->path, "", 0, code.bytes, code.size))
            failure_keep(&o->failure);
        mem_free(code.bytes);
    }
}

static void add_object(generator *g, batch *all, const char *text, const char *symbol, int kind) {
    const char *const flags[] = {
        NATIVE_FLAGS, "-fvisibility=hidden", FORMAT(g, "-Dyoke_native=%s", symbol), "-c", "-x", "c", "-"};
    object o = {bare_compiler(g), text, FORMAT(g, "%s/%zu.o", g->scratch, all->objects.count), {0}};
    for (size_t i = 0; i < COUNT_OF(flags); i++) ARENA_PUSH(g->arena, o.command, flags[i]);
    for (const char *const *flag = kinds[kind].flags; *flag; flag++) ARENA_PUSH(g->arena, o.command, *flag);
    ARENA_PUSH(g->arena, o.command, NULL);
    ARENA_PUSH(g->arena, all->objects, o);
}

const char *build_objects(generator *g, size_t *size) {
    batch all = {.next = 0};
    for (const generated_kernel *k = g->kernels.items; k < g->kernels.items + g->kernels.count; k++)
        for (int kind = 0; kind < YOKE_CPU_KINDS; kind++)
            if (built_name(g, k, kind))
                add_object(g, &all, FORMAT(g, "%s%s", k->code[kind].prelude, k->code[kind].text),
                           built_name(g, k, kind), kind);
    const char *code = NULL;
    if (!all.objects.count) {
        const char *const flags[] = {"-w", "-c", "-x", "c", "-", NULL};
        if (call_compiler(g, bare_compiler(g), flags, "", &code, size)) arena_escape(g->arena);
        return code;
    }
    pool_fan_out(compile_some, &all, (unsigned)MIN(all.objects.count, os_cores()));
    name_list link = bare_compiler(g);
    yoke_status status = YOKE_OK;
    for (object *o = all.objects.items; o < all.objects.items + all.objects.count; o++) {
        if (!status) status = failure_raise(&o->failure);
        failure_clear(&o->failure);
        ARENA_PUSH(g->arena, link, o->path);
    }
    if (status || call_compiler(g, link, (const char *[]){"-r", "-nostdlib", NULL}, "", &code, size))
        arena_escape(g->arena);
    return code;
}
