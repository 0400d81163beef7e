/* Rewriting a unit's text token by token, so that all that is not patched stays as the user wrote it. */
#pragma once

#include "lang/unit.h"

typedef struct edit {
    const char *before, *instead, *after;
} edit;

typedef struct patcher {
    const unit *unit;
    arena *arena;
    edit *edits; /* one for each token */
    writer text; /* so far, what goes before the user's text */

    const char *hidden_params, *hidden_args; /* added to every function and every call */
    bool has_shifts;                         /* before those, a kernel takes a long for each pointer to an array */
    bool has_scratch;  /* kernels declare local memory for the work_group_ functions, and helpers are passed it */
    const char *guard; /* opens each kernel that has no barrier */

    /* The expression that a kernel's pointer parameter is set to, from the value that it was given. */
    const char *(*moved_pointer)(struct patcher *p, const function *kernel, size_t param, const char *given);
} patcher;

patcher start_patching(const unit *u, arena *a, bool contracts);
static inline edit *edit_at(patcher *p, const token *t) { return &p->edits[t - p->unit->tokens.items]; }
static inline const char *spelling_of(patcher *p, const token *t) {
    return edit_at(p, t)->instead ? edit_at(p, t)->instead : t->word->text;
}
void wrap(patcher *p, const token *first, const token *last, const char *open,
          const char *close); /* outer ones first */
void erase_tokens(patcher *p, const token *first, const token *last);
void pass_hidden_arguments(patcher *p);
const char *finish_patching(patcher *p);

void write_line_directive(writer *w, place at);

/* Keeps lines, and columns where the edits allow, so that messages point into the user's text. `edits` may be NULL. */
void write_tokens(writer *w, const token *first, const token *end, const edit *edits);
