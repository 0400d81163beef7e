/* Tokens, and the table that holds each spelling once. */
#pragma once

#include "base/alloc.h"
#include "base/arena.h"
#include "base/status.h"

typedef struct place {
    const char *file;
    uint32_t line, column;
    const char *spot; /* in the text that was read, for quoting its line; or NULL */
} place;

static inline place start_of(const char *file) { return (place){file, 1, 1, NULL}; }

// clang-format off
#define PUNCTUATORS(X) \
    X(ELLIPSIS, "...") X(SHL_ASSIGN, "<<=") X(SHR_ASSIGN, ">>=") X(ARROW, "->") X(INCREMENT, "++") X(DECREMENT, "--") \
    X(SHL, "<<") X(SHR, ">>") X(LE, "<=") X(GE, ">=") X(EQ, "==") X(NE, "!=") X(AND, "&&") X(OR, "||") \
    X(MUL_ASSIGN, "*=") X(DIV_ASSIGN, "/=") X(REM_ASSIGN, "%=") X(ADD_ASSIGN, "+=") X(SUB_ASSIGN, "-=") \
    X(AND_ASSIGN, "&=") X(XOR_ASSIGN, "^=") X(OR_ASSIGN, "|=") X(PASTE, "##")

/* Each keyword with its spellings. Those up to ATTRIBUTE can start a declaration. */
#define KEYWORDS(X) \
    X(VOID, "void") X(BOOL, "bool _Bool") X(CHAR, "char") X(SHORT, "short") X(INT, "int") X(LONG, "long") \
    X(FLOAT, "float") X(DOUBLE, "double") X(SIGNED, "signed __signed __signed__") X(UNSIGNED, "unsigned") \
    X(STRUCT, "struct") X(UNION, "union") X(ENUM, "enum") X(TYPEOF, "__typeof__ __typeof") \
    X(CONST, "const __const __const__") X(VOLATILE, "volatile __volatile __volatile__") \
    X(RESTRICT, "restrict __restrict __restrict__") X(GLOBAL, "global __global") X(LOCAL, "local __local") \
    X(CONSTANT, "constant __constant") X(PRIVATE, "private __private") X(READ_ONLY, "read_only __read_only") \
    X(WRITE_ONLY, "write_only __write_only") X(READ_WRITE, "read_write __read_write") \
    X(TYPEDEF, "typedef") X(STATIC, "static") X(EXTERN, "extern") \
    X(INLINE, "inline __inline __inline__") X(KERNEL, "kernel __kernel") X(ALIGNAS, "_Alignas") \
    X(ATTRIBUTE, "__attribute__ __attribute") \
    X(IF, "if") X(ELSE, "else") X(FOR, "for") X(WHILE, "while") X(DO, "do") X(SWITCH, "switch") X(CASE, "case") \
    X(DEFAULT, "default") X(BREAK, "break") X(CONTINUE, "continue") X(RETURN, "return") X(GOTO, "goto") \
    X(SIZEOF, "sizeof") X(ALIGNOF, "_Alignof __alignof __alignof__") X(VEC_STEP, "vec_step") \
    X(OFFSETOF, "__builtin_offsetof") X(STATIC_ASSERT, "_Static_assert") X(GENERIC, "_Generic")

/* A punctuator of one character has that character as its code. */
enum {
    CODE_BEFORE_FIRST = 127,
#define X(id, text) P_##id,
    PUNCTUATORS(X)
#undef X
#define X(id, text) K_##id,
    KEYWORDS(X)
#undef X
};
// clang-format on

typedef struct word {
    const char *text;
    size_t length;
    int code;        /* of a keyword or punctuator; else 0 */
    bool is_spelled; /* by a token of the source */
    struct word *next;
    struct macro *macro;
    struct symbol *symbol, *tag; /* the innermost declarations */
} word;

typedef enum token_kind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_PUNCTUATOR,
    TOKEN_PRAGMA, /* a whole directive, kept for the driver */
    TOKEN_STRAY
} token_kind;

typedef struct token {
    word *word;
    place at;
    uint32_t call_end; /* in a macro's expansion, the line where the call ends, which is what __LINE__ gives */
    uint8_t kind;
    bool starts_line, after_space;
    bool painted; /* named a macro inside that macro's own expansion, so it never expands */
} token;

typedef LIST(token) token_list;

typedef struct word_table {
    arena *arena;
    word **buckets;
    size_t bucket_count, count;
    LIST(word *) supplied; /* the macros for what Yoke has and the device itself may lack */
} word_table;

void words_start(word_table *words, arena *a);
word *intern(word_table *words, const char *text, size_t length);
static inline word *intern_text(word_table *words, const char *text) { return intern(words, text, strlen(text)); }

/* Takes a file as people save it: with a byte-order mark, and any line ends. The list ends with TOKEN_END. */
token_list tokenize(word_table *words, const char *file, const char *text, size_t length);

/* The same, but ends the list early once it has more than `most`. */
token_list tokenize_some(word_table *words, const char *file, const char *text, size_t length, size_t most);

/* 1 for an opening bracket of any kind, and -1 for a closing one. */
static inline int nesting_of(const token *t) {
    int code = t->word->code;
    return (code == '{' || code == '(' || code == '[') - (code == '}' || code == ')' || code == ']');
}

/* The token itself, if it opens nothing. */
static inline const token *closing_bracket(const token *open) {
    for (int depth = nesting_of(open); depth > 0 && open[1].kind != TOKEN_END;) depth += nesting_of(++open);
    return open;
}

/* Records "file:line:column: error: ...", with that line and a caret below, and leaves the pass. */
_Noreturn void error_at(arena *a, place at, const char *format, ...) PRINTF_LIKE(3);
