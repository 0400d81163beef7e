/* Yoke as an OpenCL platform. It uses only the public API: a buffer is a kept array, and all OpenCL contexts share one
 * of Yoke's. The functions are exported under OpenCL's names, so the library serves as a driver or in place of a
 * loader. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#define DEFINES_OPENCL
#include "opencl_headers.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <yoke.h>

#include "base/common.h"
#include "base/list.h"
#include "locks.h"

#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        cl_int checked_ = (call);                                                                                      \
        if (checked_) return checked_;                                                                                 \
    } while (0)

/* ---- object.c ---- */

typedef enum object_kind { CONTEXT = 0x796f6b65, QUEUE, MEMORY, PROGRAM, KERNEL, EVENT, SAMPLER } object_kind;

/* Each of OpenCL's objects starts with one. */
typedef struct object {
    const cl_icd_dispatch *dispatch;
    object_kind kind;
    atomic_uint users, references; /* the first is the count that OpenCL shows; the second includes it */
    void (*destroy)(void *self);   /* of its parts, with no lock held */
} object;

extern const cl_icd_dispatch dispatch_table;

void *object_create(object_kind kind, size_t bytes, void (*destroy)(void *));
static inline bool is_a(const void *o, object_kind kind) { return o && ((const object *)o)->kind == kind; }
static inline void *hold(void *o) {
    ((object *)o)->references++;
    return o;
}
void drop(void *o); /* NULL is fine */
cl_int retain(void *o, object_kind kind, cl_int invalid);
cl_int release(void *o, object_kind kind, cl_int invalid);

/* What a call that makes an object returns. */
void *made(void *o, cl_int code, cl_int *errcode_ret);

/* One lock guards whatever changes in any object. It is never held over a wait, a build or a callback. */
void lock_all(void);
bool lock_all_at_exit(void); /* false if its holder has been ended */
void unlock_all(void);
void await_change(void);
void announce_change(void);

typedef void (*destructor_fn)(void);
typedef struct destructor {
    struct destructor *next;
    destructor_fn function;
    void *user;
} destructor;

cl_int add_destructor(destructor **latest, destructor_fn function, void *user);

/* Where a clGet...Info call wants its answer. */
typedef struct query {
    size_t room;
    void *value;
    size_t *size;
} query;

static inline query query_of(size_t room, void *value, size_t *size) { return (query){room, value, size}; }
cl_int answer_bytes(query q, const void *bytes, size_t size);
static inline cl_int answer_text(query q, const char *text) {
    return answer_bytes(q, text ? text : "", text ? strlen(text) + 1 : 1);
}
#define ANSWER(q, type, ...) answer_bytes(q, &(type){__VA_ARGS__}, sizeof(type))

/* ---- device.c ---- */

struct _cl_platform_id {
    const cl_icd_dispatch *dispatch;
}; // NOLINT(bugprone-reserved-identifier): OpenCL's names
struct _cl_device_id {
    const cl_icd_dispatch *dispatch;
}; // NOLINT(bugprone-reserved-identifier)
extern struct _cl_platform_id the_platform;
extern struct _cl_device_id the_device;

/* The devices behind the one that programs see. */
typedef struct machine {
    yoke_context *context;   /* NULL if they cannot be opened */
    const char *why_missing; /* in that case */
    yoke_device_info common; /* what is true of each; `units` is their sum */
    bool has_own_arithmetic; /* no driver decides how any of them rounds */
    char name[256], extensions[512];
} machine;

const machine *open_machine(void);
bool is_under_exec(void);
cl_int find_device(cl_device_type type);
cl_device_type device_type(void);
cl_int check_devices(cl_uint count, const cl_device_id *devices); /* a list, which may be absent */

enum { BASE_ALIGNMENT = WIDEST_ALIGNMENT };

/* ---- context.c ---- */

typedef void(CL_CALLBACK *notify_fn)(const char *text, const void *private_info, size_t bytes, void *user);

struct _cl_context { // NOLINT(bugprone-reserved-identifier)
    object base;
    cl_context_properties properties[5];
    size_t property_count;
    notify_fn notify;
    void *user;
    destructor *destructors;
};

/* Tells the context's callback of this thread's latest failure in Yoke, and returns OpenCL's code for it. */
cl_int report_failure(cl_context c);

/* ---- summary.c ---- */

bool start_summary(void);                              /* false if none is wanted */
void add_to_summary(const char *what, bool is_kernel); /* this thread's last report */
