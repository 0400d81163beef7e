/* What the parser's files share. */
#pragma once

#include "lang/parse/parse.h"
#include "lang/source_limits.h"

typedef struct symbol {
    word *name;
    bool is_tag;
    unsigned scope;
    struct symbol *shadowed, *older;
    /* One of: */
    variable *variable;
    function *function;
    const type *type; /* a typedef or a tag */
    const expr *value;
    qualifiers quals;
    const char *spelling; /* for drivers; or NULL */
    bool is_packed;       /* a tag, from a declaration before its definition */
} symbol;

/* What wide.c knows of the variables of type long long. Each has a bit; parameters and results share the first. */
typedef struct long_longs {
    uint64_t used, small; /* those have started small and not negative, and are taken to stay so */
    uint64_t exceeding;   /* may be given what 64 bits, or a small one, cannot hold */
    uint64_t relied_on;   /* not to exceed */
    uint64_t flows[64];   /* into which others each is assigned */
    const token *first_reliance, *needs_width;
} long_longs;

typedef struct parser {
    arena *arena;
    word_table *words;
    const token *next, *rejected;
    tree tree;
    symbol *newest;
    bool has_one_space; /* as in C: any pointer may point anywhere */
    unsigned scope, nesting;
    verdict *verdict; /* or NULL */
    function *function;
    unsigned loops;
    stmt *in_switch;
    map labels; /* the latest function that has each */
    LIST(stmt *) gotos;
    unsigned deepest;                                         /* of the expressions in the innermost ({ ... }) */
    int64_t repeated_tokens, initials_passed, constant_bytes; /* so far, against their limits */
    const token *last_pragma;                                 /* the parser may go back, but obeys each once */
    uint32_t pack;                                            /* the largest alignment of a member, or 0 */
    LIST(uint32_t) outer_packs;
    long_longs wide;
} parser;

#define REJECT(p, token, ...) error_at((p)->arena, ((p)->rejected = (token))->at, __VA_ARGS__)
/* For what no driver would accept either. */
#define MISTAKE(p, token, ...) REJECT(p, note_mistake(p, token), __VA_ARGS__)
#define TEXT_OF(p, t) type_text((p)->arena, t)

/* parser.c: tokens and scopes */
parser start_parser(word_table *words, token_list tokens);
void resume_at(parser *p, const token *next); /* at file scope, perhaps after an error */
static inline int next_code(const parser *p) { return p->next->word->code; }
static inline bool is_identifier(const token *t) { return t->kind == TOKEN_NAME && !t->word->code; }
const token *advance(parser *p);
const token *last_taken(const parser *p);
const token *accept(parser *p, int code);
const token *expect(parser *p, int code);
const token *expect_identifier(parser *p);
_Noreturn void reject_next(parser *p, const char *expected);
void skip_brackets(parser *p);
void check_depth(parser *p, const token *at, const char *what, unsigned depth, unsigned most);
void nest(parser *p);
static inline void unnest(parser *p) { p->nesting--; }
static inline void open_scope(parser *p) { p->scope++; }
void close_scope(parser *p);
symbol *declare(parser *p, const token *name, bool is_tag);
const symbol *use_name(parser *p, const token *name); /* or NULL */

/* attribute.c */
typedef struct attributes {
    uint32_t alignment;
    int64_t lanes;
    bool packed, overloadable;
    uint64_t required_local[3];
    const char *of_kernel; /* their text; or NULL */
} attributes;

void parse_attributes(parser *p, attributes *into);
void parse_alignas(parser *p, attributes *into);
void obey_pragma(parser *p, const token *pragma);

/* declarator.c: types */
typedef struct declarator {
    const type *type;
    qualifiers quals;
    const token *name; /* NULL if abstract */
    bracket params;
    pointer_source source;
    attributes attributes;
    bool is_typedef, is_extern, is_kernel;
} declarator;

static inline int64_t alignment_of(declarator d) { return d.quals.alignment ? d.quals.alignment : d.type->alignment; }
bool starts_type(const token *t);
bool starts_named_type(const token *t); /* not with `generic` */
declarator parse_specifiers(parser *p);
declarator parse_declarator(parser *p, declarator specifiers);
declarator parse_type_name(parser *p);
declarator parse_cast_type(parser *p); /* which may be long long too */
void check_type_depth(parser *p, const type *t);

