/* Prints the sections as OpenCL C: with address spaces, and with a copy of a helper for each way that it is called. */
#include "gen/gen.h"

typedef struct piece {
    generator *g;
    const token *first, *end;
    edit *edits;
    address_space *leads; /* at a declarator's first token, the space that its specifiers need */
} piece;

static edit *edit_of(const piece *p, const token *t) { return &p->edits[t - p->first]; }
static const char *space_word(generator *g, address_space space) {
    return space ? FORMAT(g, " __%s ", space_name(space)) : "";
}

static const token *declarator_end(const token *t) {
    while (t->word->code != ',' && t->word->code != ';') t = closing_bracket(t) + 1;
    return t;
}

/* Declarators that share their specifiers but not their space become declarations of their own. */
static void qualify_specifiers(const piece *p, const pointer_source *s) {
    const token *start = s->specifiers_end;
    address_space space = p->leads[start - p->first];
    bool is_list = s->is_in_list && !(s->specifiers == p->first && p->end[-1].word->code == '}'), differs = false;
    edit_of(p, s->specifiers)->before = space_word(p->g, space);
    for (const token *t = start; is_list && (t = declarator_end(t))->word->code == ',';)
        differs |= p->leads[++t - p->first] != space;
    if (differs && s->specifiers > p->first && s->specifiers[-1].word->code == '(')
        error_at(p->g->arena, s->specifiers->at,
                 "on a device these variables have different types. Declare the pointer before the loop.");
    for (const token *t = start; differs && (t = declarator_end(t))->word->code == ','; t++) {
        writer again = {.arena = p->g->arena};
        write_format(&again, ";%s", space_word(p->g, p->leads[t + 1 - p->first]));
        for (const token *word = s->specifiers; word < start; word++) write_format(&again, " %s", word->word->text);
        edit_of(p, t)->instead = FORMAT(p->g, "%s ", again.text);
    }
}

/* The star of the pointer that this one points to, if the same declarator spells it. The space then goes after that. */
static const token *inner_star(const type *t) {
    const type *inner = t->element;
    while (inner->kind == T_ARRAY) inner = inner->element;
    return is_pointer(inner) && inner->source && inner->source->declarator == t->source->declarator
               ? inner->source->star
               : NULL;
}

static piece qualify(generator *g, token_run run, const instance *owner) {
    size_t count = run.end - run.first;
    piece p = {g, g->device.items + run.first, g->device.items + run.end, ARENA_NEW(g->arena, edit, count),
               ARENA_NEW(g->arena, address_space, count)};
    for (int pass = 0; pass < 2; pass++)
        for (const spelled_pointer *s = owner->pointers.items; s < owner->pointers.items + owner->pointers.count; s++) {
            const pointer_source *source = s->type->source;
            if (source->star < p.first || source->star >= p.end) continue;
            if (inner_star(s->type))
                edit_of(&p, inner_star(s->type))->after = space_word(g, space_of(s->target));
            else if (pass)
                qualify_specifiers(&p, source);
            else
                p.leads[source->declarator - p.first] = space_of(s->target);
        }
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
