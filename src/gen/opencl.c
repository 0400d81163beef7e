/* Prints the sections as OpenCL C: with address spaces, and with a copy of a helper for each way that it is called. */
#include "gen/gen.h"
#include "lang/generic/generic.h"

typedef struct piece {
    generator *g;
    const token *first, *end;
    edit *edits;
} piece;

static edit *edit_of(const piece *p, const token *t) { return &p->edits[t - p->first]; }

static piece qualify(generator *g, token_run run, const instance *owner) {
    piece p = {g, g->device.items + run.first, g->device.items + run.end,
               ARENA_NEW(g->arena, edit, run.end - run.first)};
    named_space *all = ARENA_NEW(g->arena, named_space, owner->pointers.count);
    for (size_t i = 0; i < owner->pointers.count; i++)
        all[i] = (named_space){owner->pointers.items[i].type, space_of(owner->pointers.items[i].target)};
    spell_spaces(g->arena, p.first, p.end, p.edits, all, owner->pointers.count);
    return p;
}

static void print_run(writer *w, generator *g, token_run run, const instance *owner) {
    piece p = qualify(g, run, owner);
    if (p.first < p.end) write_tokens(w, p.first, p.end, p.edits);
}

static void add_insertions(const piece *p, const instance *own) {
    for (size_t i = 0; i < own->insertions.count; i++) {
        const insertion *added = &own->insertions.items[i];
        if (added->before < p->first || added->before >= p->end) continue;
        const char *text = edit_of(p, added->before)->instead;
        edit_of(p, added->before)->instead = FORMAT(p->g, "%s%s", added->text, text ? text : added->before->word->text);
    }
    /* A kernel's bool travels as a byte, but a caller on the device must convert to it as C does. */
    for (const token *t = p->first; own->section->is_kernel && !own->is_launched && t->word->code != '{'; t++)
        if (spells(t, "uchar")) edit_of(p, t)->instead = "bool";
}

static void print_instance(writer *w, generator *g, instance *own) {
    section *s = own->section;
    if (own->name) return;
    piece p = qualify(g, s->respelled, own);
    for (const call_site *c = own->calls.items; c < own->calls.items + own->calls.count; c++) {
        print_instance(w, g, c->callee);
        edit_of(&p, c->name)->instead = c->callee->name;
    }
    add_insertions(&p, own);
    writer text = {.arena = g->arena};
    write_tokens(&text, p.first, p.end, p.edits);
    own->text = text.text;
    for (size_t i = 0; !own->is_launched && !own->name && i < s->printed.count; i++)
        if (!s->printed.items[i]->is_launched && same_text(s->printed.items[i]->text, own->text))
            own->name = s->printed.items[i]->name;
    if (own->name) return;
    if (!s->printed.count) print_run(w, g, s->hoisted, own);
    bool keeps_name = s->is_kernel ? own->is_launched : !s->printed.count;
    own->name = edit_of(&p, s->function->token)->instead =
        (keeps_name ? s->function->name : fresh_name(g, s->function->name))->text;
    ARENA_PUSH(g->arena, s->printed, own);
    if (own->is_launched) p.edits->before = FORMAT(g, "__kernel %s", p.edits->before ? p.edits->before : "");
    write_tokens(w, p.first, p.end, p.edits);
}

const char *print_opencl(generator *g, instance *root) {
    static const char *const atomics[] = {"global_int32_base", "global_int32_extended",
                                          "local_int32_base",  "local_int32_extended",
                                          "int64_base",        "int64_extended"};
    writer w = {.arena = g->arena};
    for (size_t i = 0; i < COUNT_OF(atomics); i++)
        write_format(&w, "#pragma OPENCL EXTENSION cl_khr_%s_atomics : enable\n", atomics[i]);
    for (size_t i = 0; i < g->sections.count; i++) {
        const section *s = g->sections.items[i];
        if (s->is_wanted && !s->error && s->kind != SECTION_FUNCTION) print_run(&w, g, s->respelled, root);
    }
    for (size_t i = 0; i < root->calls.count; i++) print_instance(&w, g, root->calls.items[i].callee);
    return w.text;
}
