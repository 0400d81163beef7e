/* The analyses that are kept for random kernels cover all that each launch touches. */
#include "support/subject.h"

/* Random kernels, which are also run here:
 *     x = START; for (t = 0; t < ROUNDS; t++) { if (LESS < MORE) a[WRITTEN] = b[READ]; x = NEXT; } */
enum { ITEMS = 16, ELEMENTS = 128, MOST_ROUNDS = 200, DEPTH = 3, NODES = 2 << DEPTH };
enum { START, ROUNDS, LESS, MORE, WRITTEN, READ, NEXT, EXPRESSIONS };
enum {
    I,
    K,
    J,
    N,
    DATUM,
    X,
    T,
    VARIABLES,
    NUMBER = VARIABLES,
    ADD,
    SUB,
    MUL,
    DIV,
    REM,
    AND,
    OR,
    XOR,
    SHR,
    LEAST,
    PICK
};

/* Node p's operands are nodes 2p and 2p + 1. */
typedef struct expression {
    int kinds[NODES], numbers[NODES];
} expression;

typedef struct random_kernel {
    bool is_signed, is_undefined;
    expression parts[EXPRESSIONS];
    int64_t variables[VARIABLES];
    bool reads[ITEMS][ELEMENTS], writes[ITEMS][ELEMENTS], strays;
    bool had_wider_range;
} random_kernel;

static unsigned short seed[3];
static int below(int limit) { return (int)(nrand48(seed) % limit); }

static void make_node(expression *e, size_t p, int depth, int variables) {
    static const int numbers[] = {0, 1, 1, 2, 3, 4, 7, 8, 16, 31, 60}, usual[] = {ADD, ADD, ADD, SUB, MUL};
    e->numbers[p] = numbers[below(COUNT(numbers))];
    if (!depth || !below(4)) {
        e->kinds[p] = !below(4) ? NUMBER : below(2) ? below(K + 1) : below(variables);
        return;
    }
    e->kinds[p] = below(2) ? usual[below(COUNT(usual))] : ADD + below(PICK - ADD + 1);
    make_node(e, 2 * p, depth - 1, variables);
    make_node(e, 2 * p + 1, depth - 1, variables);
}

static void print_node(FILE *out, const expression *e, size_t p) {
    static const char *const names[] = {"i", "k", "j", "n", "v", "x", "t",  "",  "+", "-",
                                        "*", "/", "%", "&", "|", "^", ">>", ",", ":"};
    int kind = e->kinds[p];
    if (kind == NUMBER) fprintf(out, "(T)%d", e->numbers[p]);
    if (kind < NUMBER) fputs(names[kind], out);
    if (kind <= NUMBER) return;
    fprintf(out, kind == PICK ? "(k > %d ? " : kind == LEAST ? "min(" : "(", e->numbers[p]);
    print_node(out, e, 2 * p);
    fprintf(out, " %s ", names[kind]);
    print_node(out, e, 2 * p + 1);
    fputs(")", out);
}

static char *make_kernel(random_kernel *r) {
    static const char *const before[] = {
        "T v = d[i], x = ", "; for (T t = 0; t < ", "; t++) { if (", " < ", ") a[", "] = b[", "]; x = "};
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    r->is_signed = below(2);
    for (int i = 0; i < EXPRESSIONS; i++) {
        expression *e = &r->parts[i];
        make_node(e, 1, below(i == ROUNDS ? 2 : DEPTH + 1), i <= ROUNDS ? X : VARIABLES);
        if (i == ROUNDS && below(2)) e->kinds[1] = NUMBER, e->numbers[1] = 1;
        fputs(before[i], out);
        print_node(out, e, 1);
    }
    fputs("; }", out);
    fclose(out);
    return text;
}

static int64_t compute(random_kernel *r, const expression *e, size_t p) {
    static const operation ops[] = {OP_ADD, OP_SUB, OP_MUL, OP_DIV, OP_REM, OP_AND, OP_OR, OP_XOR, OP_SHR};
    int kind = e->kinds[p];
    if (kind <= NUMBER) return kind == NUMBER ? e->numbers[p] : r->variables[kind];
    if (kind == PICK) return compute(r, e, 2 * p + (r->variables[K] <= e->numbers[p]));
    int64_t a = compute(r, e, 2 * p), b = compute(r, e, 2 * p + 1), result = 0;
    if (kind == LEAST) return MIN(a, b);
    r->is_undefined |= !fold_integers(ops[kind - ADD], integer_type(4, r->is_signed), a, b, &result);
    if (r->is_signed && kind <= MUL) r->is_undefined |= result != (kind == ADD ? a + b : kind == SUB ? a - b : a * b);
    return result;
}

static void touch(random_kernel *r, bool *elements, int part) {
    int64_t at = compute(r, &r->parts[part], 1);
    if (at >= 0 && at < ELEMENTS)
        elements[at] = true;
    else
        r->strays = true;
}

static void run_kernel(random_kernel *r, const subject *s) {
    const type *t = integer_type(4, r->is_signed);
    int64_t *v = r->variables;
    memset(r->reads, 0, sizeof r->reads);
    memset(r->writes, 0, sizeof r->writes);
    r->is_undefined = r->strays = false;
    v[K] = wrap_integer(t, s->k), v[J] = wrap_integer(t, s->j), v[N] = s->n;
    for (v[I] = 0; v[I] < (int64_t)s->shape.global[0]; v[I]++) {
        v[DATUM] = below(20);
        v[X] = compute(r, &r->parts[START], 1);
        int64_t rounds = compute(r, &r->parts[ROUNDS], 1);
        r->is_undefined |= rounds > MOST_ROUNDS;
        for (v[T] = 0; v[T] < rounds && !r->is_undefined; v[T]++) {
            if (compute(r, &r->parts[LESS], 1) < compute(r, &r->parts[MORE], 1)) {
                touch(r, r->writes[v[I]], WRITTEN);
                touch(r, r->reads[v[I]], READ);
            }
            v[X] = compute(r, &r->parts[NEXT], 1);
        }
    }
}

