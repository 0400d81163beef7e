#include "lang/x86/encode/bare_xbyak.h"

#include "lang/x86/encode/encode.h"

using namespace Xbyak;

struct x86_encoder : CodeGenerator {
    explicit x86_encoder(x86_level level) : CodeGenerator(sizeof buffer, buffer), is_sse2(level == X86_SSE2) {}

    size_t encode(const x86_instruction *instruction) {
        in = instruction;
        resetSize();
        ClearError();
        for (int i = 0; i < 4 && in->operands[i].kind; i++) prepare(i);
        put();
        return GetError() ? 0 : getSize();
    }

  private:
    uint8_t buffer[64] = {};
    const bool is_sse2;
    const x86_instruction *in = nullptr;
    Reg registers[4];
    Address address{0, false, RegExp()};

    static Reg named(int reg, int bytes) {
        if (reg >= FIRST_MASK) return Opmask(reg - FIRST_MASK);
        if (reg < FIRST_VECTOR) return Reg64(reg).changeBit(8 * bytes);
        return Xmm(bytes == 64 ? Operand::ZMM : bytes == 32 ? Operand::YMM : Operand::XMM, reg - FIRST_VECTOR);
    }

    Address memory(const x86_operand &x) const {
        uint32_t bits = x.broadcasts ? 0 : 8 * x.bytes;
        if (x.kind == X86_RELATIVE) return Address(bits, x.broadcasts, rip + relative(x.value));
        RegExp sum = Reg64(x.reg) + static_cast<size_t>(x.value);
        if (x.index != NO_REGISTER) sum = sum + named(x.index, x.index >= FIRST_VECTOR ? x.bytes : 8) * x.scale;
        return Address(bits, x.broadcasts, sum);
    }

    const void *relative(int64_t distance) const {
        return reinterpret_cast<const void *>(reinterpret_cast<intptr_t>(buffer) + distance); // NOLINT(*-int-to-ptr)
    }

    void prepare(int i) {
        const x86_operand &x = in->operands[i];
        if (x.kind == X86_REGISTER) registers[i] = named(x.reg, x.bytes);
        if (is_memory(i)) address = memory(x);
        if (!i && in->mask) (is_memory(0) ? static_cast<Operand &>(address) : registers[0]).setOpmaskIdx(in->mask);
        if (!i && in->zeroes) registers[0].setZero();
    }

    bool is_memory(int i) const { return in->operands[i].kind == X86_MEMORY || in->operands[i].kind == X86_RELATIVE; }
    bool is_immediate(int i) const { return in->operands[i].kind == X86_IMMEDIATE; }
    bool is_general(int i) const { return o(i).isREG(); }
    bool is_mask(int i) const { return o(i).isOPMASK(); }

    /* Xbyak's kinds of register add nothing to Reg, and it reads their true kinds from there. */
    template <class Kind> Kind as(int i) const {
        Kind own;
        static_cast<Reg &>(own) = registers[i];
        return own;
    }
    const Operand &o(int i) const { return is_memory(i) ? static_cast<const Operand &>(address) : registers[i]; }
    Zmm v(int i) const { return as<Zmm>(i); }
    Opmask k(int i) const { return as<Opmask>(i); }
    Reg32 r(int i) const { return as<Reg32>(i); }
    Reg64 r64(int i) const { return as<Reg64>(i); }
    uint8_t byte_at(int i) const { return static_cast<uint8_t>(in->operands[i].value); }
    uint32_t word_at(int i) const { return static_cast<uint32_t>(in->operands[i].value); }

    void put();
    void put_own();
    void put_conditional();
    void put_move();
};

