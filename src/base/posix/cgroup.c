#include "base/posix/cgroup.h"

#include <stdio.h>
#include <stdlib.h>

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

/* The tightest limits of the group and its ancestors. */
static void narrow(cgroup_limits *all, const char *root, const char *mount, const char *group) {
    char folder[1100];
    size_t least = (size_t)os_format(NULL, 0, "%s/%s", root, mount);
    os_format(folder, sizeof folder, "%s/%s%s", root, mount, group);
    for (; strlen(folder) >= least; *strrchr(folder, '/') = 0) {
        uint64_t quota = 0, period = 0, memory = 0;
        read_numbers(folder, "cpu.max", &quota, &period);
        read_numbers(folder, "cpu.cfs_quota_us", &quota, NULL);
        read_numbers(folder, "cpu.cfs_period_us", &period, NULL);
        read_numbers(folder, "memory.max", &memory, NULL);
        read_numbers(folder, "memory.limit_in_bytes", &memory, NULL);
        if (quota && period) all->cores = MIN(all->cores, divide_up(quota, period));
        if (memory) all->memory = MIN(all->memory, memory);
    }
}

/* A line is "number:controllers:group". Version 2 names no controller. Version 1 mounts them under their list, in some
 * order, and usually links each one's own name to that. */
cgroup_limits read_cgroup_limits(const char *list, const char *root) {
    cgroup_limits all = {UINT64_MAX, UINT64_MAX};
    char line[1024];
    FILE *groups = fopen(list, "re");
    while (groups && fgets(line, sizeof line, groups)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (!group) continue;
        narrow(&all, root, controllers, group);
        if (same_text(controllers, "cpuacct,cpu")) narrow(&all, root, "cpu,cpuacct", group);
        if (strchr(controllers, ','))
            while (controllers) narrow(&all, root, strsep(&controllers, ","), group);
    }
    if (groups) fclose(groups);
    return all;
}
