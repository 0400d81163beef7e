/* Building, compiling and linking. Each reads and checks the source; devices compile a kernel when it first needs them.
 */
#include <stdio.h>

#include "platform/program.h"

typedef void(CL_CALLBACK *built_fn)(cl_program, void *);

/* What a step has made, before it replaces what the program had. */
typedef struct result {
    compiled compiled;
    yoke_program *executable;
    char *log;
    yoke_status status;
} result;

/* Keeps this thread's latest failure. */
static void refuse(result *r) {
    r->status = yoke_error_status();
    r->log = strdup(yoke_error());
}

static void keep(result *r, const char *unit, const char *options, cl_program_binary_type type) {
    if (!unit) return refuse(r);
    r->compiled = (compiled){type, strdup(options ? options : ""), strdup(unit)};
    if (!r->compiled.options || !r->compiled.unit) r->status = YOKE_ERROR_MEMORY;
    if (r->status || type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) return;
    r->executable = yoke_compile(open_machine()->context, unit,
                                 YOKE_COMPILE_OPTIONS(.opencl_options = options, .format = YOKE_FORMAT_OPENCL_C));
    if (!r->executable) refuse(r);
    const char *warnings = yoke_program_warnings(r->executable);
    if (warnings && asprintf(&r->log, "warning: %s", warnings) < 0) r->log = NULL;
}

/* `headers` has room for the source at its start. */
static char *preprocess(cl_program p, const char *options, yoke_header *headers) {
    static const char outer[] = "#if __OPENCL_C_VERSION__ >= 300\n#define __opencl_c_int64 1\n"
                                "#ifdef cl_khr_fp64\n#define __opencl_c_fp64 1\n#endif\n#endif\n"
                                "#include \"<source>\"\n";
    headers[0] = (yoke_header){"<source>", p->source};
    return yoke_preprocess(
        open_machine()->context, outer, headers,
        YOKE_COMPILE_OPTIONS(.defines = (const char *[]){"__OPENCL_VERSION__=300", NULL}, .opencl_options = options));
}

static cl_int check_step(cl_uint count, const cl_device_id *devices, built_fn notify, const void *user) {
    return user && !notify ? CL_INVALID_VALUE : check_devices(count, devices);
}

static cl_int begin(cl_program p) {
    lock_all();
    bool is_free = p->status != CL_BUILD_IN_PROGRESS && !p->kernels;
    if (is_free) p->status = CL_BUILD_IN_PROGRESS;
    unlock_all();
    return is_free ? CL_SUCCESS : CL_INVALID_OPERATION;
}

/* A program that has no source keeps its binary. */
static cl_int end(cl_program p, result *r, const char *options, cl_int bad_options, cl_int failure) {
    char *given = options ? strdup(options) : NULL;
    if (r->status) compiled_release(&r->compiled);
    lock_all();
    result old = {.executable = p->executable, .log = p->log};
    if (p->source || !r->status) old.compiled = p->compiled, p->compiled = r->compiled;
    free(p->options);
    p->options = given;
    p->executable = r->executable;
    p->log = r->log;
    p->status = r->status ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    unlock_all();
    yoke_program_release(old.executable);
    compiled_release(&old.compiled);
    free(old.log);
    if (r->status == YOKE_ERROR_MEMORY) return CL_OUT_OF_HOST_MEMORY;
    return r->status == YOKE_ERROR_ARGUMENT ? bad_options : r->status ? failure : CL_SUCCESS;
}

