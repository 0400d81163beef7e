/* The program is a child. It shares the console, so Ctrl+C reaches it by itself. */
#include <errno.h>

#include "base/command.h"
#include "base/os.h"
#include "base/process.h"
#include "console.h"
#include "spawn.h"

/* A child inherits this folder, and looks there before System32. It has the platform under the loader's name. A loader
 * that lies beside the program comes first, and is told by the variable. */
static yoke_status point_loaders(const char *folder) {
    char *platform = mem_format("%s\\OpenCL.dll", folder);
    wchar_t *wide = widen(folder);
    yoke_status status = YOKE_OK;
    if (platform && !file_exists(platform))
        status = fail(YOKE_ERROR_FILE, "Yoke's OpenCL platform is missing: there is no '%s'", platform);
    else if (!platform || !wide || !SetDllDirectoryW(wide) || !set_variable("OCL_ICD_FILENAMES", platform))
        status = fail_memory();
    mem_free(platform);
    mem_free(wide);
    return status;
}

/* The platform reaches the real drivers through System32's loader, so it needs no list. This process must not take the
 * program's trace for itself. */
yoke_status show_only_platform(driver_lister *list, const char *selector) {
    const char *trace = os_variable("YOKE_TRACE"), *own = os_library_path(NULL);
    if (trace && !set_variable("YOKE_TRACE", "")) return fail_memory();
    char *drivers = list(selector);
    if (!drivers) return yoke_error_status();
    mem_free(drivers);
    if (trace) TRY(set_path_variable("YOKE_TRACE", trace));
    char *folder = mem_format("%.*syoke-opencl", (int)(base_name(own) - own), own);
    yoke_status status = folder ? point_loaders(folder) : YOKE_ERROR_MEMORY;
    mem_free(folder);
    return status;
}

yoke_status set_path_variable(const char *name, const char *path) {
    wchar_t *wide = wide_path(path);
    char *full = wide ? narrow_path(wide) : NULL;
    bool is_set = full && set_variable(name, full);
    mem_free(wide);
    mem_free(full);
    return is_set ? YOKE_OK : fail_memory();
}

static BOOL leave_to_child(DWORD event) { return (void)event, true; }

/* So that ending this process ends the program, though not what that has started. */
static void tie(HANDLE child) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (job && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
        AssignProcessToJobObject(job, child);
}

/* As cmd.exe does, it looks in the current folder first. */
static char *find_program(const char *name) {
    char *here = mem_format("%s%s", base_name(name) == name ? ".\\" : "", name),
         *path = here ? program_find(here) : NULL;
    if (!path && here && file_exists(here)) return here;
    mem_free(here);
    return path ? path : program_find(name);
}

int become_program(const char *const *args) {
    HANDLE streams[] = {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                        GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION child;
    char *path = find_program(*args);
    if (!path) return ENOENT;
    console_restore();
    bool has_started = spawn(path, args, streams, CREATE_SUSPENDED, &child);
    mem_free(path);
    if (!has_started) return errno;
    SetConsoleCtrlHandler(leave_to_child, true);
    tie(child.hProcess);
    ResumeThread(child.hThread);
    ExitProcess(await_child(&child));
}
