/* The bytes so far, the pool of constants, and copies between places. No copy changes the flags. */
#include "lang/x86/machine/passes.h"

#include "base/status.h"

/* Distances within the image have 32 bits. */
enum { MOST_BYTES = 1 << 29 };

#define AS_NAME(name, form, element, traits) #name,
static const char *const names[] = {EACH_INSTRUCTION(AS_NAME)};

output *m_open_output(arena *a, const x86_target *target) {
    output o = {a, target, x86_start_encoder(arena_alloc(a, x86_encoder_bytes()), target->level), .code.arena = a};
    return arena_copy(a, &o, sizeof o);
}

static _Noreturn void give_up(const output *o, const char *why) {
    fail(YOKE_ERROR_COMPILE, "Yoke cannot make its machine code: %s", why);
    arena_escape(o->arena);
}

int32_t m_add_data(output *o, const void *bytes, size_t size, size_t alignment) {
    o->data_bytes = round_up(o->data_bytes + size, MIN(alignment, CODE_PAGE_BYTES));
    if (o->data_bytes > MOST_BYTES) give_up(o, "it has too many constants");
    ARENA_PUSH(o->arena, o->data, (pooled){bytes, size, -(int32_t)o->data_bytes});
    return -(int32_t)o->data_bytes;
}

void m_close_output(output *o, machine_code *code) {
    code->data_bytes = round_up(o->data_bytes, CODE_PAGE_BYTES);
    code->bytes = code->data_bytes + o->code.length;
    code->image = arena_alloc(o->arena, code->bytes);
    char *start = memcpy(code->image + code->data_bytes, o->code.text, o->code.length);
    for (size_t i = 0; i < o->data.count; i++)
        memcpy(start + o->data.items[i].offset, o->data.items[i].bytes, o->data.items[i].size);
    for (size_t i = 0; i < o->functions.count; i++) code->functions[code->function_count++] = o->functions.items[i];
}

void put_instruction(output *o, x86_instruction instruction) {
    const char *bytes;
    for (int i = 0; i < 4; i++)
        if (instruction.operands[i].kind == X86_RELATIVE) instruction.operands[i].value -= (int64_t)o->code.length;
    size_t length = x86_encode(o->encoder, &instruction, &bytes);
    if (!length) give_up(o, arena_format(o->arena, "%s has no such form", names[instruction.op]));
    if (o->code.length > MOST_BYTES) give_up(o, "it is too long");
    write_bytes(&o->code, bytes, length);
}

static int32_t pool_constant(output *o, const inst *n) {
    size_t size = n->bank == MASK || is_pooled_short(o->target, n) ? 8 : n->size;
    int64_t *repeated = n->literal ? NULL : arena_alloc(o->arena, size);
    for (size_t i = 0; repeated && i < size / 8; i++) repeated[i] = n->number;
    return m_add_data(o, repeated ? (const void *)repeated : n->literal, size, size);
}

x86_operand home_of(output *o, inst *value, int bytes) {
    if (value->block) return in_memory(FRAMES_REGISTER, value->home, bytes);
    if (value->bank == GENERAL) return as_immediate(value->number);
    if (!value->home) value->home = pool_constant(o, value);
    return (x86_operand){X86_RELATIVE, (uint8_t)bytes, .broadcasts = bytes > 8 && is_pooled_short(o->target, value),
                         .value = value->home};
}

static bool is_register_from(x86_operand x, int first) { return x.kind == X86_REGISTER && x.reg >= first; }

static void store_number(output *o, x86_operand to, int64_t number, int bytes) {
    if (bytes < 8 || number == (int32_t)number) {
        int spare = bytes < 8 ? 64 - 8 * bytes : 0;
        return PUT(o, I_mov, to, as_immediate((int64_t)((uint64_t)number << spare) >> spare));
    }
    for (to.bytes = 4; bytes; bytes -= 4, to.value += 4, number >>= 32) store_number(o, to, number, 4);
}

void put_copy(output *o, x86_operand to, x86_operand from, int bytes) {
    bool reads = from.kind == X86_MEMORY || from.kind == X86_RELATIVE, writes = to.kind == X86_MEMORY;
    if (reads && writes) {
        x86_operand spare = in_register(spare_vector(o->target), MAX(to.bytes, from.bytes));
        from.bytes = MAX(from.bytes, 4), to.bytes = MAX(to.bytes, 4);
        put_copy(o, in_register(spare.reg, from.bytes), from, from.bytes);
        return put_copy(o, to, in_register(spare.reg, to.bytes), to.bytes);
    }
    if (from.broadcasts) return from.broadcasts = false, from.bytes = 8, PUT(o, I_pbroadcastq, to, from);
    if (is_register_from(to, FIRST_MASK) || is_register_from(from, FIRST_MASK)) return PUT(o, I_kmovw, to, from);
    if (is_register_from(to, FIRST_VECTOR) && is_register_from(from, FIRST_VECTOR)) return PUT(o, I_movaps, to, from);
    if (is_register_from(to, FIRST_VECTOR) || is_register_from(from, FIRST_VECTOR))
        return PUT(o, bytes == 4 ? I_movd : bytes == 8 ? I_movq : I_movups, to, from);
    if (writes && from.kind == X86_IMMEDIATE) return store_number(o, to, from.value, bytes);
    if (writes) from.bytes = (uint8_t)bytes;
    PUT(o, reads && bytes < 4 ? I_movzx : I_mov, to, from);
}

static int moved_bytes(const inst *value) { return value->bank == MASK ? 2 : slot_bytes(value); }

static bool makes_in_place(output *o, const inst *constant, int reg) {
    x86_operand own = in_register(reg, 16), first = in_register(FIRST_MASK, 2);
    if (constant->bank == MASK && (!constant->number || constant->number == UINT16_MAX))
        return PUT(o, constant->number ? I_kxnorw : I_kxorw, own, first, first), true;
    if (constant->bank != VECTOR || constant->literal || constant->number) return false;
    return PUT(o, reg >= FIRST_VECTOR + 16 ? I_pxorq : I_pxor, own, own, own), true;
}

void put_move(output *o, const move *m) {
    int read = moved_bytes(m->value), written = moved_bytes(m->into);
    if (m->from == m->to && m->to != AT_HOME) return;
    if (m->to != AT_HOME && !m->value->block && m->from == AT_HOME && makes_in_place(o, m->value, m->to)) return;
    int bytes = m->to == AT_HOME ? written : MIN(read, written);
    x86_operand from = m->from == AT_HOME ? home_of(o, m->value, MIN(read, written)) : in_register(m->from, bytes);
    put_copy(o, m->to == AT_HOME ? home_of(o, m->into, bytes) : in_register(m->to, bytes), from, bytes);
}
