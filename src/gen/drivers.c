/* Plain C that the front end takes, but that OpenCL's drivers or address spaces would not. */
#include "gen/gen.h"

static void insert(generator *g, instance *own, const token *before, const char *text) {
    ARENA_PUSH(g->arena, own->insertions, (insertion){before, text});
}

static const token *opening_bracket(const token *close) {
    for (int depth = 1; depth;) {
        close--;
        depth += (close->word->code == ')') - (close->word->code == '(');
    }
    return close;
}

/* typeof(x[i]) would bring the array's address space with it. That of its value has none. */
void suit_declaration(generator *g, instance *own, const variable *v) {
    const token *close = v->token - 1;
    const type *t = v->type;
    for (; close->word->code == '*' || (close->word->code >= K_CONST && close->word->code <= K_RESTRICT); close--)
        if (close->word->code == '*' && t->element) t = t->element;
    if (close->word->code != ')') return;
    const token *open = opening_bracket(close);
    bool may_be_type =
        is_type_word(open + 1) || close == open + 2 || is_type_word(close - 1) || close[-1].word->code == '*';
    for (const token *after = v->token + 1; after->word->code == '[' && t->element; after = closing_bracket(after) + 1)
        t = t->element;
    if (open[-1].word->code != K_TYPEOF || may_be_type || t->kind == T_ARRAY) return;
    insert(g, own, open + 1, "((void)0, ");
    insert(g, own, close, ")");
}

/* OpenCL C's ?: takes no real condition. */
static void suit_choice(generator *g, instance *own, const expr *test) {
    if (test->kind != E_BINARY || test->op != OP_NE || !is_real(test->left->type)) return;
    const token *mark = test->left->last + 1;
    while (mark->word->code == ')') mark++;
    if (mark->word->code == '?' && mark[1].word->code != ':') insert(g, own, mark, " != 0 ");
}

/* Clang gives a compound literal no address space, and then refuses pointers to it. */
static void suit_address(generator *g, instance *own, const expr *e) {
    while (e->kind == E_MEMBER) e = e->left;
    if (e->kind != E_LITERAL || e->first->word->code != '(' || holds_pointer(e->type)) return;
    const token *open = e->first;
    while (open[1].word->code == '(') open++;
    if (closing_bracket(open)[1].word->code == '{') insert(g, own, open + 1, "__private ");
}

void suit_expression(generator *g, instance *own, const expr *e) {
    if (e->kind == E_CHOICE) suit_choice(g, own, e->left);
    if (e->kind == E_ADDRESS) suit_address(g, own, e->left);
}
