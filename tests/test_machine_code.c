/* The CPU device's own code generator: its pages, its settings, and what only it spells out. Yoke reads its variables
 * once and does not survive a fork, so each test is a child. */
#include "base/code_pages.h"
#include "base/native.h"
#include "base/process.h"
#include "program/lower.h"
#undef fail /* cmocka has its own */
#include "support/support.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const models[] = {"native", "x86-64", "haswell", "skylake-avx512"};

static void in_child(void (*body)(void), const char *variable, const char *value) {
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        setenv("OCL_ICD_VENDORS", "/nowhere", 1);
        unsetenv("YOKE_CC"), unsetenv("YOKE_CFLAGS");
        if (variable) setenv(variable, value, 1);
        body();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static yoke_status count_up(yoke_context *cpu) {
    int x[100] = {0};
    yoke_program *p = yoke_compile(
        cpu, SOURCE(kernel void count_up(global int *x) { x[get_global_id(0)] = get_global_id(0) + 1; }), NULL);
    yoke_status status = YOKE_RUN(p, "count_up", 100, yoke_host(x, 100));
    for (int i = 0; i < 100 && !status; i++) assert_int_equal(x[i], i + 1);
    return status;
}

static bool has_line_with(const char *path, const char *part) {
    char line[1024];
    bool is_found = false;
    FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file)) is_found |= strstr(line, part) != NULL;
    if (file) fclose(file);
    return is_found;
}

static void run_sealed(void) {
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    unlink(path);
    yoke_context *cpu = open_or_fail("cpu");
    assert_contains(yoke_device_at(cpu, 0)->driver, "with its own");
    assert_ok(count_up(cpu));
    assert_false(has_line_with("/proc/self/maps", " rwx"));
    assert_int_equal(has_line_with(path, " count_up\n"), getenv("YOKE_PERF_MAP") != NULL);
    unlink(path);
}

static void it_needs_no_compiler_and_seals_its_pages(void **state) { (void)state, in_child(run_sealed, "PATH", ""); }
static void perf_can_name_a_kernel(void **state) { (void)state, in_child(run_sealed, "YOKE_PERF_MAP", "1"); }

/* As systemd's MemoryDenyWriteExecute does. */
static void forbid_generated_code(void) {
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
                                  BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
                                  BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    assert_int_equal(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    assert_int_equal(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                             &(struct sock_fprog){COUNT(rules), rules}),
                     0);
}

static void run_forbidden(yoke_context *cpu) {
    if (is_on_path("cc")) return assert_int_equal(count_up(cpu), YOKE_OK);
    assert_int_not_equal(count_up(cpu), YOKE_OK);
    assert_contains(yoke_error(), "forbids this process to run generated code");
    assert_contains(yoke_error(), "gcc or clang");
}

static void forbid_first(void) { forbid_generated_code(), run_forbidden(yoke_open("cpu")); }

static void forbid_later(void) {
    yoke_context *cpu = open_or_fail("cpu");
    forbid_generated_code();
    run_forbidden(cpu);
}

static void where_it_is_forbidden_the_compiler_takes_over(void **state) {
    (void)state;
    in_child(forbid_first, NULL, NULL);
    in_child(forbid_later, NULL, NULL);
    in_child(forbid_first, "PATH", "/nowhere");
    in_child(forbid_later, "PATH", "/nowhere");
}

/* By each of these as a constant and as an argument: out has an int's, a uint's, a long's and a ulong's quotient. */
// clang-format off
#define DIVISORS(X) X(1) X(-1) X(2) X(-8) X(3) X(7) X(-7) X(10) X(641) X(32767) X(65537) X(0x7fffffff) \
    X(-0x7fffffff - 1) X(0x123456789abcdef) X(-0x123456789abcdef)
// clang-format on
#define AS_TEXT(divisor) "BY(" #divisor "L)"
#define AS_NUMBER(divisor) divisor,

static void divide(void) {
    enum { ITEMS = 203, EACH = 5 };
    static const int64_t divisors[] = {DIVISORS(AS_NUMBER)};
    static uint64_t x[ITEMS], out[COUNT(divisors)][2][EACH][ITEMS];
    for (uint64_t i = 0, bits = 1; i < ITEMS; i++, bits = bits * 6364136223846793005U + 1)
        x[i] = i < 64 ? (UINT64_MAX >> i) - 1 : i < 128 ? -((uint64_t)1 << i % 64) + 1 : bits >> i % 40;
    yoke_program *p =
        compile_or_fail(open_or_fail("cpu"),
                        "#define PUT(q) *out = q, out += get_global_size(0);\n"
                        "#define OVER(y) PUT((int)x / (int)(y)) PUT((uint)x % (uint)(y)) PUT((long)x / (y)) PUT(x / "
                        "(y)) PUT((uint)(x & 32767) / (uint)(y))\n"
                        "#define BY(y) OVER(y) OVER(*by) by++;\n"
                        "kernel void k(global const ulong *all, global const long *by, global ulong *out) {"
                        "ulong x = all[get_global_id(0)]; out += get_global_id(0);" DIVISORS(AS_TEXT) "}",
                        NULL);
    assert_ok(YOKE_RUN(p, "k", ITEMS, yoke_host(x, ITEMS), yoke_host(divisors, COUNT(divisors)),
                       yoke_host(&out[0][0][0][0], sizeof out / 8)));
    for (size_t d = 0; d < 2 * COUNT(divisors); d++)
        for (size_t i = 0; i < ITEMS; i++) {
            int64_t y = divisors[d / 2];
            const uint64_t right[EACH] = {(uint64_t)(int32_t)((int64_t)(int32_t)x[i] / (int32_t)y),
                                          (uint32_t)x[i] % (uint32_t)y, (uint64_t)((int64_t)x[i] / y),
                                          x[i] / (uint64_t)y, (x[i] & 32767) / (uint32_t)y};
            for (int k = 0; k < EACH; k++) assert_int_equal(out[d / 2][d % 2][k][i], right[k]);
        }
}

