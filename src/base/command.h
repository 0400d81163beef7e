/* What the `yoke` command needs of the system, and the library does not. */
#pragma once

#include <stdio.h>

#include "base/file.h"

/* Gives the arguments as UTF-8, and makes the standard streams take that. NULL if there is no memory. */
char **start_process(int *argc, char **argv);

bool set_variable(const char *name, const char *value);
bool set_temporary_folder(const char *path);

bool same_file_name(const char *a, const char *b);
FILE *file_open_to_write(const char *path);
bool file_map(const char *path, blob *content); /* not followed by a zero byte; false for a pipe */
void file_unmap(blob content);

yoke_status open_mpi_library(void **library);

/* ---- The terminal, which is standard error's ---- */

typedef struct terminal {
    bool is_there, has_colour;
    bool shows_output; /* standard output goes there too, or may through a pipe */
} terminal;

terminal find_terminal(void);
bool is_in_foreground(void);

/* These two suit a signal handler. */
int terminal_columns(void);
void terminal_write(const char *bytes, size_t size);

/* ---- Ctrl+C and its like ---- */

/* `on_stop` runs on a thread of its own. `on_crash` runs as a signal handler, and the process then dies. */
yoke_status watch_for_stops(void (*on_stop)(void), void (*on_crash)(void));
bool is_asked_to_stop(void);
_Noreturn void stop_as_asked(void);            /* so that whoever started the process sees why it ended */
void folder_remove_if_empty(const char *path); /* suits a signal handler */

/* ---- yoke exec ---- */

/* Opens the devices, and gives their OpenCL drivers as ":PATH:PATH:"; or NULL after a failure. The caller frees it. */
typedef char *driver_lister(const char *selector);

/* For the programs that this process starts. */
yoke_status show_only_platform(driver_lister *list, const char *selector);
yoke_status set_path_variable(const char *name, const char *path); /* so that it holds in any folder */

/* Signals and the exit status are the program's. Returns only an errno. */
int become_program(const char *const *args);
