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
void os_pause_polling(double since, double expected);

/* Cores that the process may use, by its affinity and its cgroup's quota. */
unsigned os_cores(void);
void os_use_all_cores(void); /* for a new thread, whose maker may be pinned to one of them */
uint64_t os_memory(void);    /* the host's, within the cgroup's limit */
uint64_t os_affinity(void);  /* equal for processes that may use the same cores */

typedef struct processor {
    char name[96], vendor[32];
    uint64_t identity; /* of its instruction sets, and of the C library */
    uint64_t memory;
} processor;

void os_describe_processor(processor *out);

/* Drivers offer the same devices to two processes for which both of these are equal. The name covers the host, user,
 * program and environment; the state covers the boot, the device files, and the libraries and their lists. */
digest os_setting_name(void);
digest os_setting_state(const char *vendors);

const char *os_cuda_home(void);

/* A host program may have changed this thread's rounding, or made it flush or trap. */
typedef struct float_state {
    uint64_t bits;
} float_state;

float_state os_default_floats(void); /* returns what was set before */
void os_restore_floats(float_state before);

const char *os_variable(const char *name); /* NULL if unset or empty */

void *os_library_open(const char *name); /* never closed: drivers leave threads behind */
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
const char *os_library_bind(void *library, const library_symbol *symbols, size_t count);

/* Numbers as C writes them, whatever the process's locale. */
double os_parse_real(const char *text, char **end);
float os_parse_float(const char *text, char **end);
int os_format(char *text, size_t size, const char *format, ...);

void os_print(const char *text, size_t length);

/* Every entry point calls this. It fails in a child forked after the first use. */
yoke_status os_enter(void);
bool os_forked(void);

/* Has `quiesce` called as the process exits, before drivers are torn down. */
void os_on_exit(void (*quiesce)(void));

/* Drivers built on LLVM take over the process's signal handlers. These two bracket the calls that do. */
void os_signals_guard(void);
void os_signals_restore(void);
