/* Telling a mistake from what is only beyond the front end. A driver is asked about the second alone: the first would
 * load it for nothing, and it may print or crash. */
#include "lang/parse/parser.h"

/* How the names begin that later standards, vendors and compilers add. */
static bool may_be_drivers(const char *name) {
    static const char starts[] =
        "_ amd_ arm_ img_ intel_ qcom_ pocl_ POCL_ cl_ CL_ clk_ CLK_ ATOMIC_ DBL_ FLT_ FP_ HALF_ M_ MAX_WORK_DIM "
        "image1d image2d image3d queue_t reserve_id reserve_read reserve_write commit_read commit_write read_image "
        "read_pipe write_image write_pipe atomic_half memory_scope work_group_ sub_group_ enqueue_ ndrange_ "
        "is_valid_ retain_event release_event create_user set_user capture_event kernel_enqueue async_work_group_copy_ "
        "get_default get_enqueued get_image get_kernel get_max_sub "
        "get_num_sub get_pipe get_sub dot_acc dot_4x8 bit_reverse bitfield_ clock_read vloada vstorea ";
    static const char *const whole[] = {"asm", "auto", "generic", "pipe", "register", "typeof"};
    for (const char *start = starts; *start; start += strcspn(start, " ") + 1)
        if (!strncmp(name, start, strcspn(start, " "))) return true;
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        if (same_text(name, whole[i])) return true;
    return false;
}

static bool is_foreign(const token *t) {
    const char *name = t->word->text;
    if (!is_identifier(t)) return t->word->code == '^' && t[1].word->code == '{';
    /* A compiler's keyword, as in `unsigned __int128 x`, has been taken for the name that is declared. */
    if (t->word->symbol) return name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
    if (t[1].kind == TOKEN_STRING || t[1].kind == TOKEN_CHARACTER) return !t[1].after_space; /* a prefix, as in u8"" */
    if (builtin_named(name, &(builtin){0})) return t[1].word->code == ')';                   /* (min)(a, b) */
    return may_be_drivers(name) || t[1].word->code == ':';                                   /* {member: 1} */
}

static bool ends_statement(const token *t) {
    return t->word->code == ';' || t->word->code == '{' || t->word->code == '}';
}

const token *note_mistake(parser *p, const token *at) {
    const token *t = at;
    while (t > p->tree.tokens.items && !ends_statement(t - 1)) t--;
    while (t <= at && !is_foreign(t)) t++;
    if (t > at && p->verdict) *p->verdict = IS_INVALID;
    return at;
}

/* Compilers have extensions that begin with other tokens, or put a label at a block's end. */
bool is_never_expected(const parser *p) {
    const token *t = p->next;
    int code = t->word->code, before = t > p->tree.tokens.items ? t[-1].word->code : 0;
    if (t->kind == TOKEN_STRAY) return *t->word->text != '\\';
    return t->kind == TOKEN_END || code == ';' || code == ')' || code == ']' || code == ',' || code == '=' ||
           code == K_ELSE || (code == '}' && before != ':');
}

void reject_unknown_function(parser *p, const token *name) {
    const word *w = name->word;
    const char *plain = arena_text(p->arena, w->text, w->length - 1);
    builtin b;
    if (strchr("fl", w->text[w->length - 1]) && builtin_named(plain, &b) && b.domain == 'f')
        MISTAKE(p, name, "there is no function '%s'. Use '%s', which takes every real type.", w->text, plain);
    MISTAKE(p, name, "there is no function '%s'", w->text);
}
