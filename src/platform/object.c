/* What all of OpenCL's objects have in common. */
#include "platform/platform.h"

void *object_create(object_kind kind, size_t bytes, void (*destroy)(void *)) {
    object *o = calloc(1, bytes);
    if (o) *o = (object){&dispatch_table, kind, 1, 1, destroy};
    return o;
}

void drop(void *self) {
    object *o = self;
    if (!o || --o->references) return;
    o->destroy(o);
    *(volatile object_kind *)&o->kind = 0; /* a stale handle then most likely gets an error */
    free(o);
}

cl_int retain(void *o, object_kind kind, cl_int invalid) {
    if (!is_a(o, kind)) return invalid;
    ((object *)hold(o))->users++;
    return CL_SUCCESS;
}

/* One release too many must not take a reference that a command or another object has. */
cl_int release(void *self, object_kind kind, cl_int invalid) {
    object *o = self;
    if (!is_a(o, kind)) return invalid;
    for (unsigned users = o->users; users;)
        if (atomic_compare_exchange_weak(&o->users, &users, users - 1)) return drop(o), CL_SUCCESS;
    return invalid;
}

void *made(void *o, cl_int code, cl_int *errcode_ret) {
    if (!o && !code) code = CL_OUT_OF_HOST_MEMORY;
    if (errcode_ret) *errcode_ret = code;
    if (code) drop(o);
    return code ? NULL : o;
}

static os_mutex mutex;
static os_condition changed;

void lock_all(void) { mutex_take(&mutex); }
bool lock_all_at_exit(void) { return mutex_take_at_exit(&mutex); }
void unlock_all(void) { mutex_give(&mutex); }
void await_change(void) { condition_wait(&changed, &mutex); }
void announce_change(void) { condition_wake_all(&changed); }

cl_int add_destructor(destructor **latest, destructor_fn function, void *user) {
    if (!function) return CL_INVALID_VALUE;
    destructor *d = malloc(sizeof *d);
    if (!d) return CL_OUT_OF_HOST_MEMORY;
    lock_all();
    *d = (destructor){*latest, function, user};
    *latest = d;
    unlock_all();
    return CL_SUCCESS;
}

cl_int answer_bytes(query q, const void *bytes, size_t size) {
    if (q.value && q.room < size) return CL_INVALID_VALUE;
    if (q.value && size) memcpy(q.value, bytes, size);
    if (q.size) *q.size = size;
    return CL_SUCCESS;
}
