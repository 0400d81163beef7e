/* NVRTC. It makes a CUBIN for the very card where it can, because a driver refuses the PTX of a newer compiler. */
#include "backend/cuda/card.h"

#include "base/cache.h"

typedef LIST(const char *) option_list;

static bool launches_kernels(const char *text) { return strstr(text, "<<<"); }

/* For line information NVRTC copies file names into its PTX with no escapes, where a quote would end them. */
static bool has_plain_names(const char *text, const build_input *user) {
    if (!user) return !strstr(text, "\\042") && !strstr(text, "\\134"); /* as Yoke's #line spells them */
    for (const char *const *dir = user->include_dirs; *dir; dir++)
        if (strpbrk(*dir, "\"\\")) return false;
    return !strpbrk(user->name, "\"\\");
}

static bool makes_ptx(const card *c) { return c->target.architecture < c->architecture; }

static option_list options_for(arena *a, const card *c, const char *text, const build_input *user) {
    option_list options = {0};
    ARENA_PUSH(a, options, arena_format(a, "-arch=%s_%d", makes_ptx(c) ? "compute" : "sm", c->target.architecture));
    if (has_plain_names(text, user)) ARENA_PUSH(a, options, "-lineinfo");
    ARENA_PUSH(a, options, "-w");
    if (!user || user->math == YOKE_MATH_STRICT) ARENA_PUSH(a, options, "--fmad=false");
    if (!user) return options;
    if (user->math == YOKE_MATH_FAST) ARENA_PUSH(a, options, "--use_fast_math");
    if (launches_kernels(user->text)) ARENA_PUSH(a, options, "-rdc=true");
    /* A bare -D or -I would take the next option as its value. */
    for (const char *const *define = user->defines; *define; define++)
        if (**define) ARENA_PUSH(a, options, arena_format(a, "-D%s", *define));
    for (const char *const *dir = user->include_dirs; *dir; dir++)
        ARENA_PUSH(a, options, arena_format(a, "-I%s", **dir ? *dir : "."));
    ARENA_PUSH(a, options, arena_format(a, "-I%s", c->target.nvrtc->files.headers));
    return options;
}

static yoke_status fail_with_log(const nvrtc_api *nvrtc, void *program, int code) {
    enum { OUT_OF_MEMORY = 1 };
    if (code == OUT_OF_MEMORY) return fail_memory();
    size_t size = 0;
    nvrtc->GetProgramLogSize(program, &size);
    char *log = NEW(char, size + 1);
    if (!log) return YOKE_ERROR_MEMORY;
    nvrtc->GetProgramLog(program, log);
    for (size = strlen(log); size && log[size - 1] == '\n';) log[--size] = 0;
    yoke_status status =
        size ? fail(YOKE_ERROR_COMPILE, "%s", log) : fail(YOKE_ERROR_COMPILE, "NVRTC gave error %d", code);
    mem_free(log);
    return status;
}

static yoke_status run_nvrtc(const card *c, const char *text, const char *name, option_list options, blob *cubin) {
    const nvrtc_api *nvrtc = c->target.nvrtc;
    void *program = NULL;
    if (nvrtc->CreateProgram(&program, text, name, 0, NULL, NULL)) return fail_memory();
    int code = nvrtc->CompileProgram(program, (int)options.count, options.items);
    if (!code) code = (makes_ptx(c) ? nvrtc->GetPTXSize : nvrtc->GetCUBINSize)(program, &cubin->size);
    if (!code && (cubin->bytes = NEW(char, cubin->size + 1)))
        code = (makes_ptx(c) ? nvrtc->GetPTX : nvrtc->GetCUBIN)(program, cubin->bytes);
    yoke_status status = code ? fail_with_log(nvrtc, program, code) : cubin->bytes ? YOKE_OK : YOKE_ERROR_MEMORY;
    nvrtc->DestroyProgram(&program);
    return status;
}

static int link_to(const card *c, const char *runtime, char *log, size_t log_bytes, blob *cubin) {
    enum { LOG = 5, LOG_BYTES = 6, CUBIN = 0, PTX = 1, LIBRARY = 4 };
    void *linker, *linked;
    size_t size;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes each option's value as a pointer
    int code = cu.LinkCreate(2, (int[]){LOG, LOG_BYTES}, (void *[]){log, (void *)log_bytes}, &linker);
    if (code) return code;
    code = cu.LinkAddData(linker, makes_ptx(c) ? PTX : CUBIN, cubin->bytes, cubin->size, "kernels", 0, NULL, NULL);
    if (!code) code = cu.LinkAddFile(linker, LIBRARY, runtime, 0, NULL, NULL);
    if (!code) code = cu.LinkComplete(linker, &linked, &size);
    if (!code) {
        mem_free(cubin->bytes);
        *cubin = (blob){NEW(char, size + 1), size};
        if (cubin->bytes) memcpy(cubin->bytes, linked, size);
    }
    cu.LinkDestroy(linker);
    return code;
}

static yoke_status link_device_runtime(const cuda_driver *d, const char *runtime, blob *cubin) {
    char log[2048] = "";
    if (!file_exists(runtime))
        return fail(YOKE_ERROR_COMPILE, "kernels that launch kernels need CUDA's device runtime, and '%s' is missing",
                    runtime);
    yoke_status status = cuda_checked(IN_CONTEXT(d, link_to(d->card, runtime, log, sizeof log - 1, cubin)), "linking");
    if (status == YOKE_ERROR_DEVICE) return fail(YOKE_ERROR_COMPILE, "%s: %s", yoke_error(), log);
    return status || cubin->bytes ? status : YOKE_ERROR_MEMORY;
}

static yoke_status compile_in(arena *a, const cuda_driver *d, const char *text, const build_input *user, blob *cubin) {
    jmp_buf escape;
    a->escape = &escape;
    if (setjmp(escape)) return YOKE_ERROR_MEMORY;
    const card *c = d->card;
    option_list options = options_for(a, c, text, user);
    const char *name = user ? user->name : "yoke.cu", *runtime = c->target.nvrtc->files.device_runtime;
    if (*name == '-') name = arena_format(a, "./%s", name); /* NVRTC would take it for an option */
    digest key = digest_text(digest_text(digest_add((digest){0}, &c->target.nvrtc->version, sizeof(int)), text), name);
    for (size_t i = 0; i < options.count; i++) key = digest_text(key, options.items[i]);
    bool is_all_there = !user || !strstr(text, "include"); /* a header could change unseen */
    if (is_all_there && cache_load(key, cubin)) return YOKE_OK;
    TRY(run_nvrtc(c, text, name, options, cubin));
    if (user && launches_kernels(text)) TRY(link_device_runtime(d, runtime, cubin));
    if (is_all_there) cache_store(key, cubin->bytes, cubin->size);
    return YOKE_OK;
}

yoke_status compile_cubin(const cuda_driver *d, const char *text, const build_input *user, blob *cubin) {
    arena scratch = {0};
    *cubin = (blob){0};
    yoke_status status = compile_in(&scratch, d, text, user, cubin);
    arena_release(&scratch);
    if (status) mem_free(cubin->bytes);
    return status;
}
