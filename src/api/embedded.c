/* Programs that `yoke gen` has put into the user's own. */
#include "program/program.h"

#include "base/os.h"
#include "yoke_embedded.h"

static yoke_program *find_embedded(yoke_context *c, const yoke_embedded *e) {
    lock(&c->monitor);
    yoke_program *p = ITEM(c->programs.first, yoke_program, link);
    while (p && p->embedded != e) p = ITEM(p->link.next, yoke_program, link);
    unlock(&c->monitor);
    return p;
}

yoke_program *yoke_embedded_program(yoke_context *c, const yoke_embedded *e) {
    if (!c || !e) return fail_null(c ? "embedded program" : "context"), NULL;
    if (os_enter()) return NULL;
    yoke_program *p = find_embedded(c, e);
    if (p) return p;
    lock(&c->embedding);
    p = find_embedded(c, e);
    if (!p)
        p = yoke_compile(c, e->source,
                         YOKE_COMPILE_OPTIONS(.math = e->math, .name = e->name, .format = YOKE_FORMAT_OPENCL_C));
    if (p) p->embedded = e;
    unlock(&c->embedding);
    return p;
}
