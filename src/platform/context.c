/* Contexts, and telling their callbacks what has gone wrong. */
#include <stdio.h>

#include "platform/platform.h"

/* Many programs check no code and have no callback, so `yoke exec` shows the first few messages itself. */
static void tell(cl_context c, const char *text) {
    enum { MOST_SHOWN = 10 };
    static atomic_uint shown;
    if (c->notify)
        c->notify(text, NULL, 0, c->user);
    else if (is_under_exec() && shown++ < MOST_SHOWN)
        (void)fprintf(stderr, "yoke: %s\n", text);
}

cl_int report_failure(cl_context c) {
    yoke_status status = yoke_error_status();
    char *text = strdup(yoke_error()); /* the callback's own calls may replace it */
    if (text && status != YOKE_ERROR_CANCELLED) tell(c, text);
    free(text);
    return status == YOKE_ERROR_MEMORY ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES;
}

static void destroy(void *self) {
    cl_context c = self;
    for (destructor *d; (d = c->destructors); free(d)) {
        c->destructors = d->next;
        ((void(CL_CALLBACK *)(cl_context, void *))d->function)(c, d->user);
    }
}

static cl_int read_properties(cl_context c, const cl_context_properties *given) {
    for (const cl_context_properties *p = given; p && *p; p += 2) {
        if (*p != CL_CONTEXT_PLATFORM && *p != CL_CONTEXT_INTEROP_USER_SYNC) return CL_INVALID_PROPERTY;
        if (p > given + 2 || (p > given && *p == *given)) return CL_INVALID_PROPERTY;
        if (*p == CL_CONTEXT_PLATFORM && p[1] != (cl_context_properties)&the_platform) return CL_INVALID_PLATFORM;
        c->properties[c->property_count++] = p[0];
        c->properties[c->property_count++] = p[1];
    }
    c->property_count += given != NULL;
    return CL_SUCCESS;
}

/* Devices start here, as with their own drivers, so that a program's first transfers go where its kernels will run. */
static cl_int start_devices(cl_context c) {
    const machine *m = open_machine();
    if (m->context && !yoke_start_devices(m->context)) return CL_SUCCESS;
    if (m->context) report_failure(c);
    if (m->why_missing) tell(c, m->why_missing);
    return CL_DEVICE_NOT_AVAILABLE;
}

static cl_context create(const cl_context_properties *properties, cl_int of_devices, notify_fn notify, void *user,
                         cl_int *errcode) {
    cl_context c = object_create(CONTEXT, sizeof *c, destroy);
    if (!c) return made(NULL, CL_OUT_OF_HOST_MEMORY, errcode);
    c->notify = notify;
    c->user = user;
    cl_int code = read_properties(c, properties);
    if (!code) code = user && !notify ? CL_INVALID_VALUE : of_devices;
    return made(c, code ? code : start_devices(c), errcode);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           notify_fn notify, void *user, cl_int *errcode) {
    return create(properties, count ? check_devices(count, devices) : CL_INVALID_VALUE, notify, user, errcode);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type, notify_fn notify,
                                   void *user, cl_int *errcode) {
    return create(properties, find_device(type), notify, user, errcode);
}

cl_int clRetainContext(cl_context c) { return retain(c, CONTEXT, CL_INVALID_CONTEXT); }
cl_int clReleaseContext(cl_context c) { return release(c, CONTEXT, CL_INVALID_CONTEXT); }

cl_int clSetContextDestructorCallback(cl_context c, void(CL_CALLBACK *function)(cl_context, void *), void *user) {
    return is_a(c, CONTEXT) ? add_destructor(&c->destructors, (destructor_fn)function, user) : CL_INVALID_CONTEXT;
}

cl_int clGetContextInfo(cl_context c, cl_context_info what, size_t room, void *value, size_t *size) {
    query q = query_of(room, value, size);
    if (!is_a(c, CONTEXT)) return CL_INVALID_CONTEXT;
    switch (what) {
    case CL_CONTEXT_REFERENCE_COUNT: return ANSWER(q, cl_uint, c->base.users);
    case CL_CONTEXT_NUM_DEVICES: return ANSWER(q, cl_uint, 1);
    case CL_CONTEXT_DEVICES: return ANSWER(q, cl_device_id, &the_device);
    case CL_CONTEXT_PROPERTIES: return answer_bytes(q, c->properties, c->property_count * sizeof *c->properties);
    default: return CL_INVALID_VALUE;
    }
}
