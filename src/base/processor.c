/* The host's processor: what it is, how much of it the process may use, and its floating-point modes. */
#include <gnu/libc-version.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/os.h"

/* Reads up to two numbers. A word such as "max", or a negative number, counts as 0. */
static void read_numbers(const char *folder, const char *name, uint64_t *first, uint64_t *second) {
    char line[1200], *rest;
    os_format(line, sizeof line, "%s/%s", folder, name);
    FILE *file = fopen(line, "re");
    if (!file) return;
    if (fgets(line, sizeof line, file) && *line != '-') {
        *first = strtoull(line, &rest, 10);
        if (second) *second = strtoull(rest, NULL, 10);
    }
    fclose(file);
}

/* The tightest limit of the group and its ancestors, in either version of cgroups. */
static uint64_t quota_of(const char *root, const char *group) {
    char folder[1100];
    uint64_t cores = UINT32_MAX;
    os_format(folder, sizeof folder, "%s%.*s", root, (int)strcspn(group, "\n"), group);
    for (; strlen(folder) >= strlen(root); *strrchr(folder, '/') = 0) {
        uint64_t quota = 0, period = 0;
        read_numbers(folder, "cpu.max", &quota, &period);
        read_numbers(folder, "cpu.cfs_quota_us", &quota, NULL);
        read_numbers(folder, "cpu.cfs_period_us", &period, NULL);
        if (quota && period) cores = MIN(cores, divide_up(quota, period));
    }
    return cores;
}

static unsigned quota_cores(void) {
    char line[1024];
    uint64_t cores = UINT32_MAX;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    while (groups && fgets(line, sizeof line, groups)) {
        bool is_unified = starts_with(line, "0::");
        if (!strchr(line, '/') || !(is_unified || strstr(line, ":cpu,") || strstr(line, ":cpu:"))) continue;
        uint64_t quota = quota_of(is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu", strchr(line, '/'));
        cores = MIN(cores, quota);
    }
    if (groups) fclose(groups);
    return (unsigned)cores;
}

unsigned os_cores(void) {
    static atomic_uint known;
    if (known) return known;
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&allowed);
    unsigned quota = quota_cores();
    known = CLAMP((unsigned)cores, 1U, quota);
    return known;
}

uint64_t os_affinity(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 0 : hash_bytes(&allowed, sizeof allowed);
}

void os_describe_processor(processor *out) {
    *out = (processor){"CPU", "unknown vendor", .memory = (uint64_t)(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
    digest identity = digest_text((digest){0}, gnu_get_libc_version());
    char line[4096];
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && fgets(line, sizeof line, file) && *line != '\n') {
        const char *value = strstr(line, ": ") ? strstr(line, ": ") + 2 : "";
        int length = (int)strcspn(value, "\n");
        if (starts_with(line, "model name") && !starts_with(value, "unknown"))
            os_format(out->name, sizeof out->name, "%.*s", length, value);
        if (starts_with(line, "vendor_id")) os_format(out->vendor, sizeof out->vendor, "%.*s", length, value);
        if (starts_with(line, "flags") || starts_with(line, "Features")) identity = digest_text(identity, value);
    }
    if (file) fclose(file);
    out->identity = identity.low;
}

/* <fenv.h> would also save the x87 unit, which costs as much as a small launch. */
#ifdef __x86_64__
float_state os_default_floats(void) {
    float_state before = {__builtin_ia32_stmxcsr()};
    __builtin_ia32_ldmxcsr(0x1f80);
    return before;
}

void os_restore_floats(float_state before) { __builtin_ia32_ldmxcsr((unsigned)before.bits); }
#else
float_state os_default_floats(void) {
    float_state before;
    __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, xzr" : "=r"(before.bits));
    return before;
}

void os_restore_floats(float_state before) { __asm__ volatile("msr fpcr, %0" : : "r"(before.bits)); }
#endif