cl_int clBuildProgram(cl_program p, cl_uint count, const cl_device_id *devices, const char *options, built_fn notify,
                      void *user) {
    if (!is_a(p, PROGRAM)) return CL_INVALID_PROGRAM;
    CHECK(check_step(count, devices, notify, user));
    if (!p->source && !p->compiled.type) return CL_INVALID_OPERATION;
    CHECK(begin(p));
    result r = {0};
    char *unit = p->source ? preprocess(p, options, (yoke_header[2]){0}) : NULL;
    keep(&r, p->source ? unit : p->compiled.unit, p->source ? options : p->compiled.options,
         CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    yoke_unit_free(unit);
    cl_int code = end(p, &r, options, CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE);
    if (notify) notify(p, user);
    return code;
}

cl_int clCompileProgram(cl_program p, cl_uint count, const cl_device_id *devices, const char *options,
                        cl_uint header_count, const cl_program *programs, const char **names, built_fn notify,
                        void *user) {
    if (!is_a(p, PROGRAM)) return CL_INVALID_PROGRAM;
    CHECK(check_step(count, devices, notify, user));
    if (!header_count != !programs || !header_count != !names) return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < header_count; i++) {
        if (!is_a(programs[i], PROGRAM)) return CL_INVALID_PROGRAM;
        if (!programs[i]->source || !names[i]) return CL_INVALID_VALUE;
    }
    if (!p->source) return CL_INVALID_OPERATION;
    CHECK(begin(p));
    yoke_header *headers = calloc(header_count + 2ULL, sizeof *headers);
    result r = {.status = headers ? YOKE_OK : YOKE_ERROR_MEMORY};
    for (cl_uint i = 0; headers && i < header_count; i++) headers[i + 1] = (yoke_header){names[i], programs[i]->source};
    char *unit = headers ? preprocess(p, options, headers) : NULL;
    char *checked = unit ? yoke_link((const char *[]){unit}, 1) : NULL;
    if (headers) keep(&r, checked ? unit : NULL, options, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    yoke_unit_free(checked);
    yoke_unit_free(unit);
    free(headers);
    cl_int code = end(p, &r, options, CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE);
    if (notify) notify(p, user);
    return code;
}

/* The options for arithmetic only permit, so they are taken and not used. */
static cl_int read_link_options(const char *options, cl_program_binary_type *type) {
    static const char *const known[] = {
        "-create-library",      "-enable-link-options",  "-cl-denorms-are-zero",
        "-cl-no-signed-zeros",  "-cl-no-signed-zeroes",  "-cl-unsafe-math-optimizations",
        "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-no-subgroup-ifp"};
    unsigned seen = 0;
    for (size_t length; options && *(options += strspn(options, " \t\r\n")); options += length) {
        size_t i = 0;
        length = strcspn(options, " \t\r\n");
        while (i < COUNT_OF(known) && (strlen(known[i]) != length || !starts_with(options, known[i]))) i++;
        if (i == COUNT_OF(known)) return CL_INVALID_LINKER_OPTIONS;
        seen |= 1U << i;
    }
    *type = seen & 1 ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return (seen & 3) == 2 ? CL_INVALID_LINKER_OPTIONS : CL_SUCCESS;
}

static cl_int check_inputs(cl_uint count, const cl_program *inputs) {
    if (!count || !inputs) return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (!is_a(inputs[i], PROGRAM)) return CL_INVALID_PROGRAM;
        cl_program_binary_type type = inputs[i]->compiled.type;
        if (!type || type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE || inputs[i]->status == CL_BUILD_IN_PROGRESS)
            return CL_INVALID_OPERATION;
    }
    return CL_SUCCESS;
}

/* What one unit's options permit must not reach another's code. */
static void link_inputs(result *r, cl_uint count, const cl_program *inputs, cl_program_binary_type type) {
    const char **units = calloc(count, sizeof *units), *options = inputs[0]->compiled.options;
    if (!units) return (void)(r->status = YOKE_ERROR_MEMORY);
    for (cl_uint i = 0; i < count; i++) {
        units[i] = inputs[i]->compiled.unit;
        if (!same_text(inputs[i]->compiled.options, options)) options = ARG_INFO;
    }
    char *unit = yoke_link(units, count);
    keep(r, unit, options, type);
    yoke_unit_free(unit);
    free(units);
}

/* A link that fails still gives a program, for its log. */
cl_program clLinkProgram(cl_context c, cl_uint count, const cl_device_id *devices, const char *options,
                         cl_uint input_count, const cl_program *inputs, built_fn notify, void *user, cl_int *errcode) {
    cl_program_binary_type type = 0;
    cl_int code = is_a(c, CONTEXT) ? check_step(count, devices, notify, user) : CL_INVALID_CONTEXT;
    if (!code) code = check_inputs(input_count, inputs);
    if (!code) code = read_link_options(options, &type);
    cl_program p = code ? NULL : new_program(c);
    if (!p) return made(NULL, code, errcode);
    result r = {0};
    link_inputs(&r, input_count, inputs, type);
    code = end(p, &r, options, CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE);
    if (errcode) *errcode = code;
    if (notify) notify(p, user);
    return p;
}
