#include "program/checked.h"

void checked_program_release(checked_program *c) {
    if (!c) return;
    if (c->program) program_release(c->program);
    arena_release(&c->arena);
    mem_free(c);
}

static yoke_status compile_checked(const yoke_program *p, const variant *v, checked_program *c) {
    jmp_buf escape;
    c->arena.escape = &escape;
    if (setjmp(escape)) return as_failure(yoke_error_status());
    c->text = write_checked_text(&c->arena, v->unit);
    c->program = program_derive(p, c->text.text);
    if (!c->program) return as_failure(yoke_error_status());
    c->program->is_checked = true;
    return YOKE_OK;
}

const checked_program *checked_copy(yoke_program *p, variant *v) {
    lock(&p->checking);
    checked_program *c = v->checked;
    if (!c && (c = NEW(checked_program, 1)) && compile_checked(p, v, c)) {
        checked_program_release(c);
        c = NULL;
    }
    v->checked = c;
    unlock(&p->checking);
    return c;
}
