/* Time, the environment, libraries, and living as a guest in someone else's process. */
#pragma once

#include "base/hash.h"
#include "base/status.h"

double os_now(void); /* seconds, monotonic */
void os_sleep(double seconds);

/* How long to sleep between two polls, after waiting so long: little enough to go unnoticed. */
static inline double pause_after(double waited) { return CLAMP(waited / 32, 1e-6, 300e-6); }

/* Between two polls. Spins as long as a short command takes, and around the time that the wait is expected to last;
 * else sleeps for a fraction of the time waited so far. */
static inline void os_pause_polling(double since, double expected) {
    double waited = os_now() - since;
    bool is_due = waited > 0.96 * expected - 150e-6 && waited < 1.04 * expected;
    if (waited > 150e-6 && !is_due) os_sleep(pause_after(waited));
}

/* Cores that the process may use, by its affinity and the quota of its cgroup or job. */
unsigned os_cores(void);
void os_use_all_cores(void); /* for a new thread, whose maker may be pinned to one of them */
uint64_t os_memory(void);    /* the host's, within the limit of the cgroup or job */
uint64_t os_affinity(void);  /* equal for processes that may use the same cores */

typedef struct processor {
    char name[96], vendor[32];
    uint64_t identity; /* of its instruction sets, and of the C library */
    uint64_t memory;
} processor;

void os_describe_processor(processor *out);

/* A host program may have changed this thread's rounding, or made it flush or trap. */
typedef struct float_state {
    uint64_t bits;
} float_state;

float_state os_default_floats(void); /* returns what was set before */
void os_restore_floats(float_state before);

const char *os_variable(const char *name); /* NULL if unset or empty */
void os_copy_variables(void);              /* Yoke's own threads may see no later change */

/* A full path, or a name that is looked for where the system keeps such. Never closed: drivers leave threads behind. */
void *os_library_open(const char *name);
bool os_library_is_loaded(const char *name);
const char *os_library_error(void);
void *os_library_symbol(void *library, const char *name);
const char *os_library_path(void *library);
const char *os_library_at(const void *function_pointer); /* the path of the one that has the function; or NULL */

typedef struct library_symbol {
    const char *name;
    void *slot; /* a function pointer's address */
} library_symbol;

/* Fills the slots. Returns the first name that is missing, or NULL. */
static inline const char *os_library_bind(void *library, const library_symbol *symbols, size_t count) {
    for (const library_symbol *s = symbols; s < symbols + count; s++) {
        void *address = os_library_symbol(library, s->name);
        if (!address) return s->name;
        memcpy(s->slot, &address, sizeof address);
    }
    return NULL;
}

/* Numbers as C writes them, whatever the process's locale. */
double os_parse_real(const char *text, char **end);
float os_parse_float(const char *text, char **end);
int os_format(char *text, size_t size, const char *format, ...);

/* One of <math.h>'s that is accurate for every argument and writes no global; or NULL. */
typedef void (*any_function)(void);
any_function os_maths_function(const char *name, bool for_doubles);

void os_print(const char *text, size_t length);

/* A child of fork() has none of Yoke's threads, and Windows ends them before it tells DLLs that the process exits.
 * They may have held any lock, so nothing may be waited for or released. */
typedef enum thread_loss { NO_THREAD_LOST, LOST_IN_FORK, LOST_IN_EXIT } thread_loss;
thread_loss os_lost_threads(void);

/* Every entry point calls this. It fails after such a loss. */
yoke_status os_enter(void);

/* Has `quiesce` called as the process exits, before drivers are torn down. */
void os_on_exit(void (*quiesce)(void));

/* Drivers built on LLVM take over the process's signal handlers. These two bracket the calls that do. */
void os_signals_guard(void);
void os_signals_restore(void);

/* Before a driver runs kernels on the CPU. Without its handler, an integer division by zero would kill the process. */
void os_signals_lend_division(void);
