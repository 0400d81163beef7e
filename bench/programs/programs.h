/* Yoke's side of bench/programs.py. Each process makes one measurement, and prints lines of a name and a value. */
#pragma once

#include "../measure.h"

typedef struct options {
    const char *devices;
    const char *beside; /* devices that run the same job meanwhile; or NULL */
    bool as_sequence, is_step_by_step, is_locked;
    int divide;   /* each side of an array, and each count of steps or launches */
    double limit; /* seconds for one run; 0: none */
} options;

/* As check(), for a failure that is not Yoke's. */
static inline void require(bool holds, const char *otherwise) {
    if (holds) return;
    fprintf(stderr, "%s\n", otherwise);
    exit(EXIT_FAILURE);
}

/* ---- timing.c ---- */

enum { MOST_LATER_RUNS = 11, EXIT_OVER_LIMIT = 3 };

/* A fresh context, with all the kernels built. */
yoke_program *build_program(const options *o, yoke_context **context);

/* Gives the seconds that count. */
typedef double (*run_fn)(void *user);

/* Prints the first run's time, and the median of the later ones. `inspect`, unless NULL, is called after the first run
 * and after the last. A run that passes the limit ends the process with EXIT_OVER_LIMIT. */
void time_runs(const options *o, run_fn run, void (*inspect)(void *user), void *user);

/* ---- data.c: programs_data.py has the same formulas ---- */

/* Memory from malloc, with every page touched. */
void *new_zeros(size_t bytes);
uint32_t *new_random_words(size_t count, uint32_t seed);
float *new_random_floats(size_t count, uint32_t seed); /* from 0 up to 1 */

/* Of a square grid in sparse rows, with a random vector. */
typedef struct laplacian {
    size_t entries;
    int *starts, *columns;
    double *values, *vector;
} laplacian;

laplacian new_laplacian(int side);

void clear(void *data, size_t bytes);

/* Of bits in their order; of bits in any order; of values, for results that depend on rounding. */
void print_exact_checksum(const void *data, size_t bytes);
void print_unordered_checksum(const void *data, size_t bytes);
void print_rounded_checksum(const double *values, size_t count);

/* ---- The measurements ---- */

/* jobs.c and host_jobs.c. False if no job has that name. */
bool time_host_job(const char *name, const options *o);
bool time_job(const char *name, const options *o);

/* launches.c */
enum { TINY_ITEMS = 256, TINY_LAUNCHES = 10000 };
enum { SLIDE_ELEMENTS = (1 + MOST_LATER_RUNS) * TINY_LAUNCHES + TINY_ITEMS };
void time_append(const options *o);       /* the output has room for an eighth of the input */
void time_roomy_append(const options *o); /* or for all */
void time_blocking(const options *o);
void time_started(const options *o);
void time_scalar(const options *o);

/* Fails unless `y` is what that many launches of `slide` leave, each one element further, with ones in `x`. */
void check_slid(const float *y, int launches);

/* driver.c */
void time_driver(const options *o);
