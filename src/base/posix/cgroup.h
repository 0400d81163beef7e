/* What a process's control groups allow it, in either version. */
#pragma once

#include "base/common.h"

typedef struct cgroup_limits {
    uint64_t cores, memory; /* UINT64_MAX for no limit */
} cgroup_limits;

/* `list` is a file like /proc/self/cgroup, and `root` is where the hierarchies are mounted. */
cgroup_limits read_cgroup_limits(const char *list, const char *root);

static inline cgroup_limits own_cgroup_limits(void) {
    return read_cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup");
}
