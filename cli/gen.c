/* yoke gen */
#include "command.h"

yoke_status generate_files(const command *c) {
    if (c->words.count != 1)
        return fail(YOKE_ERROR_ARGUMENT, "'yoke gen' takes one file. The compiler and its flags follow '--'.");
    return generate_code(&(generation){c->words.items[0], c->folder ? c->folder : ".", c->flags_file, c->rest,
                                       c->defines.items, c->include_dirs.items, c->math});
}
