/* The command line of bench_programs. */
#include "programs.h"

#include <dlfcn.h>
#include <getopt.h>

static const char usage[] =
    "Usage: bench_programs WHAT [--devices SELECTOR] [--sequence] [--divide 1|2|4|8|16] [--limit SECONDS]\n"
    "WHAT is a job: axpy, picture, jacobi, small-jacobi, elimination, bitonic, solver, merged, append or "
    "roomy-append;\n"
    "or one on host arrays: host-picture, light, light-in-place, stencil, transpose, scatter, sum, histogram or "
    "sparse,\n"
    "which take --step-by-step, --locked for page-locked arrays, and --beside SELECTOR for the same job at the same "
    "time;\n"
    "or a tiny launch: blocking, started, scalar, or driver for the last through CUDA alone; or `about`.\n"
    "--divide shrinks each side of the arrays, and the count of steps. A run that passes --limit exits with 3.\n";

/* Also leaves the kernels in the compile cache. */
static void describe(const options *o) {
    Dl_info library;
    yoke_context *context;
    if (dladdr(yoke_version(), &library)) printf("library %s\n", library.dli_fname);
    build_program(o, &context);
    for (uint32_t i = 0; i < yoke_device_count(context); i++)
        printf("device %s, %u units\n", yoke_device_at(context, i)->name, yoke_device_at(context, i)->units);
    yoke_close(context);
}

static bool measure(const char *what, const options *o) {
    static const struct {
        const char *name;
        void (*measure)(const options *o);
    } others[] = {
        {"about", describe},     {"append", time_append}, {"blocking", time_blocking},        {"started", time_started},
        {"scalar", time_scalar}, {"driver", time_driver}, {"roomy-append", time_roomy_append}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        if (strcmp(others[i].name, what) != 0) continue;
        if (!o->as_sequence) others[i].measure(o);
        return !o->as_sequence;
    }
    return time_job(what, o) || time_host_job(what, o);
}

static bool read_options(int argc, char **argv, options *o) {
    static const struct option known[] = {
        {"devices", required_argument, NULL, 'd'}, {"sequence", no_argument, NULL, 's'},
        {"step-by-step", no_argument, NULL, 't'},  {"locked", no_argument, NULL, 'k'},
        {"beside", required_argument, NULL, 'b'},  {"divide", required_argument, NULL, 'n'},
        {"limit", required_argument, NULL, 'l'},   {0}};
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        char *rest = "";
        if (letter == 'd') o->devices = optarg;
        if (letter == 's') o->as_sequence = true;
        if (letter == 't') o->is_step_by_step = true;
        if (letter == 'k') o->is_locked = true;
        if (letter == 'b') o->beside = optarg;
        if (letter == 'n') o->divide = (int)strtol(optarg, &rest, 10);
        if (letter == 'l') o->limit = strtod(optarg, &rest);
        if (letter == '?' || *rest) return false;
    }
    return optind == argc - 1 && o->divide > 0 && 16 % o->divide == 0 && o->limit >= 0 && o->limit < 1e9;
}

int main(int argc, char **argv) {
    options o = {.devices = "all", .divide = 1};
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (read_options(argc, argv, &o) && measure(argv[optind], &o)) return EXIT_SUCCESS;
    fputs(usage, stderr);
    return 2;
}
