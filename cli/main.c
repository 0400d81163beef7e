#include <stdio.h>
#include <stdlib.h>

#include "command.h"
#include "output.h"

static const char usage[] =
    "Yoke runs one OpenCL C kernel on all of a machine's GPUs and its CPU at once.\n"
    "\n"
    "  yoke devices [--devices SELECTOR]\n"
    "  yoke check FILE [-D NAME=VALUE] [-I DIR] [--math strict|fast] [--devices SELECTOR]\n"
    "  yoke check FILE [KERNEL] --emit opencl|c|cuda\n"
    "  yoke gen FILE.c|FILE.cl [--into DIR] [--math strict|fast] [--flags FILE] [-- COMPILER FLAG...]\n"
    "  yoke run FILE KERNEL --global X[,Y[,Z]] [--local ...] [--offset ...] PARAM=VALUE...\n"
    "           [--save PARAM=OUT.npy]... [-D ...] [-I ...] [--math strict|fast] [--devices SELECTOR]\n"
    "           [--chunks N] [--repeat N] [--report OUT.json] [--declare PARAM=FACT,...]... [--verify]\n"
    "           [--shared BYTES] [--time-limit SECONDS] [--trace OUT.json] [--mpi]\n"
    "\n"
    "A FILE is OpenCL C, SPIR-V, CUBIN, PTX (.ptx) or CUDA C (.cu).\n"
    "A VALUE is a number, a .npy file, a raw .bin file, zeros:COUNT, range:FIRST:COUNT, random:COUNT,\n"
    "local:COUNT, or same:PARAM for another parameter's array.\n"
    "An image is a .npy file, normalized:FILE.npy or zeros:HEIGHTxWIDTH[xCHANNELS].\n"
    "A sampler is a list such as 'clamp-to-edge,linear' or 'repeat,normalized'.\n"
    "A FACT is output, per-item:K, halo:K, or a reduction: add, min, max, and, or, xor.\n"
    "A SELECTOR is a list such as 'gpu', 'all,-cpu', 'cuda:0:units=32' or 'sim:rate=40M,sim'.\n"
    "\n"
    "  yoke run saxpy.cl saxpy --global 1000000 a=2 x=range:0:1000000 y=zeros:1000000 --save y=y.npy\n";

static const struct verb {
    const char *name, *options;
    yoke_status (*run)(const command *c);
} verbs[] = {{"devices", "d", list_devices},
             {"bench", "dj", bench_devices},
             {"check", "DImde", check_file},
             {"gen", "DImif-", generate_files},
             {"run", "DImdglosncravStMT", run_kernel}};

static bool asks_for_help(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (same_text(argv[i], "--help") || same_text(argv[i], "-h")) return true;
    return argc == 2 && same_text(argv[1], "help");
}

static yoke_status obey(int argc, char **argv) {
    const struct verb *verb = verbs;
    while (verb < verbs + COUNT_OF(verbs) && !same_text(verb->name, argv[0])) verb++;
    if (verb == verbs + COUNT_OF(verbs))
        return fail(YOKE_ERROR_ARGUMENT, "'%s' is not a command. They are devices, bench, check, gen and run.",
                    argv[0]);
    command c;
    yoke_status status = read_command(argc, argv, verb->options, &c);
    if (!status) status = verb->run(&c);
    command_release(&c);
    if (!status && (fflush(stdout) || ferror(stdout))) return fail(YOKE_ERROR_FILE, "cannot write to standard output");
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2 || asks_for_help(argc, argv)) {
        fputs(usage, argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_WRONG_CALL : EXIT_SUCCESS;
    }
    if (same_text(argv[1], "--version")) return printf("yoke %s\n", yoke_version()) < 0;
    yoke_status status = obey(argc - 1, argv + 1);
    stop_if_signalled();
    /* Editors find errors by the file:line: at the start of a line. */
    if (status)
        fprintf(stderr, "%s%s\n",
                status == YOKE_ERROR_COMPILE || status == YOKE_ERROR_BOUNDS ? "" : "yoke: ", yoke_error());
    return status == YOKE_ERROR_ARGUMENT ? EXIT_WRONG_CALL : status ? EXIT_FAILURE : EXIT_SUCCESS;
}
