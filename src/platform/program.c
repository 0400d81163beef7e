/* Making programs, and asking about them. */
#include "platform/program.h"

static void destroy(void *self) {
    cl_program p = self;
    yoke_program_release(p->executable);
    compiled_release(&p->compiled);
    free(p->source);
    free(p->options);
    free(p->log);
    drop(p->context);
}

cl_program new_program(cl_context c) {
    cl_program p = object_create(PROGRAM, sizeof *p, destroy);
    if (!p) return NULL;
    p->context = hold(c);
    p->status = CL_BUILD_NONE;
    return p;
}

/* Lengths often count a final zero byte, or a whole buffer that is only partly filled. */
static size_t length_of(const char **strings, const size_t *lengths, cl_uint i) {
    return lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : strlen(strings[i]);
}

cl_program clCreateProgramWithSource(cl_context c, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *errcode) {
    if (!is_a(c, CONTEXT)) return made(NULL, CL_INVALID_CONTEXT, errcode);
    if (!count || !strings) return made(NULL, CL_INVALID_VALUE, errcode);
    size_t total = 0;
    for (cl_uint i = 0; i < count; total += length_of(strings, lengths, i++))
        if (!strings[i]) return made(NULL, CL_INVALID_VALUE, errcode);
    cl_program p = new_program(c);
    char *end = p ? p->source = calloc(total + 1, 1) : NULL;
    for (cl_uint i = 0; end && i < count; i++) end = mempcpy(end, strings[i], length_of(strings, lengths, i));
    return made(p, end ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, errcode);
}

cl_program clCreateProgramWithBinary(cl_context c, cl_uint count, const cl_device_id *devices, const size_t *sizes,
                                     const unsigned char **binaries, cl_int *statuses, cl_int *errcode) {
    cl_int code = is_a(c, CONTEXT) ? check_devices(count, devices) : CL_INVALID_CONTEXT;
    if (!code && (!count || !sizes || !binaries)) code = CL_INVALID_VALUE;
    cl_program p = code ? NULL : new_program(c);
    for (cl_uint i = 0; p && i < count; i++) {
        compiled_release(&p->compiled);
        cl_int own = sizes[i] && binaries[i] ? read_binary(binaries[i], sizes[i], &p->compiled) : CL_INVALID_VALUE;
        if (statuses) statuses[i] = own;
        if (own) code = own;
    }
    return made(p, code, errcode);
}

cl_int clRetainProgram(cl_program p) { return retain(p, PROGRAM, CL_INVALID_PROGRAM); }
cl_int clReleaseProgram(cl_program p) { return release(p, PROGRAM, CL_INVALID_PROGRAM); }

static cl_int answer_kernel_names(query q, const yoke_program *p) {
    size_t size = 0;
    for (uint32_t i = 0; i < yoke_kernel_count(p); i++) size += strlen(yoke_kernel_at(p, i)->name) + 1;
    char *names = calloc(size + 1, 1), *end = names;
    if (!names) return CL_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < yoke_kernel_count(p); i++)
        end = stpcpy(stpcpy(end, i ? ";" : ""), yoke_kernel_at(p, i)->name);
    cl_int code = answer_text(q, names);
    free(names);
    return code;
}

static cl_int answer_binary(query q, const compiled *c) {
    unsigned char **room = q.value;
    if (room && q.room < sizeof *room) return CL_INVALID_VALUE;
    if (room && *room) write_binary(c, *room);
    if (q.size) *q.size = sizeof *room;
    return CL_SUCCESS;
}

static cl_int answer_about(query q, cl_program p, cl_program_info what) {
    switch (what) {
    case CL_PROGRAM_REFERENCE_COUNT: return ANSWER(q, cl_uint, p->base.users);
    case CL_PROGRAM_CONTEXT: return ANSWER(q, cl_context, p->context);
    case CL_PROGRAM_NUM_DEVICES: return ANSWER(q, cl_uint, 1);
    case CL_PROGRAM_DEVICES: return ANSWER(q, cl_device_id, &the_device);
    case CL_PROGRAM_SOURCE: return answer_text(q, p->source);
    case CL_PROGRAM_IL: return answer_bytes(q, "", 0);
    case CL_PROGRAM_BINARY_SIZES: return ANSWER(q, size_t, write_binary(&p->compiled, NULL));
    case CL_PROGRAM_BINARIES: return answer_binary(q, &p->compiled);
    case CL_PROGRAM_NUM_KERNELS:
        return p->executable ? ANSWER(q, size_t, yoke_kernel_count(p->executable)) : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_KERNEL_NAMES:
        return p->executable ? answer_kernel_names(q, p->executable) : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return ANSWER(q, cl_bool, CL_FALSE);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramInfo(cl_program p, cl_program_info what, size_t room, void *value, size_t *size) {
    if (!is_a(p, PROGRAM)) return CL_INVALID_PROGRAM;
    lock_all();
    cl_int code = answer_about(query_of(room, value, size), p, what);
    unlock_all();
    return code;
}

static cl_int answer_about_build(query q, cl_program p, cl_program_build_info what) {
    switch (what) {
    case CL_PROGRAM_BUILD_STATUS: return ANSWER(q, cl_build_status, p->status);
    case CL_PROGRAM_BUILD_OPTIONS: return answer_text(q, p->options);
    case CL_PROGRAM_BUILD_LOG: return answer_text(q, p->log);
    case CL_PROGRAM_BINARY_TYPE: return ANSWER(q, cl_program_binary_type, p->compiled.type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: return ANSWER(q, size_t, 0);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program p, cl_device_id device, cl_program_build_info what, size_t room, void *value,
                             size_t *size) {
    if (!is_a(p, PROGRAM)) return CL_INVALID_PROGRAM;
    CHECK(check_devices(1, &device));
    lock_all();
    cl_int code = answer_about_build(query_of(room, value, size), p, what);
    unlock_all();
    return code;
}
