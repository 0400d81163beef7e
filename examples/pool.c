/* Uneven tasks, each taken whole by the next free device: sums of the digits of all numbers below a limit. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke.h>

enum { TASKS = 500, MOST_DEVICES = 256 };

static const char source[] = "kernel void digits(global uint *total) {\n"
                             "    uint sum = 0;\n"
                             "    for (uint n = get_global_id(0); n; n /= 10) sum += n % 10;\n"
                             "    atomic_add(total, sum);\n"
                             "}\n";

static void count_task(void *counts, yoke_status status, uint32_t device) {
    ((atomic_uint *)counts)[device] += !status;
}

static unsigned limit_of(unsigned task) { return 1 + task * task % 19997; }

static unsigned digits_below(unsigned limit) {
    unsigned total = 0;
    while (limit--)
        for (unsigned n = limit; n; n /= 10) total += n % 10;
    return total;
}

int main(void) {
    static unsigned totals[TASKS];
    static atomic_uint counts[MOST_DEVICES];
    yoke_context *devices = yoke_open(NULL);
    yoke_program *program = yoke_compile(devices, source, NULL);
    yoke_pool *pool = yoke_pool_create(devices, NULL, 0);
    int failed = 0, right = 0;
    for (unsigned i = 0; i < TASKS && !failed; i++)
        failed = yoke_pool_submit(
            pool, program,
            YOKE_LAUNCH(.kernel = "digits", .global = {limit_of(i)}, YOKE_ARGS(yoke_host(&totals[i], 1))),
            YOKE_TASK(.done = count_task, .user = counts));
    if (yoke_pool_release(pool) || failed) fprintf(stderr, "%s\n", yoke_error());
    for (uint32_t i = 0; i < yoke_device_count(devices); i++)
        printf("%s ran %u tasks\n", yoke_device_at(devices, i)->name, counts[i]);
    yoke_close(devices);
    for (unsigned i = 0; i < TASKS; i++) right += totals[i] == digits_below(limit_of(i));
    printf("%d of %d sums are right.\n", right, TASKS);
    return right == TASKS ? EXIT_SUCCESS : EXIT_FAILURE;
}
