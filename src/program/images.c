#include "program/images.h"

#include "lang/source_limits.h"

/* In a list that only grows, so that launches read it without a lock. */
typedef struct image_program {
    struct image_program *next;
    yoke_program *program;
    bool is_vast;
    pixel_format formats[];
} image_program;

static yoke_program *find_made(const kernel_memory *k, image_formats formats) {
    for (const image_program *i = k->image_programs; i; i = i->next)
        if (i->is_vast == formats.is_vast && !memcmp(i->formats, formats.items, formats.count * sizeof(pixel_format)))
            return i->program;
    return NULL;
}

static yoke_program *compile_for(const yoke_program *p, arena *a, const variant *v, const unit_kernel *kernel,
                                 image_formats formats) {
    jmp_buf escape;
    a->escape = &escape;
    if (setjmp(escape)) return NULL;
    return program_derive(p, write_image_text(a, v->unit, kernel, formats));
}

static yoke_program *make(const yoke_program *p, const variant *v, const unit_kernel *kernel, image_formats formats) {
    kernel_memory *k = memory_of(v, kernel);
    image_program *made = (image_program *)NEW(char, sizeof *made + formats.count * sizeof(pixel_format));
    if (!made) return NULL;
    arena scratch = {0};
    *made = (image_program){k->image_programs, compile_for(p, &scratch, v, kernel, formats), formats.is_vast};
    arena_release(&scratch);
    if (!made->program) return mem_free(made), NULL;
    memcpy(made->formats, formats.items, formats.count * sizeof(pixel_format));
    k->image_programs = made;
    return made->program;
}

yoke_program *program_for_images(yoke_program *p, variant *v, const unit_kernel *kernel, image_formats formats) {
    yoke_program *found = find_made(memory_of(v, kernel), formats);
    if (found) return found;
    lock(&p->checking);
    found = find_made(memory_of(v, kernel), formats);
    if (!found) found = make(p, v, kernel, formats);
    unlock(&p->checking);
    return found;
}

yoke_program *program_to_ask(yoke_program *p, const char *name) {
    p = program_for(p, name);
    const unit_kernel *kernel = name ? unit_find_kernel(p->main->unit, name) : NULL;
    if (!kernel || !needs_image_text(kernel)) return p;
    const image_program *latest = memory_of(p->main, kernel)->image_programs;
    if (latest) return latest->program;
    pixel_format floats[MOST_PARAMS];
    image_formats formats = {floats, count_images(kernel), false};
    for (size_t i = 0; i < formats.count; i++) floats[i] = (pixel_format){.type = YOKE_F32, .channels = 4};
    return program_for_images(p, p->main, kernel, formats);
}

void release_image_programs(kernel_memory *k) {
    for (image_program *i = k->image_programs, *next; i; i = next) {
        next = i->next;
        program_release(i->program);
        mem_free(i);
    }
}
