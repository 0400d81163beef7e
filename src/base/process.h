/* Other programs, and the code that they make. */
#pragma once

#include "base/file.h"

/* The program's path, found as a shell would but never in a relative folder of $PATH; else NULL. The caller frees it.
 */
char *program_find(const char *name);
bool is_on_path(const char *name); /* with no default for a missing PATH */

/* Differs once the file has been replaced or changed. */
uint64_t program_version(const char *path);

/* Waits for it. Gives the start of what it printed. Its exit status is not looked at. */
yoke_status program_run(const char *const *args, const char *input, char *said, size_t room);

/* Runs `args` (ended by NULL; never a shell) with `input` as its standard input, and with "-o" and a path added. Gives
 * what it wrote there. If that is nothing, the message has what it printed. */
yoke_status program_translate(const char *const *args, const char *input, blob *output);

/* Loads a shared library from memory, so that no folder need allow execution. Not every system can. */
extern const bool can_load_code;
yoke_status code_load(const blob *code, void **library);
void code_unload(void *library);
