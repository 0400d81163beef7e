#include "base/os.h"

#include <stdio.h>

#include "wide.h"

double os_now(void) {
    LARGE_INTEGER now, per_second;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&per_second);
    return (double)now.QuadPart / (double)per_second.QuadPart;
}

/* The finest timer takes about half a millisecond. */
#define SHORTEST_SLEEP 250e-6

void os_sleep(double seconds) {
    enum { HIGH_RESOLUTION = 2 };
    double until = os_now() + seconds;
    HANDLE timer =
        seconds > SHORTEST_SLEEP ? CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS) : NULL;
    if (timer &&
        SetWaitableTimer(timer, &(LARGE_INTEGER){.QuadPart = -(LONGLONG)(seconds * 1e7)}, 0, NULL, NULL, false))
        WaitForSingleObject(timer, INFINITE);
    if (timer) CloseHandle(timer);
    for (double left; (left = until - os_now()) > 0;) Sleep((DWORD)(left * 1e3));
}

void os_copy_variables(void) {} /* the system reads them under a lock */

const char *os_variable(const char *name) {
    wchar_t wide_name[128] = L"";
    MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, COUNT_OF(wide_name) - 1);
    DWORD count = GetEnvironmentVariableW(wide_name, NULL, 0);
    wchar_t *wide = count > 1 ? NEW(wchar_t, count) : NULL;
    char *value = wide && GetEnvironmentVariableW(wide_name, wide, count) == count - 1 ? narrow(wide) : NULL;
    mem_free(wide);
    return lasting(value);
}

/* libc.c keeps the locale from these. */
double os_parse_real(const char *text, char **end) { return strtod(text, end); }
float os_parse_float(const char *text, char **end) { return strtof(text, end); }

int os_format(char *text, size_t size, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(text, size, format, args);
    va_end(args);
    return length;
}

void os_signals_guard(void) {}
void os_signals_restore(void) {}
void os_signals_lend_division(void) {}
