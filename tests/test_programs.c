/* Choosing devices, and compiling for them. */
#include "support/support.h"

#include <sys/stat.h>
#include <utime.h>

static yoke_context *context;

static int first_value(yoke_program *program) {
    int x = 0;
    assert_ok(YOKE_RUN(program, "k", 1, yoke_host(&x, 1)));
    return x;
}

static uint32_t count_of(const char *selector) {
    yoke_context *opened = open_or_fail(selector);
    uint32_t count = yoke_device_count(opened);
    yoke_close(opened);
    return count;
}

static void selectors_add_and_remove(void **unused) {
    (void)unused;
    assert_int_equal(count_of("cpu,cpu, CPU"), 1);
    assert_int_equal(count_of("cuda,cpu,-cuda"), 1);
    assert_int_equal(count_of("sim,sim,cpu,-cpu"), 2);
    assert_int_equal(count_of("sim,sim,sim,-sim:1"), 2);
    assert_int_equal(count_of("-cpu,sim"), count_of("all"));
    yoke_context *cpu = open_or_fail("cpu");
    assert_int_equal(count_of(yoke_device_at(cpu, 0)->id), 1);
    assert_in_range(count_of(yoke_device_at(cpu, 0)->vendor), 1, 9);
    yoke_close(cpu);
}

