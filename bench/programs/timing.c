/* How every measurement starts and repeats. */
#include "programs.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

/* Later runs go on for this long; if that makes fewer than three, for up to four times as long. */
#define LATER_SECONDS 0.4

extern const char programs_kernels[];

yoke_program *build_program(const options *o, yoke_context **context) {
    *context = yoke_open(o->devices);
    yoke_program *program = yoke_compile(*context, programs_kernels, YOKE_COMPILE_OPTIONS(.name = "kernels.cl"));
    check(yoke_program_build(program));
    return program;
}

static void give_up(int number) {
    (void)number;
    _exit(EXIT_OVER_LIMIT);
}

static void set_alarm(double seconds) {
    struct timeval after = {(time_t)seconds, (suseconds_t)(1e6 * fmod(seconds, 1))};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = after}, NULL);
}

static double run_within(double limit, run_fn run, void *user) {
    set_alarm(limit);
    double seconds = run(user);
    set_alarm(0);
    return seconds;
}

static int by_value(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void time_runs(const options *o, run_fn run, void (*inspect)(void *user), void *user) {
    signal(SIGALRM, give_up);
    printf("first %.9g\n", run_within(o->limit, run, user));
    if (inspect) inspect(user);
    double later[MOST_LATER_RUNS], start = now();
    int count = 0;
    do later[count++] = run_within(o->limit, run, user);
    while (count < MOST_LATER_RUNS && now() - start < (count < 3 ? 4 : 1) * LATER_SECONDS);
    qsort(later, (size_t)count, sizeof *later, by_value);
    printf("later %.9g\n", (later[(count - 1) / 2] + later[count / 2]) / 2);
    if (inspect) inspect(user);
}
