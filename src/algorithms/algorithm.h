/* An algorithm is a list of ordinary launches, of a program that Yoke writes for its types and expressions. check.c
 * reads the caller's description, folds.c, histogram.c and sort.c list the launches, and run.c or a sequence issues
 * them. */
#pragma once

#include "api/check.h"

enum { MOST_INPUTS = 16 };

/* Items in a group, and elements for each group. The bits of a sum of reals depend on both, so they never change. */
enum { GROUP = USUAL_GROUP, BLOCK = 16384 };

typedef struct algorithm_launch {
    const char *kernel;
    uint64_t items, group;
    const yoke_arg *args;
    uint32_t arg_count;
    bool is_shared; /* as the caller has asked. Others are too small for that */
} algorithm_launch;

typedef struct algorithm {
    yoke_context *context;
    yoke_algorithm given; /* its arguments are copies, but its texts the caller's */
    uint32_t input_count;
    uint64_t count; /* of elements */
    bool is_on_host;

    arena arena;
    yoke_program *program;
    LIST(algorithm_launch) launches;
    size_t main;               /* the launch that does most */
    bool is_indivisible;       /* stopping after its first launch would lose elements */
    LIST(yoke_array *) owned;  /* temporary arrays and slices */
    LIST(store *) temporaries; /* of the former; in the arena */
    void *workspace;           /* temporary host memory; or NULL */
} algorithm;

typedef yoke_arg (*replace_fn)(const void *user, yoke_arg given);

/* ---- launches.c ---- */

/* Takes each argument as `replace` gives it, unless that is NULL. Release it also after a failure. */
yoke_status algorithm_make(yoke_context *c, const yoke_algorithm *given, replace_fn replace, const void *user,
                           algorithm *out);
void algorithm_release(algorithm *a);

/* Past its last launch come empty ones. */
yoke_status check_algorithm_launch(const algorithm *a, size_t index, launch **out);

/* ---- Within algorithms/. After a failure these leave through the arena. ---- */

#define REFUSE(a, ...) (fail(YOKE_ERROR_ARGUMENT, __VA_ARGS__), arena_escape(&(a)->arena))

static inline const yoke_arg *output_of(const algorithm *a, uint32_t index) {
    return &a->given.args[a->input_count + index];
}
static inline bool is_real_type(uint32_t type) { return type >= YOKE_F16 && type <= YOKE_F64; }
static inline bool is_signed_type(uint32_t type) { return is_real_type(type) || (type - YOKE_I8) % 2 == 0; }

/* Halves are computed as floats. */
static inline uint32_t working_type(uint32_t type) { return type == YOKE_F16 ? YOKE_F32 : type; }

/* check.c */
void check_algorithm(algorithm *a);
const char *address_of_arg(const yoke_arg *array);

/* launches.c */
void add_launch(algorithm *a, algorithm_launch l); /* copies its arguments */
yoke_arg new_kept(algorithm *a, uint64_t count, uint64_t element_size);
yoke_arg new_workspace(algorithm *a, uint64_t count, uint64_t element_size); /* once; where its arrays are */
yoke_arg slice_array(algorithm *a, yoke_arg array, uint64_t first, uint64_t count);

/* devices.c */
typedef struct algorithm_devices {
    const device *cpu, *gpu; /* the strongest of each that it may use, or NULL. A `cpu` works in place */
    uint64_t room;           /* the bytes that one array may have on that GPU, beside three more like it */
} algorithm_devices;

algorithm_devices find_algorithm_devices(algorithm *a);

/* text.c */
const char *unsigned_of(uint64_t bytes);
uint32_t type_of_input(const algorithm *a, uint32_t index);

/* The macros INPUTS, for a kernel's parameters, and VALUE(i), which is the expression as a V. */
void write_inputs(algorithm *a, writer *w, const char *expression);
void write_users_code(writer *w, const char *name, const char *code);

/* The program is this text and then some files, a list that ends with NULL. The text must imply which. */
void use_program(algorithm *a, writer *text, const char *const *files);

void list_reduction(algorithm *a);
void list_scan(algorithm *a);
void list_selection(algorithm *a);
void list_histogram(algorithm *a);
void list_sort(algorithm *a);
