/* Starting a program. Windows gives it one line of text, from which it takes its own arguments. */
#pragma once

#include "wide.h"

/* It inherits the three standard streams that are given, and no other handle. Sets errno. */
bool spawn(const char *program, const char *const *args, const HANDLE streams[3], DWORD flags,
           PROCESS_INFORMATION *child);

/* Returns its exit status, and closes its handles. */
DWORD await_child(const PROCESS_INFORMATION *child);

/* Calls `visit` with each absolute folder of PATH, until it returns true. */
void each_on_path(bool (*visit)(void *user, const char *folder), void *user);