static void wrong_selectors_are_explained(void **unused) {
    (void)unused;
    static const char *const cases[][2] = {{"voodoo", "no device matches 'voodoo'. This machine has cpu:0"},
                                           {"cpu,,sim", "empty term"},
                                           {"sim:rat=4", "It takes rate, link, mem and lose"},
                                           {"sim:rate=fast", "rate needs a number"},
                                           {"sim:mem=-1", "mem needs a number"},
                                           {"opencl:99", "matches 'opencl:99'"},
                                           {"all,-all", "no device matches"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_int_not_equal(YOKE_RUN(yoke_compile(yoke_open(cases[i][0]), "", NULL), "k", 1), YOKE_OK);
        assert_contains(yoke_error(), cases[i][1]);
    }
}

static void a_program_may_open_its_own_list(void **unused) {
    (void)unused;
    yoke_context *all = open_or_fail("cpu,sim:mem=64M");
    const yoke_device_info *sim = yoke_device_at(all, 1);
    assert_true(sim->kind == YOKE_SIM && sim->memory == 64000000 && !sim->shares_host_memory &&
                yoke_device_at(all, 0)->shares_host_memory);
    yoke_context *own = yoke_open_devices((const yoke_device_info *[]){sim, yoke_device_at(all, 0)}, 2);
    yoke_close(all);
    assert_int_equal(yoke_device_at(own, 0)->memory, 64000000);
    assert_int_equal(first_value(compile_or_fail(own, "kernel void k(global int *x) { *x = 1; }", NULL)), 1);
    assert_null(yoke_device_at(own, 2));
    yoke_close(own);
}

static void errors_point_into_the_users_text(void **unused) {
    (void)unused;
    static const char *const cases[][2] = {
        {"kernel void k(global int *x) {\n    x[0] = y;\n}", "t.cl:2:12: error: 'y' is not declared"},
        {"#define M(a) (a + 1)\n\nkernel void k(global int *x) {\n  x[0] = M(1)\n}", "t.cl:4:"},
        {"kernel void k(global float4 *x) { x[0] = (float4)(1, 2); }", "t.cl:1:42: error: float4 needs 4 values"},
        {"kernel void k(int *x) {}", "t.cl:1:20: error: a kernel's pointer parameter must be global"},
        {"#include \"absent.h\"", "t.cl:1:1: error: cannot find 'absent.h'"},
        {"#if 1\nkernel void k() {}", "t.cl:1:1: error: this #if has no #endif"},
        {"\xFF\xFEk", "saved as UTF-16"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_null(yoke_compile(context, cases[i][0], YOKE_COMPILE_OPTIONS(.name = "t.cl")));
        assert_refused(yoke_error_status(), YOKE_ERROR_COMPILE, cases[i][1]);
    }
    assert_null(yoke_compile_file(context, "no such.cl", NULL));
    assert_refused(yoke_error_status(), YOKE_ERROR_FILE, "cannot open 'no such.cl'");
}

static void files_from_windows_and_options_work(void **unused) {
    (void)unused;
    write_scratch("b.h", "\xEF\xBB\xBF#define B \\\r\n 20\r\n");
    const char *path = write_scratch(
        "k.cl", "\xEF\xBB\xBF#include <b.h>\r\n// note\r\nkernel void k(global int *x) { *x = A + B + C; }\r\n");
    const char *folder = scratch_path("");
    char options[300];
    snprintf(options, sizeof options, "-D A=1 -DC=\"300 + 0\" -I \"%s\" -cl-mad-enable -w", folder);
    assert_int_equal(first_value(yoke_compile_file(context, path, YOKE_COMPILE_OPTIONS(.opencl_options = options))),
                     321);
    assert_int_equal(
        first_value(yoke_compile_file(context, path,
                                      YOKE_COMPILE_OPTIONS(.defines = (const char *[]){"A", "C=400", NULL},
                                                           .include_dirs = (const char *[]){folder, NULL}))),
        421);
    assert_null(yoke_compile_file(context, path, YOKE_COMPILE_OPTIONS(.opencl_options = "--load x")));
    assert_contains(yoke_error(), "'--load' is not an OpenCL option");
}

static void an_edited_header_is_never_stale(void **unused) {
    (void)unused;
    write_scratch("outer.h", "#include \"inner.h\"\n");
    write_scratch("stale.cl", "#include \"outer.h\"\nkernel void k(global int *x) { *x = VALUE; }\n");
    for (int value = 1; value <= 2; value++) {
        utime(write_scratch("inner.h", value == 1 ? "#define VALUE 1\n" : "#define VALUE 2\n"),
              &(struct utimbuf){1, 1});
        assert_int_equal(first_value(yoke_compile_file(context, scratch_path("stale.cl"), NULL)), value);
    }
}

static void signatures_and_limits_can_be_asked_for(void **unused) {
    (void)unused;
    yoke_program *p =
        compile_or_fail(context,
                        "typedef struct { float3 at; uint id; } body;\n"
                        "__attribute__((reqd_work_group_size(8, 2, 1)))\n"
                        "kernel void k(global const body *a, constant uchar4 *b, local double *c, long d) {}",
                        NULL);
    const yoke_kernel_info *k = yoke_kernel_at(p, 0);
    assert_true(yoke_kernel_count(p) == 1 && k == yoke_kernel_find(p, "k") && k->param_count == 4 &&
                k->required_local[1] == 2);
    assert_string_equal(k->params[0]->type_name, "body");
    const yoke_member_info *const *members = k->params[0]->layout->members;
    assert_true(members[0]->count == 4 && members[1]->offset == 16 && members[1]->type == YOKE_U32);
    assert_ok(yoke_kernel_prepare(p, "k"));
    assert_refused(yoke_kernel_prepare(p, "j"), YOKE_ERROR_ARGUMENT, "no kernel 'j'");
    assert_true(k->params[0]->element_size == 32 && k->params[0]->is_const && k->params[0]->type == YOKE_STRUCT);
    assert_true(k->params[1]->kind == YOKE_PARAM_CONSTANT && k->params[1]->lanes == 4 && k->params[1]->type == YOKE_U8);
    assert_true(k->params[2]->kind == YOKE_PARAM_LOCAL && k->params[3]->kind == YOKE_PARAM_VALUE &&
                k->params[3]->type == YOKE_I64);
    yoke_group_limits limits = {.size = sizeof limits};
    assert_ok(yoke_kernel_limits(p, "k", YOKE_ALL_DEVICES, &limits));
    assert_true(limits.items >= 16 && limits.extent[0] >= 8 && limits.local_free >= 16384);
    yoke_program_release(p);
}

static void source_that_only_the_driver_reads_runs_whole(void **unused) {
    (void)unused;
    yoke_program *p = compile_or_fail(
        context,
        "kernel void k(global int *x, int k) { x[get_global_id(0) - 5] += __builtin_popcount(k) + get_global_id(0); }",
        NULL);
    for (int on_cpu = 0; on_cpu < 2; on_cpu++) {
        int x[100] = {0};
        assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "k", .global = {100}, .offset = {5}, .chunks = 4,
                                          .devices = on_cpu ? "cpu" : "sim", YOKE_ARGS(yoke_host(x, 100), 7))));
        for (int i = 0; i < 100; i++) assert_int_equal(x[i], i + 8);
        assert_contains(yoke_last_report()->why_whole, "<source>:1:");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selectors_add_and_remove),
        cmocka_unit_test(wrong_selectors_are_explained),
        cmocka_unit_test(a_program_may_open_its_own_list),
        cmocka_unit_test(errors_point_into_the_users_text),
        cmocka_unit_test(files_from_windows_and_options_work),
        cmocka_unit_test(an_edited_header_is_never_stale),
        cmocka_unit_test(signatures_and_limits_can_be_asked_for),
        cmocka_unit_test(source_that_only_the_driver_reads_runs_whole),
    };
    context = yoke_open("sim,cpu");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    yoke_close(context);
    return failed;
}
