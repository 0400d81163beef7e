/* Counts the primes below a limit by trial division, in place, with a progress bar. The work grows along the range and
 * varies from item to item, and the launch still ends on all devices together. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <yoke.h>

static const char source[] = "kernel void keep_primes(global uint *numbers) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    uint n = numbers[i], root = sqrt((float)n);\n"
                             "    bool prime = n == 2 || (n > 2 && n % 2);\n"
                             "    for (uint d = 3; prime && d <= root; d += 2) prime = n % d;\n"
                             "    if (!prime) numbers[i] = 0;\n"
                             "}\n";

static void show_progress(void *user, uint64_t done, uint64_t items) {
    static const char bar[] = "########################################";
    int *shown = user, percent = (int)(100 * done / items);
    if (percent != *shown)
        fprintf(stderr, "\r[%-40.*s] %3d%%%s", percent * 40 / 100, bar, percent, done == items ? "\n" : "");
    *shown = percent;
}

int main(int argc, char **argv) {
    char *end = "";
    uint64_t limit = argc > 1 ? strtoull(argv[1], &end, 10) : 10000000, count = 0;
    uint32_t *numbers = !*end && limit && limit <= UINT32_MAX ? malloc(limit * sizeof *numbers) : NULL;
    if (!numbers) {
        fprintf(stderr, "usage: primes [LIMIT], from 1 to 4294967295 and within memory\n");
        return 2;
    }
    for (uint64_t i = 0; i < limit; i++) numbers[i] = (uint32_t)i;

    int shown = -1;
    yoke_context *devices = yoke_open(NULL);
    yoke_program *program = yoke_compile(devices, source, NULL);
    yoke_status status = yoke_program_build(program); /* so that every device is there from the start */
    if (!status)
        status = yoke_run(program,
                          YOKE_LAUNCH(.kernel = "keep_primes", .global = {limit}, YOKE_ARGS(yoke_host(numbers, limit)),
                                      .progress = isatty(STDERR_FILENO) ? show_progress : NULL, .user = &shown));
    if (status) {
        fprintf(stderr, "%s\n", yoke_error());
    } else {
        const yoke_report *report = yoke_last_report();
        for (uint32_t d = 0; d < report->device_count; d++)
            printf("%5.1f%% on %s\n", 100.0 * (double)report->devices[d]->items / (double)limit,
                   report->devices[d]->name);
        for (uint64_t i = 0; i < limit; i++) count += numbers[i] != 0;
        printf("%" PRIu64 " primes below %" PRIu64 ", in %.2f s\n", count, limit, report->seconds);
    }
    yoke_close(devices);
    free(numbers);
    return status != YOKE_OK;
}