/* More values than registers, which trade places around a loop. `steps` makes it as long as is wanted. */
static void mix(int steps) {
    enum { VALUES = 48, ITEMS = 37 };
    char *text = NULL;
    size_t length;
    FILE *source = open_memstream(&text, &length);
    fprintf(source, "kernel void k(global uint *x, int rounds) { uint t;");
    for (int v = 0; v < VALUES; v++) fprintf(source, "uint v%d = x[get_global_id(0)] + %d;", v, v);
    fprintf(source, "for (int r = 0; r < rounds; r++) { t = v0;");
    for (int v = 0; v < VALUES; v++) fprintf(source, v + 1 < VALUES ? "v%d = v%d;" : "v%d = t;", v, v + 1);
    for (int s = 0; s < steps; s++)
        fprintf(source, "v%d = (v%d ^ %du) + (v%d >> 3);\n", s * 7 % 40, s * 7 % 40, s + 1, s * 11 % VALUES);
    fprintf(source, "} t = 0;");
    for (int v = 0; v < VALUES; v++) fprintf(source, "t = t * 3 + v%d;", v);
    fprintf(source, "x[get_global_id(0)] = t; }");
    fclose(source);
    unsigned x[ITEMS];
    for (unsigned i = 0; i < ITEMS; i++) x[i] = i * i;
    assert_ok(YOKE_RUN(compile_or_fail(open_or_fail("cpu"), text, NULL), "k", ITEMS, yoke_host(x, ITEMS), 3));
    free(text);
    for (unsigned i = 0; i < ITEMS; i++) {
        unsigned v[VALUES + 1], sum = 0;
        for (unsigned k = 0; k < VALUES; k++) v[k] = i * i + k;
        for (int round = 0; round < 3; round++) {
            v[VALUES] = v[0];
            memmove(v, v + 1, VALUES * sizeof *v);
            for (unsigned s = 0; s < (unsigned)steps; s++)
                v[s * 7 % 40] = (v[s * 7 % 40] ^ (s + 1)) + (v[s * 11 % VALUES] >> 3);
        }
        for (int k = 0; k < VALUES; k++) sum = sum * 3 + v[k];
        assert_int_equal(x[i], sum);
    }
}

static void mix_briefly(void) { mix(0), mix(5), mix(300); }
static void mix_at_length(void) { mix(20000); }

static void quotients_are_exact(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(models); i++) in_child(divide, "YOKE_MARCH", models[i]);
}

static void spilled_values_come_back(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(models); i++) in_child(mix_briefly, "YOKE_MARCH", models[i]);
    in_child(mix_at_length, NULL, NULL);
}

static void call_as_windows_does(void) {
    static _Alignas(WIDEST_ALIGNMENT) char scratch[1 << 16];
    yoke_program *p = compile_or_fail(open_or_fail("cpu"), SOURCE(kernel void k(global float *x) {
                                          local float own[4];
                                          own[get_local_id(0)] = x[get_global_id(0)];
                                          barrier(CLK_LOCAL_MEM_FENCE);
                                          x[get_global_id(0)] = own[3 - get_local_id(0)] * 2;
                                      }),
                                      NULL);
    const gang_request request = {any_launch(0), 1, .target = &(x86_target){.convention = X86_WINDOWS}};
    arena a = {0};
    emitted code;
    char *pages;
    assert_ok(emit_kernel(&a, p->main, unit_find_kernel(p->main->unit, "k"), YOKE_MATH_STRICT, &request, &code));
    assert_ok(code_pages_make(&code.machine, "k", &pages));
    __attribute__((ms_abi)) void (*run)(const native_range *, float **, uint64_t, uint64_t, void *, void *);
    *(void **)&run = pages + code.machine.data_bytes;
    float x[] = {1, 2, 3, 4, 5, 6, 7, 8};
    run(&(native_range){{0}, {8, 1, 1}, {4, 1, 1}, {8, 1, 1}, {0}, {2, 1, 1}, 1}, (float *[]){x, NULL}, 0, 2, scratch,
        scratch + sizeof scratch / 2);
    for (int i = 0; i < 8; i++) assert_int_equal((int)x[i], 2 * ((i ^ 3) + 1));
}

static void it_can_follow_the_convention_of_windows(void **state) {
    (void)state, in_child(call_as_windows_does, NULL, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_needs_no_compiler_and_seals_its_pages),
                                       cmocka_unit_test(perf_can_name_a_kernel),
                                       cmocka_unit_test(where_it_is_forbidden_the_compiler_takes_over),
                                       cmocka_unit_test(quotients_are_exact),
                                       cmocka_unit_test(spilled_values_come_back),
                                       cmocka_unit_test(it_can_follow_the_convention_of_windows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
