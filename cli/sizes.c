/* Sizes that are allowed but are seldom meant, as when commas group thousands. */
#include "command.h"
#include "program/program.h"

typedef struct walk {
    bool *is_seen; /* for each function */
    uint32_t dimensions;
} walk;

static void walk_ops(const ir_op *op, walk *w) {
    const ir_value *latest = NULL; /* the latest constant, which is where a literal argument comes from */
    uint64_t number = 0;
    for (; op; op = op->next) {
        if (op->code == IR_INTEGER) number = (uint64_t)op->integer;
        if (op->code == IR_INTEGER || (op->code == IR_CONVERT && op->args[0] == latest)) latest = op->result;
        builtin_kind kind = op->code == IR_BUILTIN ? op->builtin->kind : B_PURE;
        if (kind == B_GLOBAL_ID || kind == B_GROUP_ID || kind == B_LOCAL_ID) {
            bool is_known = latest && op->args[0] == latest && !latest->is_mutable && number < 3;
            w->dimensions = MAX(w->dimensions, is_known ? (uint32_t)number + 1 : 3);
        }
        if (op->code == IR_CALL && !w->is_seen[op->callee->index]) {
            w->is_seen[op->callee->index] = true;
            walk_ops(op->callee->body, w);
        }
        walk_ops(op->body, w);
        walk_ops(op->otherwise, w);
    }
}

/* In how many dimensions the kernel may tell its items apart; 3 for code that Yoke has not read. */
static uint32_t dimensions_used(const yoke_program *program, const char *name) {
    const unit *u = program->main->unit;
    const unit_kernel *kernel = unit_find_kernel(u, name);
    if (!kernel || !kernel->function) return 3;
    walk w = {NEW(bool, u->ir.functions.count), 1};
    if (!w.is_seen) return 3;
    walk_ops(kernel->function->body, &w);
    mem_free(w.is_seen);
    return w.dimensions;
}

yoke_status check_sizes(const command *c, const yoke_program *program, const char *kernel) {
    uint32_t used = dimensions_used(program, kernel), given = c->dimensions;
    while (given > 1 && c->global[given - 1] == 1) given--;
    const char *text = c->global_text;
    bool is_empty = false;
    for (uint32_t d = 0; d < c->dimensions; d++) is_empty |= !c->global[d];
    if (has_thousands_only(text) && (is_empty || given > used))
        return fail(YOKE_ERROR_ARGUMENT, "--global %s gives %u dimensions, %s.%s", text, c->dimensions,
                    is_empty ? "and one of them has no items" : "which is more than the kernel uses",
                    comma_advice(text));
    warn_of_thousands("--global", text);
    if (c->local_text) warn_of_thousands("--local", c->local_text);
    if (c->offset_text) warn_of_thousands("--offset", c->offset_text);
    if (is_empty)
        print_warning("--global %s has a size of 0, so no item runs.", text);
    else if (given > used)
        print_warning("--global %s gives %u dimensions, but kernel '%s' uses %u, so several items do the same work.%s",
                      text, given, kernel, used, comma_advice(text));
    return YOKE_OK;
}
