/* Turns a private variable into slots if all its accesses are at known offsets, and no two overlap in part. */
#include "lang/flat/builder.h"

enum { MOST_PROMOTED_BYTES = 512 };

/* One byte of a variable. */
typedef struct cell {
    slot *slot;
    uint8_t width, within; /* of the accesses that cover it */
} cell;

static storage *pointed_into(const node *address, int64_t *offset) {
    address = without_offset(address, offset);
    return address->code == N_ADDRESS && !address->storage->stays ? address->storage : NULL;
}

static bool is_access(const node *n) { return n->code == N_LOAD || n->code == N_STORE; }

static bool claim(arena *a, storage *s, int64_t offset, const node *n) {
    int64_t size = s->variable->type->size;
    if (size > MOST_PROMOTED_BYTES || offset < 0 || offset > size - n->access.width) return false;
    if (!s->cells) s->cells = ARENA_NEW(a, cell, size);
    for (uint8_t i = 0; i < n->access.width; i++) {
        cell *c = &s->cells[offset + i];
        if (c->width && (c->width != n->access.width || c->within != i)) return false;
        c->width = n->access.width;
        c->within = i;
    }
    slot **own = &s->cells[offset].slot;
    if (!*own) *own = arena_copy(a, &(slot){.type = n->code == N_LOAD ? n->type : n->args[1]->type}, sizeof(slot));
    return true;
}

static void survey(arena *a, const node *first) {
    for (const node *n = first; n; n = n->next) {
        int64_t offset;
        if (pointed_into(n, &offset)) continue; /* its own uses will tell */
        for (int i = 0; i < 3 && n->args[i]; i++) {
            storage *s = pointed_into(n->args[i], &offset);
            if (s) s->stays = i || !is_access(n) || !claim(a, s, offset, n);
        }
        survey(a, n->body);
    }
}

/* Replaces the declaration at *link with an assignment of zero to each slot. */
static void declare_slots(builder *b, node **link) {
    const node *n = *link;
    b->tail = link;
    for (int64_t i = 0; n->storage->cells && i < n->storage->variable->type->size; i++) {
        slot *s = n->storage->cells[i].slot;
        if (s) set(b, s, number(b, s->type, 0));
    }
    *b->tail = n->next;
}

static void rewrite(builder *b, node **link) {
    while (*link) {
        node *n = *link;
        int64_t offset;
        if (n->code == N_DECLARE && !n->storage->stays) {
            declare_slots(b, link);
            continue;
        }
        const storage *s = is_access(n) ? pointed_into(n->args[0], &offset) : NULL;
        if (s) { /* `access` stays, to say how much of a narrow value counts */
            n->code = n->code == N_LOAD ? N_GET : N_SET;
            n->slot = s->cells[offset].slot;
            n->args[0] = n->args[1];
            n->args[1] = NULL;
        }
        rewrite(b, &n->body);
        link = &n->next;
    }
}

void promote_variables(builder *b, node *body) {
    survey(b->arena, body);
    rewrite(b, &body->body);
}
