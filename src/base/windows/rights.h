/* Who may use a file. */
#pragma once

#include "wide.h"

SECURITY_DESCRIPTOR *rights_of(const char *path); /* or NULL; the caller frees it */

/* Only this user, the administrators and the system can write to a private folder. */
bool make_private_folder(const wchar_t *path); /* sets errno */
bool is_private_folder(const wchar_t *path);
