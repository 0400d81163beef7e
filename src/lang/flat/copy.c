#include "lang/flat/copy.h"

node *copy_of_value(copier *c, const node *n) {
    if (!n || n->code > N_ADDRESS) return n ? c->copies[n->id] : NULL;
    return share_node(&c->b, (node){n->code, n->type, .bits = n->bits, .index = n->index});
}

void start_phis(copier *c, const node *construct) {
    for (size_t i = 0; i < construct->values.count; i++) {
        const node *phi = construct->values.items[i];
        if (phi)
            c->slots[phi->id] =
                new_slot(&c->b, phi->args[0] ? copy_of_value(c, phi->args[0]) : number(&c->b, phi->type, 0));
    }
}

void read_phis(copier *c, const node *construct) {
    for (size_t i = 0; i < construct->values.count; i++) {
        const node *phi = construct->values.items[i];
        if (phi) c->copies[phi->id] = get(&c->b, c->slots[phi->id]);
    }
}

void repeat_loop(copier *c, const node *loop) {
    c->copies[loop->id] = enter(&c->b, N_LOOP, NULL);
    read_phis(c, loop);
    copy_list(c, loop->body);
    close_construct(&c->b);
}

static node *copy_pure(copier *c, const node *n, node **args) {
    if (n->code == N_CALL) return call(&c->b, n->primitive->name, args[0], args[1], args[2]);
    return make(&c->b, n->code, n->type, args[0], args[1], args[2]);
}

void copy_node(copier *c, const node *n) {
    builder *b = &c->b;
    node *args[] = {copy_of_value(c, n->args[0]), copy_of_value(c, n->args[1]), copy_of_value(c, n->args[2])};
    b->at = n->at;
    if (is_construct(n)) start_phis(c, n);
    if (n->code == N_LOOP) return repeat_loop(c, n);
    if (is_construct(n)) {
        c->copies[n->id] = enter(b, n->code, args[0]);
        copy_list(c, n->body);
        close_construct(b);
        read_phis(c, n);
    } else if (n->code == N_LEAVE) {
        for (size_t i = 0; i < n->values.count; i++)
            if (n->target->values.items[i])
                set(b, c->slots[n->target->values.items[i]->id], copy_of_value(c, n->values.items[i]));
        leave_to(b, c->copies[n->target->id]);
    } else if (is_pure(n)) {
        c->copies[n->id] = copy_pure(c, n, args);
    } else {
        c->copies[n->id] = append(
            b, (node){n->code, n->type, .args = {args[0], args[1], args[2]}, .access = n->access, .name = n->name});
    }
}

void copy_list(copier *c, const node *first) {
    for (const node *n = first; n; n = n->next)
        if (!c->takes || !c->takes(c, n)) copy_node(c, n);
}

static void start_copier(arena *a, const flat_kernel *k, copier *c) {
    *c = (copier){start_builder(a, k->source->source->token->at), k, ARENA_NEW(a, node *, k->nodes.count),
                  ARENA_NEW(a, slot *, k->nodes.count), c->takes};
}

void finish_kernel(arena *a, node *body, flat_kernel *k, bool private_words) {
    builder b = start_builder(a, k->source->source->token->at);
    flat_options options = k->options;
    options.private_words = private_words;
    k->nodes = (node_list){0};
    k->body = rebuild_as_values(&b, body, k, options);
    prune(a, k);
}

flat_kernel copy_kernel(arena *a, const flat_kernel *k, copier *c) {
    flat_kernel copy = *k;
    start_copier(a, k, c);
    copy_node(c, k->body);
    finish_kernel(a, c->copies[k->body->id], &copy, false); /* they are words already */
    return copy;
}

flat_kernel promote_again(arena *a, const flat_kernel *k) {
    flat_kernel copy = {k->source, k->options, .has_words = true, .print = k->print};
    copier c = {0};
    start_copier(a, k, &c);
    node *body = c.copies[k->body->id] = enter(&c.b, N_BLOCK, NULL);
    for (storage **s = k->storages.items; s < k->storages.items + k->storages.count; s++) {
        if ((*s)->space != SPACE_PRIVATE) continue;
        (*s)->stays = false, (*s)->cells = NULL;
        append(&c.b, (node){.code = N_DECLARE, .storage = *s});
    }
    copy_list(&c, k->body->body);
    close_construct(&c.b);
    promote_variables(&c.b, body);
    finish_kernel(a, body, &copy, true);
    return copy;
}

static bool can_hoist(const node *loop, const node *n, bool takes_phis, int *steps) {
    if (!n || is_constant(n) || !encloses(loop, n)) return true;
    if (n->code == N_PHI) return takes_phis && n->target == loop;
    bool can = is_pure(n) && --*steps >= 0;
    for (int i = 0; can && i < 3; i++) can = can_hoist(loop, n->args[i], takes_phis, steps);
    return can;
}

bool is_invariant(const node *loop, const node *n) { return can_hoist(loop, n, false, &(int){64}); }
bool is_known_at_start(const node *loop, const node *n) { return can_hoist(loop, n, true, &(int){64}); }

node *hoist(copier *c, const node *loop, const node *n) {
    if (!n || is_constant(n) || !encloses(loop, n)) return copy_of_value(c, n);
    if (n->code == N_PHI) return copy_of_value(c, n->args[0]);
    node *args[3];
    for (int i = 0; i < 3; i++) args[i] = hoist(c, loop, n->args[i]);
    return copy_pure(c, n, args);
}

static bool leaves_only_outwards(const node *loop, const node *exit, const node *first) {
    for (const node *n = first; n; n = n->next)
        if (n->code == N_LEAVE ? n->target->id >= loop->id && n->target->id < exit->id
                               : !leaves_only_outwards(loop, exit, n->body))
            return false;
    return true;
}

bool is_exit(const node *loop, const node *n) { return n->code == N_IF && leaves_only_outwards(loop, n, n->body); }

bool is_innermost(const flat_kernel *k, const node *loop) {
    for (uint32_t i = loop->id + 1; i <= loop->last_id; i++)
        if (k->nodes.items[i]->code == N_LOOP) return false;
    return true;
}
