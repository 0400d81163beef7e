/* The command line, as read. */
#pragma once

#include "private.h"

enum { EXIT_WRONG_CALL = 2 };

typedef LIST(const char *) text_list;

typedef struct command {
    text_list words; /* what is not an option */
    text_list defines, include_dirs, saves, declarations;
    const char *devices, *emit, *report, *trace, *folder, *flags_file;
    const char *const *rest; /* for a verb that takes a command after "--"; ends with NULL */
    yoke_math math;
    bool verifies, uses_mpi, wants_json, wants_summary;
    const char *global_text, *local_text, *offset_text;
    uint32_t dimensions;
    uint64_t global[3], local[3], offset[3], chunks, repeat, shared_bytes;
    double time_limit;
} command;

/* Wrong calls fail with YOKE_ERROR_ARGUMENT. `allowed` has a letter for each option that the verb takes. With
 * '-' the verb takes a command after "--", and with '+' also at the first word that is no option. */
yoke_status read_command(int argc, char **argv, const char *allowed, command *out);
void command_release(command *c);
yoke_status read_count(const char *text, char terminator, const char *what, uint64_t *out);
void print_warning(const char *format, ...) PRINTF_LIKE(1);

/* For a message about a number such as 1,500: a sentence with a space in front. For other text, nothing. */
const char *comma_advice(const char *text);
bool has_thousands_only(const char *text); /* as in 1,024: no list has numbers that start with 0 */
void warn_of_thousands(const char *what, const char *list);

yoke_program *compile_for(const command *c, yoke_context *context,
                          yoke_cluster *cluster); /* for the cluster, if there is one */
yoke_status join_ranks(const command *c, yoke_cluster **cluster, bool *is_root);

yoke_status list_devices(const command *c);
yoke_status bench_devices(const command *c);
yoke_status check_file(const command *c);
generation generation_of(const command *c);
yoke_status generate_files(const command *c);
yoke_status exec_program(const command *c); /* returns only after a failure */
yoke_status run_kernel(const command *c);

/* sizes.c */
yoke_status check_sizes(const command *c, const yoke_program *program, const char *kernel);

/* help.c */
extern const char general_help[], devices_help[], bench_help[], check_help[], gen_help[], run_help[], exec_help[];

/* report.c */
void summarise(const yoke_report *report);
yoke_status write_report(const yoke_report *report, const char *path);
