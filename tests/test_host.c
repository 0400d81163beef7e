/* What Yoke takes of the host: its cgroups' limits, and room for the cache. */
#include <sys/time.h>

#include "base/alloc.h"
#include "base/cache.h"
#include "base/callback.h"
#include "base/os.h"
#include "base/pool.h"
#include "base/posix/cgroup.h"
#undef fail /* cmocka has one too */
#include "support/support.h"

static void set(const char *folder, const char *name, const char *text) {
    char path[256];
    folder_make(scratch_path(folder), 0700);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    write_scratch(path, text);
}

static cgroup_limits limits_for(const char *list) {
    return read_cgroup_limits(write_scratch("list", list), scratch_path("root"));
}

static void cgroups_of_either_version_count(void **unused) {
    (void)unused;
    set("root/slice/job", "cpu.max", "max 100000\n");
    set("root/slice", "cpu.max", "250000 100000\n");
    set("root/slice/job", "memory.max", "1000000\n");
    set("root/slice", "memory.max", "max\n");
    assert_int_equal(limits_for("0::/slice/job\n").cores, 3);
    assert_int_equal(limits_for("0::/slice/job\n").memory, 1000000);
    assert_int_equal(limits_for("0::/\n").memory, UINT64_MAX);

    set("root/cpu,cpuacct", "cpu.cfs_quota_us", "200000\n");
    set("root/cpu,cpuacct", "cpu.cfs_period_us", "100000\n");
    set("root/memory/docker/abc", "memory.limit_in_bytes", "5000\n");
    assert_int_equal(limits_for("4:cpuacct,cpu:/docker/abc\n").cores, 2);
    assert_int_equal(limits_for("4:cpu,cpuacct:/docker/abc\n").cores, 2);
    assert_int_equal(limits_for("junk\n3:cpuset:/\n2:memory:/docker/abc\n").memory, 5000);
    assert_int_equal(limits_for("3:cpuset:/\n").cores, UINT64_MAX);
}

static bool is_cached(uint64_t key) {
    blob code = {0};
    bool found = cache_load((digest){key, 0}, &code);
    mem_free(code.bytes);
    return found;
}

/* A file's clock is coarser than this test. */
static void age(void *unused, const char *path) {
    (void)unused;
    struct timeval earlier = {(time_t)facts_of_file(path).changed_at - 10, 0};
    utimes(path, (struct timeval[]){earlier, earlier});
}

static void the_cache_keeps_what_was_used_last(void **unused) {
    (void)unused;
    static const char code[30000];
    set("cache", "notes.txt", "not Yoke's");
    setenv("YOKE_CACHE", scratch_path("cache"), true);
    setenv("YOKE_CACHE_MB", "1", true);
    for (uint64_t key = 0; key < 100; key++) {
        folder_each(scratch_path("cache"), "", age, NULL);
        cache_store((digest){key, 0}, code, sizeof code);
        assert_true(is_cached(0));
    }
    size_t kept = 0;
    for (uint64_t key = 0; key < 100; key++) kept += is_cached(key);
    assert_in_range(kept, 28, 33);
    assert_true(is_cached(99) && !is_cached(1));
    assert_true(file_exists(scratch_path("cache/notes.txt")));
}

extern char **environ;

static void read_variable(void *out) {
    const char *value = os_variable("YOKE_TESTED");
    *(const char *_Atomic *)out = value ? value : "unset";
}

static void set_variable_in_a_callback(void *out) {
    callback_scope scope = {0};
    callback_enter(&scope);
    setenv("YOKE_TESTED", "third", 1);
    os_copy_variables();
    callback_leave(&scope);
    read_variable(out);
}

static const char *as_a_pool_thread_reads_it(void) {
    const char *_Atomic value = NULL;
    assert_ok(pool_run(read_variable, (void *)&value));
    while (!value) os_sleep(1e-4);
    return value;
}

static void own_threads_read_a_copy_of_the_environment(void **unused) {
    (void)unused;
    setenv("YOKE_TESTED_TOO", "longer", 1);
    setenv("YOKE_TESTED", "first", 1);
    os_copy_variables();
    setenv("YOKE_TESTED", "second", 1);
    assert_string_equal(os_variable("YOKE_TESTED"), "second");
    assert_string_equal(as_a_pool_thread_reads_it(), "first");
    os_copy_variables();
    assert_string_equal(as_a_pool_thread_reads_it(), "second");
    unsetenv("YOKE_TESTED");
    os_copy_variables();
    assert_string_equal(as_a_pool_thread_reads_it(), "unset");
    const char *_Atomic value = NULL;
    assert_ok(pool_run(set_variable_in_a_callback, (void *)&value));
    while (!value) os_sleep(1e-4);
    assert_string_equal(value, "third");
    char **whole = environ;
    environ = NULL; /* as clearenv leaves it */
    os_copy_variables();
    environ = whole;
    assert_string_equal(as_a_pool_thread_reads_it(), "unset");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cgroups_of_either_version_count),
                                       cmocka_unit_test(the_cache_keeps_what_was_used_last),
                                       cmocka_unit_test(own_threads_read_a_copy_of_the_environment)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