static bool holds(byte_range r, int64_t element) { return r.start <= 4 * element && 4 * element + 4 <= r.end; }

static bool spans_hold(const span_list *spans, int64_t element) {
    for (const span *s = spans->items; s < spans->items + spans->count; s++)
        for (int64_t row = 0, start = s->start; row < s->rows; row++, start += s->pitch)
            if (holds((byte_range){start, start + s->length}, element)) return true;
    return false;
}

static bool covers_element(const random_kernel *r, const kernel_analysis *a, int64_t e) {
    const footprints *f = a->footprints;
    const region_footprint *written = &f->regions[0];
    uint64_t writer = UINT64_MAX;
    span_list spans;
    for (uint64_t i = 0; i < ITEMS; i++) {
        uint64_t u = i / f->unit_items;
        if (r->reads[i][e]) spans_to_upload(&f->regions[1], u, u + 1, &spans);
        if (r->reads[i][e] && !(spans_hold(&spans, e) && holds(a->hulls[1].touched, e))) return false;
        if (!r->writes[i][e]) continue;
        spans_to_download(written, u, u + 1, &spans);
        if (!spans_hold(&spans, e) || !holds(a->hulls[0].written, e)) return false;
        if (written->class == CLASS_WINDOW && writer != UINT64_MAX && writer != u) return false;
        writer = u;
    }
    for (size_t i = 0; i < written->stored.count; i++)
        if (holds(written->stored.items[i], e) && writer == UINT64_MAX) return false;
    return true;
}

/* A range may prove that an access stays inside, where the launch's own analysis pads to be safe. */
static bool answers_rightly(random_kernel *r, subject *s) {
    kernel_analysis *a = find(s, false);
    finding cached = finding_of(a ? a->footprints : NULL), own = own_finding(s);
    bool is_right = same_text(cached.text, own.text);
    run_kernel(r, s);
    r->had_wider_range = a && a->larger;
    if (a && !r->is_undefined) {
        is_right &= cached.is_padded == own.is_padded || (own.is_padded && !r->strays);
        for (int e = 0; e < ELEMENTS; e++) is_right &= covers_element(r, a, e);
    }
    analysis_release(a);
    return is_right;
}

static int random_value(void) {
    static const int far[] = {INT32_MIN, -100, 127, 128, 255, 1 << 16, 1 << 30, INT32_MAX};
    return !below(8) ? far[below(COUNT(far))] : below(below(2) ? 12 : 140) - 3;
}

static char *open_random(random_kernel *r, subject *s) {
    char *body = make_kernel(r);
    open_typed(s, r->is_signed ? "int" : "uint", body, ITEMS, 1, ELEMENTS);
    return body;
}

static void random_kernels_get_their_own_findings(void **unused) {
    (void)unused;
    enum { KERNELS = 600, LAUNCHES = 24 };
    int served = 0;
    for (int i = 0; i < KERNELS; i++) {
        random_kernel r;
        subject s;
        char *body = open_random(&r, &s);
        int k_step = below(2) ? 1 : -1, j_step = below(3) ? 0 : 1;
        s.k = 3 + below(20), s.j = below(8);
        for (int launch = 0; launch < LAUNCHES; launch++) {
            s.k = launch < 3 ? s.k + k_step : random_value();
            if (j_step) s.j = launch < 3 ? s.j + j_step : random_value();
            if (!answers_rightly(&r, &s)) fail_msg("k = %d, j = %d, signed %d: %s", s.k, s.j, r.is_signed, body);
            uint64_t before = s.cache.analyses_run;
            kernel_analysis *a = find(&s, false);
            served += a && a->is_loose && s.cache.analyses_run == before;
            analysis_release(a);
        }
        close_subject(&s);
        free(body);
    }
    print_message("%d of %d launches had a loose range\n", served, KERNELS * LAUNCHES);
    assert_true(served > KERNELS); /* or this would test little */
}

/* The scalars and the size move along a line, and then jump about on it, and at last off it. */
static void random_kernels_in_step_get_their_own_findings(void **unused) {
    (void)unused;
    enum { KERNELS = 600, LAUNCHES = 24 };
    int served = 0;
    for (int i = 0; i < KERNELS; i++) {
        random_kernel r;
        subject s;
        char *body = open_random(&r, &s);
        int k = 8 + below(8), j = 8 + below(8), k_step = below(5) - 2, j_step = below(3) - 1, size_step = below(3) - 1;
        for (int launch = 0; launch < LAUNCHES; launch++) {
            int t = launch < 7 ? launch : below(2) ? below(ITEMS) : random_value() % 1000;
            s.k = k + k_step * t, s.j = j + j_step * t + (launch > 20);
            s.shape.global[0] = (uint64_t)CLAMP(size_step > 0 ? 1 + t : ITEMS + size_step * t, 1, ITEMS);
            if (!answers_rightly(&r, &s))
                fail_msg("launch %d, k = %d, j = %d, signed %d: %s", launch, s.k, s.j, r.is_signed, body);
            served += r.had_wider_range;
        }
        close_subject(&s);
        free(body);
    }
    print_message("%d of %d launches had a wider family's range\n", served, KERNELS * LAUNCHES);
    assert_true(served > KERNELS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_kernels_in_step_get_their_own_findings),
                                       cmocka_unit_test(random_kernels_get_their_own_findings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
