/* Living in a host's process: its output, and its exit. */
#include "host.h"

#include <stdio.h>

#include "base/os.h"
#include "base/pool.h"
#include "wide.h"

/* Of a DLL that is loaded already; or NULL. */
static any_function function_of(const wchar_t *library, const char *name) {
    HMODULE module = GetModuleHandleW(library);
    return module ? (any_function)GetProcAddress(module, name) : NULL;
}

/* The host may use any of these C libraries, and each has its own stdout and its own handlers for exit(). */
static const struct {
    const wchar_t *file;
    const char *at_exit;
} c_libraries[] = {{L"msvcrt.dll", "_onexit"}, {L"ucrtbase.dll", "_crt_atexit"}, {L"ucrtbased.dll", "_crt_atexit"}};

static void flush_hosts_output(void) {
    fflush(stdout);
    for (size_t i = 0; i < COUNT_OF(c_libraries); i++) {
        void *(*stream)(unsigned) = (void *(*)(unsigned))function_of(c_libraries[i].file, "__acrt_iob_func");
        if (stream) ((int (*)(void *))function_of(c_libraries[i].file, "fflush"))(stream(1));
    }
}

void os_print(const char *text, size_t length) {
    flush_hosts_output();
    HANDLE out = GetStdHandle(STD_OUTPUT_HANDLE);
    DWORD done;
    wchar_t *wide = GetConsoleMode(out, &done) ? NEW(wchar_t, length) : NULL;
    if (wide)
        WriteConsoleW(out, wide, (DWORD)MultiByteToWideChar(CP_UTF8, 0, text, (int)length, wide, (int)length), &done,
                      NULL);
    else
        WriteFile(out, text, (DWORD)length, &done, NULL);
    mem_free(wide);
}

__declspec(dllimport) BOOLEAN NTAPI RtlDllShutdownInProgress(void);

thread_loss os_lost_threads(void) { return RtlDllShutdownInProgress() ? LOST_IN_EXIT : NO_THREAD_LOST; }

yoke_status os_enter(void) {
    if (!os_lost_threads()) return YOKE_OK;
    return fail(YOKE_ERROR_FORKED,
                "the process is exiting, and Windows has ended Yoke's threads. Make this call before "
                "main() returns, not from a DLL's destructor.");
}

static void (*_Atomic exit_hook)(void);
static atomic_uint left;
static HANDLE _Atomic leavers[1024];

void note_thread_end(void) {
    unsigned place = left++;
    if (place < COUNT_OF(leavers)) leavers[place] = OpenThread(SYNCHRONIZE, false, GetCurrentThreadId());
}

/* The wait is bounded, since a thread cannot end while the loader's lock is held. */
static void dismiss_threads(void) {
    size_t count = pool_dismiss();
    double deadline = os_now() + 1;
    for (size_t i = 0; i < MIN(count, COUNT_OF(leavers)); i++)
        while (os_now() < deadline && (!leavers[i] || WaitForSingleObject(leavers[i], 10) == WAIT_TIMEOUT)) Sleep(0);
}

static int wind_down(void) {
    if (os_lost_threads()) return 0;
    if (exit_hook) exit_hook();
    dismiss_threads();
    return 0;
}

/* A DLL's own atexit() is too late: Windows has ended the threads by then, and one that was inside a driver can hang
 * that driver's clean-up. */
static void register_hook(void) {
    for (size_t i = 0; i < COUNT_OF(c_libraries); i++) {
        any_function at_exit = function_of(c_libraries[i].file, c_libraries[i].at_exit);
        if (at_exit) ((void (*)(int (*)(void)))at_exit)(wind_down);
    }
}

void watch_for_exit(void) {
    static os_once once;
    run_once(&once, register_hook);
}

void os_on_exit(void (*quiesce)(void)) {
    if (!exit_hook && !atomic_exchange(&exit_hook, quiesce)) watch_for_exit();
}
