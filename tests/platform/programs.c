/* Builds, links and binaries. */
#include "common.h"

static const char *log_of(cl_program p) {
    static char log[2048];
    assert_cl(clGetProgramBuildInfo(p, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    return log;
}

/* Takes over the program. */
static int result_of(cl_program p) {
    cl_command_queue q = queue_with(0);
    cl_kernel k = kernel_of(p, "k");
    cl_mem x = zeros(1);
    assert_cl(launch(q, k, x, 1, NULL, NULL));
    int value = int_at(q, x, 0);
    assert_cl(clReleaseMemObject(x) | clReleaseKernel(k) | clReleaseCommandQueue(q));
    return value;
}

static void errors_reach_the_log(void **unused) {
    (void)unused;
    cl_program p = from_source("kernel void k(global int *x) {\n  *x = VALUE; }");
    assert_int_equal(clBuildProgram(p, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_contains(log_of(p), "<source>:2:8: error: 'VALUE' is not declared");
    assert_int_equal(clBuildProgram(p, 0, NULL, "VALUE=3", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
    assert_contains(log_of(p), "VALUE=3");
    assert_cl(clBuildProgram(p, 0, NULL, "-D VALUE=3", NULL, NULL));
    assert_int_equal(result_of(p), 3);
}

static void no_macro_is_expanded_twice(void **unused) {
    (void)unused;
    cl_program p = from_source("#undef A\n#undef INT_MAX\nconstant int n = 1;\n#define n (n + 1)\n"
                               "kernel void k(global int *x) { int A = 10, INT_MAX = 100; *x = n + A + INT_MAX; }");
    assert_cl(clBuildProgram(p, 0, NULL, "-DA=7", NULL, NULL));
    assert_int_equal(result_of(p), 112);
}

static void the_device_lists_the_features_that_kernels_see(void **unused) {
    (void)unused;
    static const char *const features[] = {"3d_image_writes",
                                           "atomic_order_acq_rel",
                                           "atomic_order_seq_cst",
                                           "atomic_scope_device",
                                           "atomic_scope_all_devices",
                                           "device_enqueue",
                                           "fp64",
                                           "generic_address_space",
                                           "images",
                                           "int64",
                                           "pipes",
                                           "program_scope_global_variables",
                                           "read_write_images",
                                           "subgroups",
                                           "work_group_collective_functions"};
    cl_name_version listed[32] = {0};
    assert_cl(clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_FEATURES, sizeof listed, listed, NULL));
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        char name[64], text[256];
        int is_listed = 0;
        snprintf(name, sizeof name, "__opencl_c_%s", features[i]);
        for (const cl_name_version *own = listed; *own->name; own++) is_listed |= !strcmp(own->name, name);
        snprintf(text, sizeof text, "kernel void k(global int *x) {\n#ifdef %s\n*x = 1;\n#endif\n}", name);
        cl_program p = from_source(text);
        assert_cl(clBuildProgram(p, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
        assert_int_equal(result_of(p), is_listed);
    }
}

static cl_program object_of(const char *text, const char *options) {
    cl_program header =
        from_source("#pragma once\ntypedef struct { int own, b; } pair;\nenum { TEN = 10 };\nstruct hidden;\n"
                    "inline int twice(int v) { return 2 * v; }\nint other(pair p, struct hidden *h);");
    cl_program p = from_source(text);
    if (clCompileProgram(p, 0, NULL, options, 1, &header, (const char *[]){"sub/pair.h"}, NULL, NULL))
        fail_msg("%s", log_of(p));
    clReleaseProgram(header);
    return p;
}

static cl_program linked(const char *first, const char *second) {
    cl_program inputs[] = {object_of(first, "-DV=1"), object_of(second, "-DV=2")};
    cl_program p = clLinkProgram(context, 0, NULL, NULL, 2, inputs, NULL, NULL, &code);
    assert_cl(clReleaseProgram(inputs[0]) | clReleaseProgram(inputs[1]));
    return p;
}

#define SHARED "#include \"sub/pair.h\"\n#include <sub/pair.h>\n"

static void each_unit_keeps_its_own_names(void **unused) {
    (void)unused;
    cl_program p = linked(
        SHARED
        "typedef char T; struct s { T v; }; static int own(void) { return V; }\n"
        "static int same(void) { return own() + sizeof(struct s); } static int abs(int v) { return 0; }\n"
        "static constant int shadowed = 3;\n"
        "kernel void k(global int *x) { *x = other((pair){TEN, twice(1)}, 0) * 100 + same() * shadowed + abs(9); }",
        SHARED "typedef long T; struct s { T v; }; struct hidden { int n; }; static int own(void);\n"
               "static int same(void) { return own() + sizeof(struct s); } static int own(void) { return V; }\n"
               "constant int shadowed = 1000;\n"
               "int other(pair p, struct hidden *h) { return shadowed + same() + p.own + twice(p.b) + abs(-5); }");
    if (code) fail_msg("%s", log_of(p));
    assert_int_equal(result_of(p), (1000 + 10 + 10 + 4 + 5) * 100 + 6);
}

static void linkage_and_packing_are_each_units(void **unused) {
    (void)unused;
    cl_program p = linked("static int h(void); int h(void) { return 1; } int f(void); int g(void);\n"
                          "kernel void k(global int *x) { *x = h() + 10 * f() + 100 * g(); }\n#pragma pack(1)\n",
                          "static int h(void); int h(void) { return 2; } inline int f(void) { return h(); }\n"
                          "extern int f(void); struct s { char c; int i; }; int g(void) { return sizeof(struct s); }");
    if (code) fail_msg("%s", log_of(p));
    assert_int_equal(result_of(p), 821);
}

static void a_link_needs_one_definition(void **unused) {
    (void)unused;
    static const char *const seconds[][2] = {
        {"static int f(void) { return 1; }", "'f'"},
        {"int f(void) { return 1; } int g(void) { return 1; }", "'g' is defined twice"}};
    for (size_t i = 0; i < COUNT(seconds); i++) {
        cl_program p =
            linked("int f(void); int g(void) { return 1; } kernel void k(global int *x) { *x = f(); }", seconds[i][0]);
        assert_int_equal(code, CL_LINK_PROGRAM_FAILURE);
        assert_contains(log_of(p), seconds[i][1]);
        assert_cl(clReleaseProgram(p));
    }
}

static cl_program from_binary(const unsigned char *bytes, size_t size) {
    return clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, &code);
}

static void a_binary_loads_whole_or_not_at_all(void **unused) {
    (void)unused;
    unsigned char bytes[4096];
    size_t size;
    const char *header = write_scratch("value.h", "#define VALUE (40 + MORE)\n");
    char *text;
    assert_true(asprintf(&text, "#include \"%s\"\nkernel void k(global int *x) { *x = VALUE; }", header) > 0);
    cl_program p = from_source(text);
    assert_cl(clBuildProgram(p, 0, NULL, "-DMORE=2", NULL, NULL));
    assert_cl(clGetProgramInfo(p, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    assert_in_range(size, 1, sizeof bytes);
    assert_cl(clGetProgramInfo(p, CL_PROGRAM_BINARIES, sizeof(void *), &(void *){bytes}, NULL) | clReleaseProgram(p) |
              remove(header));
    free(text);
    p = from_binary(bytes, size);
    assert_cl(clBuildProgram(p, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(result_of(p), 42);
    for (size_t i = 1; i < size; i++) {
        assert_true(!from_binary(bytes, i) && code == CL_INVALID_BINARY);
        bytes[i] ^= 4;
        assert_true(!from_binary(bytes, size) && code == CL_INVALID_BINARY);
        bytes[i] ^= 4;
    }
}

static void arguments_are_described_as_written(void **unused) {
    (void)unused;
    static const struct {
        const char *type;
        cl_kernel_arg_type_qualifier qualifiers;
    } expected[] = {{"real*", CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT},
                    {"uint", 0},
                    {"struct s*", CL_KERNEL_ARG_TYPE_VOLATILE}};
    cl_kernel k =
        built("typedef float real; struct s { int v; };\n"
              "kernel void k(global const real *restrict a, const unsigned int n, volatile local struct s b[]) {}");
    for (cl_uint i = 0; i < COUNT(expected); i++) {
        char type[32];
        cl_kernel_arg_type_qualifier qualifiers;
        assert_cl(clGetKernelArgInfo(k, i, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL));
        assert_cl(clGetKernelArgInfo(k, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL));
        assert_string_equal(type, expected[i].type);
        assert_int_equal(qualifiers, expected[i].qualifiers);
    }
    assert_int_equal(clSetKernelArg(k, 1, 8, &(cl_long){0}), CL_INVALID_ARG_SIZE);
    assert_int_equal(clSetKernelArg(k, 0, 8, &(cl_long){12345}), CL_INVALID_MEM_OBJECT);
    assert_cl(clReleaseKernel(k));
}

int test_programs(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(errors_reach_the_log),
                                       cmocka_unit_test(no_macro_is_expanded_twice),
                                       cmocka_unit_test(the_device_lists_the_features_that_kernels_see),
                                       cmocka_unit_test(each_unit_keeps_its_own_names),
                                       cmocka_unit_test(linkage_and_packing_are_each_units),
                                       cmocka_unit_test(a_link_needs_one_definition),
                                       cmocka_unit_test(a_binary_loads_whole_or_not_at_all),
                                       cmocka_unit_test(arguments_are_described_as_written)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
