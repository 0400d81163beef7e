/* `yoke gen`: from a file of kernels to a header, a source and an object for the user's build. Only the command has
 * this.
 *
 * A C file goes through the user's own preprocessor, so devices see the macros and types that the host sees. The
 * declarations that its kernels reach are respelled, parsed, given address spaces and printed as OpenCL C. From there
 * on it is like a .cl file. Every function here leaves through the arena when it fails. */
#pragma once

#include "base/alloc.h"
#include "base/file.h"
#include "gen/request.h"
#include "lang/emit/emit.h"
#include "lang/parse/parser.h"
#include "lang/patch.h"
#include "yoke_embedded.h"

typedef LIST(const char *) name_list;

typedef enum section_kind {
    SECTION_TYPES,
    SECTION_CONSTANTS,
    SECTION_FUNCTION,
    SECTION_PROTOTYPE, /* this and the next never reach a device */
    SECTION_VARIABLES
} section_kind;

typedef struct token_run {
    size_t first, end;
} token_run;

/* One declaration at file scope. */
typedef struct section {
    section_kind kind;
    const token *first, *end;
    const token *name, *params_end, *body; /* of a function; else its first name */
    bool is_kernel, is_wanted;
    bool is_library; /* from maths.cl, and so OpenCL C already */

    /* Once it is wanted: */
    token_run respelled, prototype, hoisted;
    LIST(const token *) lengths; /* the parameters whose lengths a kernel asks for */
    function *function;
    const char *error;
    struct instance *only_instance; /* of a helper without pointers */
    LIST(struct instance *) printed;
} section;

typedef struct declared_name {
    const token *token;
    bool is_tag;
    section *section;
} declared_name;

typedef LIST(declared_name) declared_names;

typedef struct renaming {
    const word *from;
    word *to;
} renaming;

typedef struct generated_kernel {
    const ir_function *function;
    const section *section;       /* NULL in a .cl file */
    const char *name;             /* the user's */
    size_t param_count;           /* likewise */
    emitted code[YOKE_CPU_KINDS]; /* its `text` is NULL if only OpenCL drivers can build it */
} generated_kernel;

typedef struct generator {
    arena *arena;
    const generation *request;
    const char *stem, *symbol, *scratch; /* the outputs' name, their prefix in C, and a temporary folder */
    name_list compiler;                  /* with the user's flags */
    name_list inputs;                    /* every file that was read */

    /* Of a C file: */
    word_table words;
    token_list host, device;
    LIST(section *) sections;
    declared_names names; /* sorted */
    LIST(renaming) renamings;
    LIST(section *) functions; /* in the parser's order, which is that of their tokens */
    bool has_unsigned_char, is_for_x86;
    bool is_for_windows; /* where long has 32 bits */
    bool is_msvc;        /* it takes other flags, so it is never run */

    const char *opencl;
    unit *unit;
    LIST(generated_kernel) kernels;
} generator;

#define FORMAT(g, ...) arena_format((g)->arena, __VA_ARGS__)
static inline bool spells(const token *t, const char *text) { return same_text(t->word->text, text); }
static inline bool is_type_word(const token *t) { return t->word->code >= K_VOID && t->word->code <= K_RESTRICT; }
static inline bool is_tagged(const token *t) { return t->word->code >= K_STRUCT && t->word->code <= K_ENUM; }

static inline bool is_member_name(const section *s, const token *t) {
    return t > s->first && (t[-1].word->code == '.' || t[-1].word->code == P_ARROW);
}

/* compiler.c */
void read_compiler(generator *g);
void ask_about_target(generator *g);
yoke_status call_compiler(generator *g, name_list start, const char *const *more, const char *input,
                          const char **output, size_t *size);
const char *read_whole(generator *g, const char *path, size_t *size);
void write_whole(generator *g, const char *path, const char *bytes, size_t size);
void add_input(generator *g, const char *path);

/* host_text.c */
void lend_headers(generator *g); /* Yoke's own, for a compiler whose flags do not lead to them */
void preprocess_for_host(generator *g);
bool is_in_system_header(const token *t);
void mend_columns(generator *g);

/* sections.c */
section *scan_section(generator *g, const token *first, declared_names *names); /* adds those that it declares */
void find_sections(generator *g, token_list tokens, bool is_library);
section *section_named(const generator *g, const word *name, bool is_tag); /* a definition, if there is one */
bool is_c_name(const token *t);
bool takes_operand(const token *t); /* as an attribute does */
void check_brackets(generator *g);
const token *next_at_depth(const token *t, const token *end, int code); /* outside brackets; else `end` */
void want_kernels(generator *g);

/* names.c */
word *library_function(generator *g, const word *name);
word *device_name(generator *g, const token *t);
word *fresh_name(generator *g, const word *like); /* that the file does not use */
const char *host_name(const generator *g, const char *name);

/* type_words.c */
bool has_beside(const section *s, const token *t, int code, bool only_before);
bool is_lone_long(const section *s, const token *t); /* not one of `long long` */
bool is_possible_choice(generator *g, const section *s, const token *first, const token *colon);

/* statics.c */
typedef struct local_name {
    const token *name, *end; /* where it is declared, and where its scope ends */
    bool is_tag;
    word *to;
} local_name;

typedef struct hoisting {
    LIST(section *) declarations; /* both lists are in the order of the text */
    LIST(local_name) names;
} hoisting;

hoisting plan_hoisting(generator *g, const section *s);

/* respell.c */
void respell(generator *g);

/* reading.c */
void parse_sections(generator *g);
void attempt(generator *g, section *s, void (*step)(generator *, section *, void *), void *user); /* keeps its error */
void check_section(generator *g, const section *s);
void check_constant(generator *g, const variable *v);
void check_kernel(generator *g, const section *s);
size_t length_param(const generator *g, const section *s, size_t length);

/* spaces.c: one for each way that a function is called */
typedef struct instance {
    section *section;
    bool is_launched;
    LIST(struct call_site) calls;
    LIST(struct spelled_pointer) pointers;
    LIST(struct insertion) insertions;
    const char *name, *text; /* once it is printed; the text has no name */
} instance;

typedef struct call_site {
    const token *name;
    instance *callee;
} call_site;

typedef struct spelled_pointer {
    const type *type;
    struct location *target;
} spelled_pointer;

typedef struct insertion {
    const token *before;
    const char *text;
} insertion;

instance *infer_spaces(generator *g); /* it calls the kernels, and its pointers those of typedefs */
address_space space_of(struct location *l);

/* drivers.c */
void suit_declaration(generator *g, instance *own, const variable *v);
void suit_expression(generator *g, instance *own, const expr *e);

/* opencl.c */
const char *print_opencl(generator *g, instance *root);

/* header.c, source.c, objects.c */
const char *print_header(generator *g);
const char *print_source(generator *g);
const char *build_objects(generator *g, size_t *size);
const char *built_name(generator *g, const generated_kernel *k, int kind); /* NULL if there is none */
const char *host_type_name(generator *g, const type *t);
