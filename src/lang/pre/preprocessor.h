/* What the preprocessor's files share. */
#pragma once

#include "lang/pre/preprocess.h"
#include "lang/source_limits.h"

typedef struct slice {
    const token *first, *end;
} slice;

typedef enum macro_kind { MACRO_OBJECT, MACRO_FUNCTION, MACRO_LINE, MACRO_FILE, MACRO_COUNTER } macro_kind;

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
    const char *shown_name; /* these two follow #line */
    int64_t line_shift;
} open_file;

typedef struct conditional {
    place at;
    bool taken, seen_else;
} conditional;

typedef struct preprocessor {
    arena *arena;
    word_table *words;
    const source *input;
    LIST(open_file) files;
    LIST(pending) pending;
    LIST(conditional) conditionals;
    LIST(uint64_t) included_once;
    token_list output;
    token put_back;
    bool has_put_back, in_condition;
    unsigned depth, counter;
    size_t tokens_made;
} preprocessor;

/* preprocess.c */
token read_from_files(preprocessor *pp); /* obeys directives on the way */
void count_tokens(preprocessor *pp, size_t count, place at);
void add_pragma(preprocessor *pp, slice line, place at);
const char *find_include(preprocessor *pp, slice line, place at, const char **name); /* NULL if there is no such file */

/* macro.c */
void define_macro(preprocessor *pp, slice line, place at);
token read_expanded(preprocessor *pp);
slice expand_slice(preprocessor *pp, slice tokens);
const char *spell_slice(preprocessor *pp, slice tokens);

/* condition.c */
bool evaluate_condition(preprocessor *pp, slice line, place at);

/* predefined.c */
void define_predefined(preprocessor *pp);