// clang-format off
#define PUT_NONE(name) local::SetError(ERR_NOT_SUPPORTED)
#define PUT_OWN(name) put_own()
#define PUT_BARE(name) name()
#define PUT_O(name) name(o(0))
#define PUT_OO(name) is_immediate(1) ? name(o(0), word_at(1)) : name(o(0), o(1))
#define PUT_OR(name) name(o(0), r(1))
#define PUT_RO(name) name(r(0), o(1))
#define PUT_ROR(name) name(r(0), o(1), r(2))
#define PUT_SHIFT(name) is_immediate(1) ? name(o(0), byte_at(1)) : name(o(0), cl)
#define PUT_VO(name) v##name(v(0), o(1))
#define PUT_OV(name) v##name(o(0), v(1))
#define PUT_VOI(name) v##name(v(0), o(1), byte_at(2))
#define PUT_OVI(name) v##name(o(0), v(1), byte_at(2))
#define PUT_VVO(name) v##name(v(0), v(1), o(2))
#define PUT_VVOI(name) v##name(v(0), v(1), o(2), byte_at(3))
#define PUT_KVOI(name) v##name(k(0), v(1), o(2), byte_at(3))
#define PUT_KK(name) name(k(0), k(1))
#define PUT_KKK(name) name(k(0), k(1), k(2))
#define PUT_AVX_RO(name) o(0).isBit(64) ? v##name(r64(0), v(1)) : v##name(r(0), v(1))
#define PUT_SSE_RO(name) is_sse2 ? name(r(0), o(1)) : PUT_AVX_RO(name)
#define PUT_SSE_VO(name) is_sse2 ? name(v(0), o(1)) : PUT_VO(name)
#define PUT_SSE_VVO(name) is_sse2 ? name(v(0), o(1)) : PUT_VVO(name)
#define PUT_COMPARE(name) is_sse2 ? name(v(0), o(1), byte_at(2)) : is_mask(0) ? PUT_KVOI(name) : PUT_VVOI(name)
#define PUT_MOVE(name) is_memory(0) ? v##name(address, v(1)) : PUT_VO(name)
#define PUT_GATHER(name) in->mask ? v##name(v(0), address) : v##name(v(0), address, v(2))
#define PUT_SCATTER(name) v##name(address, v(1))
#define AS_CASE(name, form, element, traits) case I_##name: return PUT_##form(name);

void x86_encoder::put() {
    switch (in->op) { EACH_INSTRUCTION(AS_CASE) } // NOLINT(bugprone-branch-clone)
}

#define AS_CONDITIONAL(suffix, number) case IF_##suffix: \
    return in->op == I_set ? set##suffix(o(0)) : in->op == I_cmov ? cmov##suffix(r(0), o(1)) : j##suffix(target);

/* A jump that is to be filled in aims too far for the short form. */
void x86_encoder::put_conditional() {
    const void *target = relative(in->operands[0].bytes == 4 ? 1000 : in->operands[0].value);
    if (in->op == I_jmp) return jmp(target);
    switch (in->condition) {
    EACH_CONDITION(AS_CONDITIONAL)
    default: return PUT_NONE();
    }
}

/* Between a vector, and memory or a general register. */
#define EITHER_DIRECTION(name, general) \
    (is_memory(0) ? name(address, v(1)) : is_memory(1) ? name(v(0), address) \
     : is_general(0) ? name(general(0), v(1)) : name(v(0), general(1)))
// clang-format on

void x86_encoder::put_move() {
    switch (in->op) {
    case I_mov: return is_immediate(1) ? mov(o(0), static_cast<uint64_t>(in->operands[1].value)) : mov(o(0), o(1));
    case I_movd: return is_sse2 ? EITHER_DIRECTION(movd, r) : EITHER_DIRECTION(vmovd, r);
    case I_movq: return is_sse2 ? EITHER_DIRECTION(movq, r64) : EITHER_DIRECTION(vmovq, r64);
    case I_movups: return !is_sse2 ? PUT_MOVE(movups) : is_memory(0) ? movups(address, v(1)) : movups(v(0), o(1));
    case I_kmovw:
        return is_memory(0)    ? kmovw(address, k(1))
               : is_general(0) ? kmovw(r(0), k(1))
               : is_general(1) ? kmovw(k(0), r(1))
                               : kmovw(k(0), o(1));
    case I_pmaskmovd: return is_memory(0) ? vpmaskmovd(address, v(1), v(2)) : vpmaskmovd(v(0), v(1), address);
    case I_pbroadcastd: return is_general(1) ? vpbroadcastd(v(0), r(1)) : PUT_VO(pbroadcastd);
    case I_pbroadcastq: return is_general(1) ? vpbroadcastq(v(0), r64(1)) : PUT_VO(pbroadcastq);
    default: return put_conditional();
    }
}

void x86_encoder::put_own() {
    switch (in->op) {
    case I_imul: return is_immediate(2) ? imul(r(0), o(1), static_cast<int>(word_at(2))) : PUT_RO(imul);
    case I_movsxd: return movsxd(r64(0), o(1));
    case I_lea: return lea(r(0), address);
    case I_prefetcht0: return prefetcht0(address);
    case I_nop: return nop(word_at(0));
    case I_kshiftrw: return kshiftrw(k(0), k(1), byte_at(2));
    case I_blendvps: return vblendvps(v(0), v(1), o(2), v(3));
    default: return put_move();
    }
}

size_t x86_encoder_bytes(void) { return sizeof(x86_encoder); }

x86_encoder *x86_start_encoder(void *memory, x86_level level) { return new (memory) x86_encoder(level); }

size_t x86_encode(x86_encoder *e, const x86_instruction *instruction, const char **bytes) {
    *bytes = reinterpret_cast<const char *>(e->getCode());
    return e->encode(instruction);
}
