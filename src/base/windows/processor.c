/* The host's processor: what it is, and how much of it the process may use. */
#include <windows.h>

#include <intrin.h>
#include <stdatomic.h>

#include "base/os.h"
#include "locks.h"

static DWORD_PTR affinity;
static unsigned cores, in_all_groups; /* the latter is 0 if the process keeps to one group */

/* In hundredths of a percent of the whole machine. */
static unsigned job_quota(unsigned machine) {
    struct {
        DWORD flags, rate;
    } limit = {0};
    enum { CPU_RATE_CONTROL = 15, ENABLED = 1, HARD_CAP = 4, MIN_MAX_RATE = 16 };
    QueryInformationJobObject(NULL, (JOBOBJECTINFOCLASS)CPU_RATE_CONTROL, &limit, sizeof limit, NULL);
    if (!(limit.flags & ENABLED) || !(limit.flags & (HARD_CAP | MIN_MAX_RATE))) return machine;
    return (unsigned)divide_up((uint64_t)machine * (limit.flags & MIN_MAX_RATE ? HIWORD(limit.rate) : limit.rate),
                               10000);
}

/* Both masks are 0 once a process has threads in several groups. */
static void find_cores(void) {
    DWORD_PTR of_group = 0;
    unsigned machine = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    GetProcessAffinityMask(GetCurrentProcess(), &affinity, &of_group);
    if (affinity == of_group && GetActiveProcessorGroupCount() > 1) in_all_groups = machine;
    unsigned usable = affinity == of_group ? machine : (unsigned)__builtin_popcountll(affinity),
             quota = job_quota(machine);
    cores = CLAMP(usable, 1, quota);
}

unsigned os_cores(void) {
    static os_once once;
    run_once(&once, find_cores);
    return cores;
}

uint64_t os_affinity(void) { return os_cores() ? affinity : 0; }

/* Before Windows 11, a thread stays in its maker's group of at most 64. Each new one is dealt the next core's group. */
void os_use_all_cores(void) {
    static atomic_uint turn;
    if (!os_cores() || !in_all_groups) return;
    WORD group = 0;
    for (unsigned core = turn++ % in_all_groups; core >= GetActiveProcessorCount(group); group++)
        core -= GetActiveProcessorCount(group);
    GROUP_AFFINITY all = {UINT64_MAX >> (64 - GetActiveProcessorCount(group)), .Group = group};
    SetThreadGroupAffinity(GetCurrentThread(), &all, NULL);
}

uint64_t os_memory(void) {
    MEMORYSTATUSEX machine = {.dwLength = sizeof machine};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job = {0};
    GlobalMemoryStatusEx(&machine);
    QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL);
    uint64_t bytes = machine.ullTotalPhys;
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY) bytes = MIN(bytes, job.JobMemoryLimit);
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY)
        bytes = MIN(bytes, job.ProcessMemoryLimit);
    return bytes;
}

void os_describe_processor(processor *out) {
    int brand[13] = {0}, vendor[4], features[3][4];
    for (int i = 0; i < 3; i++) __cpuid(brand + 4 * (ptrdiff_t)i, (int)0x80000002 + i);
    __cpuid(vendor, 0);
    __cpuid(features[0], 1);
    __cpuidex(features[1], 7, 0);
    __cpuid(features[2], (int)0x80000001);
    features[0][1] = 0; /* which core asked */
    *out = (processor){.identity = hash_bytes(features, sizeof features), .memory = os_memory()};
    const char *name = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(name);
    while (length && name[length - 1] == ' ') length--;
    os_format(out->name, sizeof out->name, "%.*s", length ? length : 3, length ? name : "CPU");
    memcpy(out->vendor, (int[]){vendor[1], vendor[3], vendor[2]}, 3 * sizeof(int));
}
