#include "support.h"

#include <ftw.h>
#include <unistd.h>

yoke_context *open_or_fail(const char *selector) {
    yoke_context *context = yoke_open(selector);
    assert_ok(!context);
    return context;
}

yoke_program *compile_or_fail(yoke_context *context, const char *source, const yoke_compile_options *options) {
    yoke_program *program = yoke_compile(context, source, options);
    assert_ok(!program);
    return program;
}

int *patterned_ints(size_t count) {
    int *values = calloc(count + 1, sizeof *values);
    if (!values) abort();
    for (size_t i = 0; i < count; i++) values[i] = (int)(i * 7 % 101);
    return values;
}

const char *class_of(const char *param) {
    const yoke_report *report = yoke_last_report();
    for (uint32_t i = 0; i < report->param_count; i++)
        if (strcmp(report->params[i]->name, param) == 0) return report->params[i]->class_name;
    return "absent";
}

static yoke_device_report totals(void) {
    const yoke_report *report = yoke_last_report();
    yoke_device_report sum = {0};
    for (uint32_t i = 0; i < report->device_count; i++) {
        sum.items += report->devices[i]->items > 0;
        sum.bytes_up += report->devices[i]->bytes_up;
        sum.bytes_down += report->devices[i]->bytes_down;
    }
    return sum;
}

uint32_t devices_that_worked(void) { return (uint32_t)totals().items; }
uint64_t bytes_up(void) { return totals().bytes_up; }
uint64_t bytes_down(void) { return totals().bytes_down; }

static char folder[] = "/tmp/yoke test XXXXXX";
static pid_t owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where) {
    (void)status, (void)kind, (void)where;
    return remove(path);
}

static void remove_folder(void) {
    if (getpid() == owner) nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static char paths[8][256];
    static unsigned next;
    if (!owner) {
        assert_non_null(mkdtemp(folder));
        owner = getpid();
        atexit(remove_folder);
    }
    char *path = paths[next++ % COUNT(paths)];
    snprintf(path, sizeof paths[0], "%s/%s", folder, name);
    return path;
}

const char *write_scratch(const char *name, const char *text) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    return path;
}

yoke_context *lineup;
static yoke_program *program;

static int hand_out_program(void **state) {
    *state = program;
    return 0;
}

int run_on_every_lineup(const char *source, const struct CMUnitTest *tests, size_t count) {
    static const char *const selectors[] = {"sim,sim,sim", "cpu", "cpu,sim", "gpu", "gpu,cpu"};
    yoke_context *gpus = yoke_open("gpu");
    const char *required = getenv("YOKE_TEST_REQUIRE");
    bool has_gpu = gpus || (required && (strstr(required, "gpu") || strstr(required, "cuda")));
    int failed = 0;
    for (size_t i = 0; i < COUNT(selectors); i++) {
        if (!has_gpu && strstr(selectors[i], "gpu")) {
            printf("Skipping %s: this machine has no GPU.\n", selectors[i]);
            continue;
        }
        printf("On %s:\n", selectors[i]);
        lineup = yoke_open(selectors[i]);
        program = yoke_compile(lineup, source, YOKE_COMPILE_OPTIONS(.name = "suite.cl"));
        if (!program) printf("%s\n", yoke_error());
        failed += program ? _cmocka_run_group_tests(selectors[i], tests, count, hand_out_program, NULL) : 1;
        yoke_close(lineup);
    }
    yoke_close(gpus);
    return failed;
}
