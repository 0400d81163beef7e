/* What the preprocessor's files share. */
#pragma once

#include "lang/pre/preprocess.h"
#include "lang/source_limits.h"

typedef struct slice {
    const token *first, *end;
} slice;

typedef enum macro_kind {
    MACRO_OBJECT,
    MACRO_FUNCTION,
    MACRO_LINE,
    MACRO_FILE,
    MACRO_FILE_NAME,
    MACRO_INCLUDE_LEVEL,
    MACRO_COUNTER
} macro_kind;

typedef struct macro {
    macro_kind kind;
    bool variadic, expanding;
    LIST(word *) params;
    slice body;
} macro;

/* Tokens waiting to be read: a macro's expansion, or a stretch that is being expanded by itself. */
typedef struct pending {
    slice rest;
    macro *macro;
    bool is_barrier; /* reading stops at its end */
} pending;

typedef struct open_file {
    const char *path;
    const token *next;
    size_t conditions_before;
    size_t next_folder;     /* where #include_next starts to look */
    const char *shown_name; /* these two follow #line */
    int64_t line_shift;
} open_file;

typedef struct conditional {
    place at;
    bool taken, seen_else;
} conditional;

typedef struct saved_macro {
    word *name; /* NULL once it is restored */
    macro *macro;
} saved_macro;

typedef struct found_file {
    const char *name, *path; /* no path if there is no such file */
    size_t next_folder;
    const yoke_header *header; /* in place of a file */
} found_file;

typedef struct preprocessor {
    arena *arena;
    word_table *words;
    const source *input;
    LIST(open_file) files;
    LIST(pending) pending;
    LIST(conditional) conditionals;
    LIST(uint64_t) included_once;
    token_list output;
    LIST(saved_macro) saved;
    bool in_condition;
    unsigned depth, counter;
    size_t tokens_made;
} preprocessor;

static inline open_file *current_file(preprocessor *pp) { return &pp->files.items[pp->files.count - 1]; }
static inline bool is_word(const token *t, const char *text) { return same_text(t->word->text, text); }

/* preprocess.c */
token read_from_files(preprocessor *pp); /* obeys directives on the way */
void count_tokens(preprocessor *pp, size_t count, place at);
found_file find_include(preprocessor *pp, slice line, place at, bool is_next);

uint64_t identity_of_file(const preprocessor *pp, const char *path);

/* pragma.c */
void add_pragma(preprocessor *pp, slice line, place at);
void read_pragma_operator(preprocessor *pp, place at);

/* define.c */
void define_macro(preprocessor *pp, slice line, place at);
int param_index(const macro *m, const token *t);            /* negative for any other token */
const token *end_of_option(const macro *m, const token *t); /* the ')' of a __VA_OPT__(...) that starts at t, or NULL */

/* macro.c */
token read_expanded(preprocessor *pp);
slice expand_slice(preprocessor *pp, slice tokens);
const char *spell_slice(preprocessor *pp, slice tokens);

/* condition.c */
bool evaluate_condition(preprocessor *pp, slice line, place at);

/* predefined.c */
void define_predefined(preprocessor *pp);
