/* printf appends a record to the launch's buffer, as lang/print.h describes it. */
#include "lang/flat/flattening.h"
#include "lang/print.h"

static node *count_words(flattener *f, const ir_op *op, node ***args) {
    builder *b = &f->b;
    node *words = number(b, F_U32, 1);
    for (uint32_t i = 1; i < op->arg_count; i++) {
        const type *t = op->args[i]->type;
        words = with_number(b, N_ADD, words, (uint64_t)lanes_of(t));
        if (!is_printed_text(t)) continue;
        if (t->pointee.space != SPACE_CONSTANT)
            error_at(b->arena, b->at, "printing a string that is not constant needs an OpenCL driver");
        node *length = *call_library(f, "text_length", NULL, NULL, &args[i]);
        words = binary(b, N_ADD, words, with_number(b, N_USHR, with_number(b, N_ADD, length, 7), 3));
    }
    return words;
}

static node *put_word(flattener *f, node *at, node *x, bool by_sign) {
    x = cast(&f->b, N_BITCAST, bytes_of(x->type) == 8 ? F_U64 : F_U32, x);
    x = cast(&f->b, by_sign ? N_CONVERT : N_UCONVERT, F_U64, x);
    store_lane(f, (pointer){at, SPACE_GLOBAL, 8, false}, 0, scalar_type(T_ULONG), x);
    return with_number(&f->b, N_ADD, at, 8);
}

node **flatten_printf(flattener *f, const ir_op *op, node ***args) {
    builder *b = &f->b;
    node *buffer = share_node(b, (node){.code = N_ARGUMENT, .type = F_U64, .bits = f->kernel->source->params.count});
    node *words = count_words(f, op, args);
    node *at = *call_library(f, "print_reserve", NULL, NULL, (node * *[]){&buffer, &words});
    node *is_full = with_number(b, N_EQ, at, 0), *record = enter(b, N_BLOCK, NULL);
    if (!f->kernel->print) f->kernel->print = record;
    enter(b, N_IF, is_full);
    leave_to(b, record);
    close_construct(b);
    at = put_word(f, at, number(b, F_U64, op->builtin->print_site), false);
    for (uint32_t i = 1; i < op->arg_count; i++) {
        const type *t = op->args[i]->type;
        if (is_printed_text(t))
            at = *call_library(f, "print_text", NULL, NULL, (node * *[]){&at, args[i]});
        else
            for (int k = 0; k < lanes_of(t); k++) at = put_word(f, at, args[i][k], is_signed(lane_type(t)));
    }
    end_block(b);
    node **out = new_lanes(f, op->result->type);
    *out = choose(b, is_full, number(b, F_U32, UINT32_MAX), *out);
    return out;
}
