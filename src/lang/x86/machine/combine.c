/* Drops what is not used, puts a comparison before each reader of flags, and takes instructions that have one user into
 * that user: loads, logic, and tests under a mask. */
#include "lang/x86/machine/passes.h"

typedef LIST(inst *) inst_list;

static void note_user(m_builder *b, inst_list *pending, inst *n) {
    if (n && !n->users++) ARENA_PUSH(b->arena, *pending, n);
}

static void count_users(m_builder *b) {
    inst_list pending = {0};
    for (block *own = b->first; own; own = own->next)
        for (inst *n = own->first; n; n = n->next)
            if (n->is_kept) note_user(b, &pending, n);
    while (pending.count) {
        const inst *n = pending.items[--pending.count];
        for (int i = 0; i < OPERANDS; i++) note_user(b, &pending, n->in[i]);
        for (const edge *e = n->op == I_PHI ? n->block->entries : NULL; e; e = e->next)
            note_user(b, &pending, e->values[n->number]);
    }
}

static void sweep(block *own) {
    for (inst **link = &own->first; *link;)
        if ((*link)->users)
            link = &(*link)->next;
        else
            *link = (*link)->next;
}

/* Nothing that the allocator puts between two instructions changes the flags. */
static void place_comparisons(m_builder *b, block *own) {
    const inst *standing = NULL;
    for (inst **link = &own->first, *n; (n = *link); link = &n->next) {
        inst *flags = n->in[IN_C] && n->in[IN_C]->bank == FLAGS ? n->in[IN_C] : NULL;
        if (flags) n->in[IN_C] = NULL;
        if (flags && flags != standing) {
            inst *copy = *link = arena_copy(b->arena, flags, sizeof *flags);
            copy->bank = NO_BANK, copy->block = own, copy->made_in = n->made_in, copy->next = n;
            if (flags->is_kept) flags->in[IN_A]->users++, flags->in[IN_B]->users++;
            flags->is_kept = true;
        }
        standing = flags;
    }
}

static bool is_only_for(const inst *x, const inst *user) {
    return x && x->users == 1 && x->block == user->block && !x->is_kept;
}

/* ---- Logic of three operands ---- */

static const uint8_t columns[] = {0xf0, 0xcc, 0xaa};

static int truth_table(const inst *n) {
    static const uint8_t tables[] = {0xf0 & 0xcc, 0xf0 | 0xcc, 0xf0 ^ 0xcc, ~0xf0 & 0xcc};
    return n->op == I_pternlogq ? (int)n->number : n->op >= I_pandq && n->op <= I_pandnq ? tables[n->op - I_pandq] : -1;
}

/* Over `leaves`, which gain those that are missing; -1 if they would be more than three. */
static int table_over(const inst *n, const inst *opened, inst **leaves) {
    int in[3] = {0}, result = 0;
    for (int i = 0; i < 3 && n->in[i]; i++) {
        int at = 0;
        while (at < 3 && leaves[at] && leaves[at] != n->in[i]) at++;
        if (n->in[i] == opened)
            in[i] = table_over(opened, NULL, leaves);
        else if (at < 3)
            leaves[at] = n->in[i], in[i] = columns[at];
        if (in[i] < 0 || (at == 3 && n->in[i] != opened)) return -1;
    }
    for (int row = 0; row < 8; row++)
        result |= (truth_table(n) >> ((in[0] >> row & 1) * 4 + (in[1] >> row & 1) * 2 + (in[2] >> row & 1)) & 1) << row;
    return result;
}

static void merge_logic(inst *n, int operand) {
    inst *inner = n->in[operand], *found[3] = {0}, *leaves[3] = {0};
    if (!is_only_for(inner, n) || truth_table(inner) < 0 || inner->size != n->size || table_over(n, inner, found) < 0)
        return;
    int count = 0; /* the first is overwritten, and the last may stay in memory */
    for (int rank = 0; rank < 3; rank++)
        for (int i = 0; i < 3 && found[i]; i++)
            if ((found[i]->op == I_CONSTANT ? 2 : !is_only_for(found[i], n)) == rank) leaves[count++] = found[i];
    n->number = table_over(n, inner, leaves);
    n->op = I_pternlogq;
    for (int i = 0; i < 3; i++) n->in[i] = leaves[i < count ? i : 0], leaves[0]->users += i >= count;
    inner->users = 0;
}

static void test_under_mask(inst *n, int operand) {
    inst *test = n->in[operand], *mask = n->in[!operand];
    bool compares = test->op == I_cmpps || test->op == I_cmppd || (test->op >= I_pcmpd && test->op <= I_pcmpuq);
    if (!compares || !is_only_for(test, n) || test->in[IN_MASK]) return;
    memcpy((char *)n, (const char *)test, offsetof(inst, literal));
    n->in[IN_MASK] = mask;
    test->users = 0;
}

/* ---- Loads ---- */

static bool fold_load(const m_builder *b, inst *n, int operand, int as) {
    inst *load = n->in[operand];
    if (!is_only_for(load, n) || !takes_memory(n, as) || (load->epoch && load->epoch != n->made_in)) return false;
    bool broadcasts = (load->op == I_pbroadcastd || load->op == I_pbroadcastq) && load->has_memory &&
                      load->source == broadcast_bytes(b, n);
    if (!broadcasts && (load->op != I_LOAD || load->source < n->source)) return false;
    n->in[operand] = n->in[as], n->in[as] = NULL;
    *n = m_key_at(*n, (memory){load->in[IN_BASE], load->in[IN_INDEX], load->displacement, load->scale});
    n->epoch = load->epoch;
    n->broadcasts = broadcasts;
    load->users = 0;
    return true;
}

static void fold_loads(const m_builder *b, inst *n) {
    for (int i = IN_C; i >= IN_A; i--)
        if (fold_load(b, n, i, i)) return;
    if (traits_of(n) & COMMUTES && n->in[IN_B] && n->in[IN_B]->op != I_CONSTANT) fold_load(b, n, IN_A, IN_B);
}

void combine_instructions(m_builder *b) {
    count_users(b);
    for (block *own = b->first; own; own = own->next) sweep(own), place_comparisons(b, own);
    for (block *own = b->first; own; own = own->next) {
        for (inst *n = own->first; n; n = n->next) {
            for (int i = 0; i < 3 && truth_table(n) >= 0; i++) merge_logic(n, i);
            for (int i = 0; i < 2 && n->op == I_kandw; i++) test_under_mask(n, i);
        }
        for (inst *n = own->first; n; n = n->next)
            if (n->users) fold_loads(b, n);
        sweep(own);
    }
}
