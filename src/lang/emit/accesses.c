/* Prints the loads and stores that are not in runs: those of private memory, and those at one address for all lanes. */
#include "lang/emit/printer.h"

static void print_private_access(printer *p, const node *n, int part) {
    const node *index = n->args[0];
    const char *m = TEXT(p, "m%d", part), *word;
    if (is_uniform(p->lanes, index)) {
        word = TEXT(p, "f->words[%s][%d]", scalar_of(p, index), part);
        if (n->code == N_LOAD) return define(p, n, part, word);
        return print_line(p, "%s = pick_vu32(%s, %s, %s);", word, m, vector_of(p, n->args[1], part), word);
    }
    if (blends_words(p->lanes, n)) {
        word = TEXT(p, "&f->words[%d][%d], PARTS, %d, %s - %d", n->access.first_word, part, n->access.words,
                    vector_of(p, index, part), n->access.first_word);
        if (n->code == N_LOAD) return define(p, n, part, TEXT(p, "pick_word(%s)", word));
        return print_line(p, "put_word(%s, %s, %s);", word, m, vector_of(p, n->args[1], part));
    }
    word = TEXT(p, "OWN_WORDS(%s_4, &f->words[0][%d], %s, %s, (%s))", n->code == N_LOAD ? "gather" : "scatter", part,
                TEXT(p, "(%s)", vector_of(p, index, part)), m,
                n->code == N_LOAD ? "splat_vu32(0)" : vector_of(p, n->args[1], part));
    n->code == N_LOAD ? define(p, n, part, word) : print_line(p, "%s;", word);
}

const char *argument_read(printer *p, const node *load, const char *args) {
    int64_t offset;
    if (!reads_argument(p->kernel, load)) return NULL;
    const node *base = without_offset(load->args[0], &offset);
    return TEXT(p, "AT(%s, %s[%" PRIu64 "] + %" PRId64 ")", stored_type(load, load), args, base->bits, offset);
}

const char *argument_field(printer *p, const node *n) {
    int64_t offset;
    if (n->code == N_ARGUMENT) return TEXT(p, "p%" PRIu64, n->bits);
    const node *base = without_offset(n->args[0], &offset);
    return TEXT(p, "p%" PRIu64 "_%" PRIx64 "_%s", base->bits, offset, stored_type(n, n));
}

/* Some lane is always running, so one access for them all is one that the kernel makes. */
static void print_single_access(printer *p, const node *n, const node *value) {
    const char *place = n->access.space == SPACE_PRIVATE
                            ? TEXT(p, "f->words[%s]", scalar_of(p, n->args[0]))
                            : TEXT(p, "AT(%s%s, %s)", n->access.is_volatile ? "volatile " : "", stored_type(n, value),
                                   scalar_of(p, n->args[0]));
    if (reads_argument(p->kernel, n)) place = TEXT(p, "in->%s", argument_field(p, n));
    if (n->code == N_LOAD) return define(p, n, 0, place);
    if (is_uniform(p->lanes, value)) return print_line(p, "%s = %s;", place, scalar_of(p, value));
    for (int part = 0; part < p->parts; part++) {
        const char *own = halves_of(value) == 1
                              ? TEXT(p, "%s[lane]", vector_of(p, value, part))
                              : TEXT(p, "(lane < LANES / 2 ? %s : %s)[lane %% (LANES / 2)]",
                                     vector_of(p, value, 2 * part), vector_of(p, value, 2 * part + 1));
        print_line(p, "LAST_RUNNING(m%d) %s = %s;", part, place, own);
    }
}

void print_access(printer *p, const node *n) {
    const run *r = p->facts[n->id].run;
    if (n->code == N_ATOMIC)
        print_atomic(p, n);
    else if (p->lanes->has_items_in_lanes && n->access.space == SPACE_PRIVATE)
        for (int part = 0; part < p->parts; part++) print_private_access(p, n, part);
    else if (!r)
        print_single_access(p, n, moved_value(n));
    else if (r->happens_at == n)
        print_run(p, r);
}