/* record.c */
const type *parse_record(parser *p);
const type *parse_enum(parser *p);
const member *find_member(const type *record, const word *name); /* or NULL */

/* declaration.c */
variable *new_variable(parser *p, const declarator *d);
stmt *parse_declaration(parser *p); /* a chain of S_DECLARE, or NULL */

/* initialiser.c */
void parse_initialiser(parser *p, variable *v);

/* statement.c */
stmt *new_stmt(parser *p, stmt_kind kind, const token *at);
stmt *parse_block(parser *p);
void parse_body(parser *p, function *f);

/* expression.c */
expr *parse_expression(parser *p);
expr *parse_assignment(parser *p);
expr *parse_integer(parser *p); /* a constant, folded */
static inline int64_t parse_constant(parser *p) { return parse_integer(p)->integer; }

/* primary.c */
expr *parse_primary(parser *p);
expr_list parse_arguments(parser *p);
const char *parse_strings(parser *p, size_t *length);

/* typing.c */
expr *new_expr(parser *p, expr_kind kind, const type *t, expr *left, expr *right);
expr *integer_expr(parser *p, const type *t, int64_t value, const token *at);
void inherit(parser *p, expr *whole, const expr *part); /* for the parts that new_expr does not see */
void deepen(parser *p, expr *whole, unsigned depth_of_part);
expr *value_of(parser *p, expr *e); /* an array becomes a pointer */
expr *convert_implicitly(parser *p, expr *e, const type *to);
expr *convert_explicitly(parser *p, expr *e, const type *to);
expr *promote(parser *p, expr *e);
const type *common_number(const type *a, const type *b);
expr *make_test(parser *p, expr *e); /* an int that is 0 or 1 */
expr *make_unary(parser *p, const token *op, expr *e);
expr *make_binary(parser *p, const token *at, operation op, expr *left, expr *right);
expr *make_choice(parser *p, expr *test, expr *yes, expr *no);

/* mistake.c */
const token *note_mistake(parser *p, const token *at); /* returns `at` */
bool is_never_expected(const parser *p);               /* the next token, where the grammar has no place for it */
_Noreturn void reject_unknown_function(parser *p, const token *name);

/* wide.c */
enum { SHARED_WIDE_BIT = 1 };
expr *mark_long_long(parser *p, expr *result, const expr *left, const expr *right); /* a unary one has no `right` */
expr *mark_choice(const parser *p, expr *choice, const expr *yes, const expr *no);
expr *cast_to_long_long(parser *p, expr *e, const type *to);
expr *see_all_bits(parser *p, expr *result, const expr *operand);
void declare_long_long(parser *p, variable *v);
void store_long_long(parser *p, uint64_t bit, const expr *converted);
bool is_counting(const parser *p, operation op, const expr *target, const expr *step);
void reject_long_long(parser *p, const token *at, bool is_one); /* where its size would show */
void check_long_longs(parser *p);                               /* at the end */

/* lvalue.c */
expr *refer_to(parser *p, expr_kind kind, variable *v, const token *at);
expr *make_temporary(parser *p, expr *value); /* an E_LITERAL that holds it */
expr *make_address(parser *p, expr *e);
expr *make_deref(parser *p, expr *pointer);
expr *make_index(parser *p, const token *at, expr *base, expr *index);
expr *make_member(parser *p, expr *base, const token *name);
expr *make_assignment(parser *p, const token *at, operation op, expr *target, expr *value);

/* overload.c */
function *pick_function(parser *p, function *first, expr_list args, bool is_builtin); /* NULL if none is best */
const type *pick_generic(const builtin *b, expr_list args);                           /* for scalars; likewise */

/* generic.c */
bool is_generic_word(const token *t);
void note_generic_word(parser *p);
void number_unknown(parser *p, type *pointer); /* if it is one */
const type *with_own_unknowns(parser *p, const type *t);
bool may_point_to(qualifiers pointee, qualifiers object);
void note_conversion(parser *p, const expr *e, const type *to, bool is_cast);
void note_null(parser *p, const type *cast, const token *zero);
const type *type_space_query(parser *p, const expr *call); /* or NULL */

/* atomic.c */
bool suits_atomic(const builtin *b, const type *t);
ordering ordering_of(const expr *call);

/* call.c */
const type *type_of_letter(char letter, const type *generic);
expr *make_call(parser *p, const token *name, expr_list args);
