/* Yoke's own CPU device: kernels as machine code of Yoke's, or as C that the system's compiler builds, run in place on
 * the pool's threads. */
#pragma once

#include "backend/lazy.h"
#include "base/native.h"
#include "yoke_embedded.h"

/* Adds the device, and a note if it cannot build kernels. */
void cpu_discover(arena *a, spec_list *found, writer *notes);

/* The 32-bit lanes of the vectors that the device's C would have. */
unsigned cpu_usual_lanes(arena *a);

/* What it would make machine code for; NULL if it would use a compiler. */
const x86_target *cpu_usual_target(arena *a);

/* What printed C is always compiled with. */
#define NATIVE_FLAGS                                                                                                   \
    "-O2", "-fPIC", "-pipe", "-w", "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing",                    \
        "-ffp-contract=off", "-fno-stack-protector"

static inline unsigned lanes_of_kind(int kind) { return kind == YOKE_FOR_AVX512 ? 16 : kind == YOKE_FOR_AVX2 ? 8 : 4; }

/* The rest is for this folder. */

typedef struct cpu_compiler {
    LIST(const char *) command; /* ends with NULL */
    digest identity;            /* of all but the text that shapes the code */
    atomic_uint lanes;          /* 0 until the compiler has been asked */
} cpu_compiler;

/* Either may be NULL. With both, the compiler takes over if the system comes to forbid generated code. */
typedef struct cpu_means {
    const x86_target *target;
    cpu_compiler *compiler;
} cpu_means;

typedef struct cpu_driver {
    driver base;
    cpu_means means;
    unsigned threads;
} cpu_driver;

typedef struct cpu_library cpu_library;

/* One build of a kernel. */
typedef struct cpu_code {
    struct cpu_code *next;
    launch_class launch; /* that it was made for; it runs all others that keep its premises, local size and count */
    gang_code gang;
    uint64_t local_bytes;
    cpu_library *library;
    const native_kernel *native;
    void (*own_copies)(const uint64_t *args, int is_end, void *frames);

    /* Of generated code: */
    char *pages;
    uint64_t page_bytes, bytes_below_frames;
    native_kernel generated;
} cpu_code;

/* What launches of one class have shown. */
typedef struct cpu_class {
    struct cpu_class *next;
    launch_class launch;
    const cpu_code *_Atomic code, *_Atomic rival; /* the second while it is on trial */
    _Atomic double seconds, review_at;
    _Atomic double seconds_per_item; /* on one thread, lately; 0 before the first run */
    atomic_uint trials;
    double least_each[2];
} cpu_class;

/* Its lists only grow, under its monitor, so launches read them without. */
typedef struct cpu_kernel {
    lazy_kernel base;
    const cpu_driver *driver;
    const build_input *input; /* NULL if the program carries its code */
    cpu_code *_Atomic codes;
    cpu_class *_Atomic classes;
    double build_seconds;
    uint16_t count_param;                 /* as its first code has it */
    const yoke_embedded_kernel *function; /* in a debug build; then its code is `shape`, which does not run */
    native_kernel shape;
} cpu_kernel;

extern const backend cpu_backend;

/* discover.c: the 32-bit lanes of the vectors that the first of them uses */
unsigned cpu_lanes(cpu_means means);

/* target.c: NULL if Yoke has no code generator for this architecture */
const x86_target *cpu_find_target(arena *a, writer *notes);

/* libraries.c: builds the C, unless the process or the cache has it already */
yoke_status cpu_library_take(const cpu_compiler *compiler, const char *text, cpu_code *out);
void cpu_library_give(cpu_library *library);

/* codes.c. Choosing may block to build. */
yoke_status cpu_make_first_code(cpu_kernel *k);
yoke_status cpu_choose_code(cpu_kernel *k, const dispatch *d, cpu_class **found, const cpu_code **code);
void cpu_note_time(cpu_kernel *k, cpu_class *own, const cpu_code *code, double seconds, double items);
void cpu_release_codes(cpu_kernel *k);

/* embedded.c */
int cpu_best_kind(void);                                                 /* that this processor runs */
const native_kernel *cpu_adopt(const build_input *input, cpu_kernel *k); /* NULL if the program does not carry it */

/* items.c: what native_kernel's `run` does, for the user's own C function */
uint64_t item_frame_bytes(const yoke_embedded_kernel *k);
void run_items(const yoke_embedded_kernel *k, const native_range *range, void *const *args, uint64_t step, uint64_t end,
               char *frames);

/* run.c: blocks until the chunk is done */
yoke_status cpu_run(cpu_kernel *kernel, const dispatch *d);
