/* Sizes that are allowed but are seldom meant, as when commas group thousands. */
#include "command.h"

yoke_status check_sizes(const command *c, const yoke_program *program, const char *kernel) {
    uint32_t used = dimensions_used(program, kernel), given = c->dimensions;
    while (given > 1 && c->global[given - 1] == 1) given--;
    const char *text = c->global_text;
    bool is_empty = false;
    for (uint32_t d = 0; d < c->dimensions; d++) is_empty |= !c->global[d];
    if (has_thousands_only(text) && (is_empty || given > used))
        return fail(YOKE_ERROR_ARGUMENT, "--global %s gives %u dimensions, %s.%s", text, c->dimensions,
                    is_empty ? "and one of them has no items" : "which is more than the kernel uses",
                    comma_advice(text));
    warn_of_thousands("--global", text);
    if (c->local_text) warn_of_thousands("--local", c->local_text);
    if (c->offset_text) warn_of_thousands("--offset", c->offset_text);
    if (is_empty)
        print_warning("--global %s has a size of 0, so no item runs.", text);
    else if (given > used)
        print_warning("--global %s gives %u dimensions, but kernel '%s' uses %u, so several items do the same work.%s",
                      text, given, kernel, used, comma_advice(text));
    return YOKE_OK;
}
