#include <signal.h>
#include <stdatomic.h>

#include "base/command.h"
#include "console.h"
#include "wide.h"

static atomic_bool is_asked;
static void (*stop_handler)(void), (*crash_handler)(void);

bool is_asked_to_stop(void) { return is_asked; }

/* By this status, a shell knows that its script should stop too. */
void stop_as_asked(void) {
    console_restore();
    TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
    abort();
}

void folder_remove_if_empty(const char *path) {
    wchar_t wide[2 * MAX_PATH];
    if (MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, COUNT_OF(wide))) RemoveDirectoryW(wide);
}

/* Windows starts a thread for it. */
static BOOL note_stop(DWORD event) {
    (void)event;
    if (!atomic_exchange(&is_asked, true)) stop_handler();
    return true;
}

static void note_abort(int number) {
    (void)number;
    crash_handler();
    console_restore(); // NOLINT(bugprone-signal-handler): abort() calls this on its own thread
}

static LONG note_crash(EXCEPTION_POINTERS *exception) {
    (void)exception;
    note_abort(0);
    return EXCEPTION_CONTINUE_SEARCH;
}

yoke_status watch_for_stops(void (*on_stop)(void), void (*on_crash)(void)) {
    stop_handler = on_stop;
    crash_handler = on_crash;
    SetUnhandledExceptionFilter(note_crash);
    signal(SIGABRT, note_abort);
    return SetConsoleCtrlHandler(note_stop, true) ? YOKE_OK : fail_memory();
}
