/* The system's edge: text is UTF-16 there, and errors have codes of their own. */
#pragma once

#include <windows.h>

#include "base/alloc.h"

/* The caller frees what these give. NULL sets errno. */
wchar_t *widen(const char *text);
wchar_t *wide_path(const char *path); /* absolute, and marked so that it may be longer than MAX_PATH */
char *narrow(const wchar_t *text);
char *narrow_path(const wchar_t *path); /* without that mark */
char *module_path(HMODULE module);      /* NULL is the program */

/* An equal text that lasts as long as the process. Takes over the one given, which may be NULL. */
const char *lasting(char *text);

/* Returns `succeeded`. If it is false, errno is set from GetLastError(). */
bool with_errno(bool succeeded);

/* With every kind of sharing, so that it behaves as on other systems. Sets errno. */
HANDLE open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags, SECURITY_DESCRIPTOR *security);
