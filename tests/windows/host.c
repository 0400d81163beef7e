/* Hosts that treat the DLL badly. The first argument says how. It is loaded by hand, so that it can be freed. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <yoke.h>

static HMODULE library;
#define CALL(name, ...) ((__typeof__(name) *)(void (*)(void))GetProcAddress(library, #name))(__VA_ARGS__)

static const char source[] = "kernel void add(global float *x) { x[get_global_id(0)] += 1.5f; }\n"
                             "kernel void say(global float *x) { printf(\"%.2f %ld\\n\", *x + 0.25f, 1L << 40); }\n"
                             "kernel void wild(global float *x) { **(global float *global *)x = sin(x[2]); }\n"
                             "kernel void wild_in_groups(global float *x) {\n"
                             "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
                             "    **(global float *global *)x = sin(x[2]);\n"
                             "}\n";
static float x[100000];
static yoke_context *context;
static yoke_program *program;

static void check(int has_failed) {
    if (has_failed) fprintf(stderr, "%s\n", library ? CALL(yoke_error) : "yoke.dll does not load"), exit(1);
}

static void load(const char *devices) {
    check(!(library = LoadLibraryW(L"yoke.dll")));
    context = CALL(yoke_open, devices);
    check(!(program = CALL(yoke_compile, context, source, NULL)));
}

static void launch(const char *kernel, uint64_t items, int waits) {
    yoke_arg array = CALL(yoke_arg_host, x, sizeof x / sizeof *x, YOKE_F32, sizeof *x);
    const yoke_launch *l = YOKE_LAUNCH(.kernel = kernel, .global = {items}, .args = &array, .arg_count = 1);
    check(waits ? (int)CALL(yoke_run, program, l) : !CALL(yoke_start, program, l));
}

/* As a debugger or a crash reporter would, from a fault in generated code back to this program. */
static LONG walk_stack(EXCEPTION_POINTERS *fault) {
    CONTEXT at = *fault->ContextRecord;
    int generated = 0;
    for (DWORD64 base; at.Rip;) {
        RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(at.Rip, &base, NULL);
        if (!function || base == (DWORD64)GetModuleHandleW(NULL)) {
            printf("%s after %s\n", function ? "reached the host" : "lost",
                   generated ? "generated code" : "other code");
            break;
        }
        generated += !RtlPcToFileHeader((void *)at.Rip, &(void *){0});
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, at.Rip, function, &at, &(void *){0}, &(DWORD64){0}, NULL);
    }
    fflush(stdout);
    TerminateProcess(GetCurrentProcess(), 0);
    return 0;
}

int main(int argc, char **argv) {
    const char *way = argc > 2 ? argv[1] : "";
    if (!strcmp(way, "german")) check(!setlocale(LC_ALL, "German") || *localeconv()->decimal_point != ',');
    load(argv[argc - 1]);
    if (!strcmp(way, "german")) {
        printf("before ");
        launch("add", 1, 1), launch("say", 1, 1);
    } else if (!strncmp(way, "wild", 4)) {
        AddVectoredExceptionHandler(1, walk_stack);
        launch(way, 64, 1);
    } else if (!strcmp(way, "free")) {
        for (int i = 0; i < 5; i++) {
            launch("add", 100000, 1), launch("add", 100000, 0);
            FreeLibrary(library);
            check(!(library = LoadLibraryW(L"yoke.dll")));
        }
        launch("add", 100000, 1);
        printf("%g\n", x[99999]);
        FreeLibrary(library);
    } else {
        launch("add", 1000, 1);
        for (int i = 0; i < 20; i++) launch("add", 100000, 0);
        if (!strcmp(way, "exit-process")) ExitProcess(7);
    }
    return 0;
}
