/* yoke gen */
#include "command.h"

generation generation_of(const command *c) {
    return (generation){c->words.items[0], c->folder ? c->folder : ".", c->flags_file, c->rest,
                        c->defines.items,  c->include_dirs.items,       c->math};
}

yoke_status generate_files(const command *c) {
    if (c->words.count != 1)
        return fail(YOKE_ERROR_ARGUMENT, "'yoke gen' takes one file. The compiler and its flags follow '--'.");
    generation request = generation_of(c);
    return generate_code(&request);
}
