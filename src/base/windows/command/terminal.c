#include <windows.h>

#include "base/command.h"
#include "console.h"

static UINT code_page_before;
static DWORD mode_before;
static bool has_escapes;

static HANDLE errors(void) { return GetStdHandle(STD_ERROR_HANDLE); }
static bool is_console(HANDLE stream) { return GetConsoleMode(stream, &(DWORD){0}); }

void console_prepare(void) {
    if (!is_console(errors()) && !is_console(GetStdHandle(STD_OUTPUT_HANDLE))) return;
    if (atexit(console_restore)) return;
    code_page_before = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    has_escapes = GetConsoleMode(errors(), &mode_before) &&
                  SetConsoleMode(errors(), mode_before | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void console_restore(void) {
    if (code_page_before) SetConsoleOutputCP(code_page_before);
    if (has_escapes) SetConsoleMode(errors(), mode_before);
    code_page_before = has_escapes = 0;
}

terminal find_terminal(void) {
    HANDLE out = GetStdHandle(STD_OUTPUT_HANDLE);
    return (terminal){is_console(errors()), has_escapes, is_console(out) || GetFileType(out) == FILE_TYPE_PIPE};
}

bool is_in_foreground(void) { return true; }

int terminal_columns(void) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(errors(), &screen) ? screen.srWindow.Right - screen.srWindow.Left + 1 : 80;
}

void terminal_write(const char *bytes, size_t size) { WriteFile(errors(), bytes, (DWORD)size, &(DWORD){0}, NULL); }
