/* yoke exec */
#include <errno.h>
#include <stdlib.h>

#include "base/descriptor.h"
#include "command.h"
#include "output.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 }; /* as from a shell */

/* The context stays open: the process that asks does nothing else with the devices. */
static char *list_drivers(const char *selector) {
    char *all = yoke_open(selector) ? mem_format(":") : NULL;
    for (size_t i = 0; all && opencl_driver_at(i); i++) {
        char *longer = mem_format("%s%s:", all, opencl_driver_at(i));
        mem_free(all);
        all = longer;
    }
    return all;
}

static yoke_status set(const char *name, const char *value) {
    return set_variable(name, value) ? YOKE_OK : fail_memory();
}

yoke_status exec_program(const command *c) {
    if (!*c->rest) return fail(YOKE_ERROR_ARGUMENT, "'yoke exec' needs a program to run");
    TRY(show_only_platform(list_drivers, c->devices));
    TRY(set("YOKE_EXEC", "1"));
    if (c->devices) TRY(set("YOKE_DEVICES", c->devices));
    if (c->wants_summary) TRY(set("YOKE_SUMMARY", "1"));
    if (c->trace) TRY(check_writable(c->trace));
    if (c->trace) TRY(set_path_variable("YOKE_TRACE", c->trace));
    int code = become_program(c->rest);
    fprintf(stderr, "yoke: cannot run '%s': %s\n", *c->rest, reason_of(code));
    _Exit(code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
