/* The instructions that generated code is made of. Those on vectors go without their "v".
 *
 * Each is X(mnemonic, form, element, traits). The form tells encode.cpp its operands: Register, Vector, masK,
 * Immediate, or any Operand. With AVX-512 it can broadcast `element` bytes from memory. Selection counts on the order
 * within each family. */
#pragma once

typedef enum x86_trait {
    COMMUTES = 1,
    MEMORY_A = 2, /* its first source may be in memory; at most one is */
    MEMORY_B = 4,
    MEMORY_C = 8,
    IMMEDIATE_B = 16,
    HAS_BYTE = 32,      /* an immediate one, after the sources */
    TIED = 64,          /* the result replaces the first source */
    TIED_IN_SSE2 = 128, /* which has no form with three operands */
    FUSED = 256,        /* the result replaces any one source */
    APART = 512,        /* the result must not share a source's register */
    ZEROES = 1024       /* idle lanes, if it loads */
} x86_trait;

// clang-format off
#define EACH_REAL(X, name, scalar_form, form, traits) \
    X(name##ss, scalar_form, 0, (traits) | TIED_IN_SSE2) X(name##sd, scalar_form, 0, (traits) | TIED_IN_SSE2) \
    X(name##ps, form, 4, traits) X(name##pd, form, 8, traits)
#define EACH_UNARY_REAL(X, name, scalar_form, form, traits) \
    X(name##ss, scalar_form, 0, (traits) | TIED_IN_SSE2) X(name##sd, scalar_form, 0, (traits) | TIED_IN_SSE2) \
    X(name##ps, form, 4, (traits) | MEMORY_A) X(name##pd, form, 8, (traits) | MEMORY_A)
#define EACH_WHOLE(X, name, form, traits) X(name##d, form, 4, traits) X(name##q, form, 8, traits)
#define EACH_TYPE_FUSED(X, name) EACH_REAL(X, name, VVO, VVO, FUSED | MEMORY_A | MEMORY_B | MEMORY_C)
#define EACH_FUSED(X, name) EACH_TYPE_FUSED(X, name##132) EACH_TYPE_FUSED(X, name##213) EACH_TYPE_FUSED(X, name##231)
#define TWO_ADDRESS (TIED | MEMORY_B | IMMEDIATE_B)
#define EITHER_WAY (COMMUTES | MEMORY_B)

#define GENERAL_INSTRUCTIONS(X) \
    X(add, OO, 0, TWO_ADDRESS | COMMUTES) X(imul, OWN, 0, TWO_ADDRESS | COMMUTES) X(and_, OO, 0, TWO_ADDRESS | COMMUTES) \
    X(or_, OO, 0, TWO_ADDRESS | COMMUTES) X(xor_, OO, 0, TWO_ADDRESS | COMMUTES) X(sub, OO, 0, TWO_ADDRESS) \
    X(shl, SHIFT, 0, TIED | IMMEDIATE_B) X(sar, SHIFT, 0, TIED | IMMEDIATE_B) X(shr, SHIFT, 0, TIED | IMMEDIATE_B) \
    X(rol, SHIFT, 0, TIED | IMMEDIATE_B) X(shlx, ROR, 0, 0) X(sarx, ROR, 0, 0) X(shrx, ROR, 0, 0) \
    X(cmp, OO, 0, MEMORY_A | MEMORY_B | IMMEDIATE_B) X(cmov, OWN, 0, TIED | MEMORY_B) X(set, OWN, 0, 0) \
    X(mov, OWN, 0, 0) X(movzx, RO, 0, 0) X(movsxd, OWN, 0, MEMORY_A) X(lea, OWN, 0, MEMORY_A) \
    X(popcnt, RO, 0, MEMORY_A) X(lzcnt, RO, 0, MEMORY_A) X(tzcnt, RO, 0, MEMORY_A) \
    X(div, O, 0, 0) X(idiv, O, 0, 0) X(mul, O, 0, 0) X(cdq, BARE, 0, 0) X(cqo, BARE, 0, 0) \
    X(lock, BARE, 0, 0) X(xadd, OR, 0, TIED) X(xchg, OR, 0, TIED) X(cmpxchg, OR, 0, 0) X(mfence, BARE, 0, 0) \
    X(prefetcht0, OWN, 0, MEMORY_A) X(push, O, 0, 0) X(pop, O, 0, 0) X(call, O, 0, 0) X(ret, BARE, 0, 0) \
    X(jmp, OWN, 0, 0) X(jcc, OWN, 0, 0) X(nop, OWN, 0, 0) X(endbr64, BARE, 0, 0) X(vzeroupper, BARE, 0, 0)

#define REAL_INSTRUCTIONS(X) \
    EACH_REAL(X, add, SSE_VVO, VVO, EITHER_WAY) EACH_REAL(X, mul, SSE_VVO, VVO, EITHER_WAY) \
    EACH_REAL(X, sub, SSE_VVO, VVO, MEMORY_B) EACH_REAL(X, div, SSE_VVO, VVO, MEMORY_B) \
    EACH_REAL(X, min, SSE_VVO, VVO, MEMORY_B) EACH_REAL(X, max, SSE_VVO, VVO, MEMORY_B) \
    EACH_REAL(X, cmp, COMPARE, COMPARE, MEMORY_B | HAS_BYTE) EACH_UNARY_REAL(X, sqrt, SSE_VVO, VO, 0) \
    EACH_UNARY_REAL(X, round, VVOI, VOI, HAS_BYTE) EACH_UNARY_REAL(X, rndscale, VVOI, VOI, HAS_BYTE) \
    EACH_FUSED(X, fmadd) EACH_FUSED(X, fmsub) EACH_FUSED(X, fnmadd) EACH_FUSED(X, fnmsub) \
    X(rsqrtps, VO, 0, 0) X(rsqrt14ps, VO, 0, 0) X(rsqrt14pd, VO, 0, 0) \
    X(ucomiss, SSE_VO, 0, MEMORY_B) X(ucomisd, SSE_VO, 0, MEMORY_B)

#define CONVERSION_INSTRUCTIONS(X) \
    X(cvtsi2ss, SSE_VVO, 0, TIED_IN_SSE2) X(cvtsi2sd, SSE_VVO, 0, TIED_IN_SSE2) \
    X(cvtss2sd, SSE_VVO, 0, TIED_IN_SSE2) X(cvtsd2ss, SSE_VVO, 0, TIED_IN_SSE2) \
    X(cvttss2si, SSE_RO, 0, 0) X(cvttsd2si, SSE_RO, 0, 0) X(cvttss2usi, AVX_RO, 0, 0) X(cvttsd2usi, AVX_RO, 0, 0) \
    X(cvtdq2ps, VO, 0, MEMORY_A) X(cvtudq2ps, VO, 0, MEMORY_A) X(cvtdq2pd, VO, 0, MEMORY_A) X(cvtudq2pd, VO, 0, 0) \
    X(cvtqq2ps, VO, 0, 0) X(cvtuqq2ps, VO, 0, 0) X(cvtqq2pd, VO, 0, 0) X(cvtuqq2pd, VO, 0, 0) \
    X(cvttps2dq, VO, 0, MEMORY_A) X(cvttps2udq, VO, 0, 0) X(cvttps2qq, VO, 0, 0) X(cvttps2uqq, VO, 0, 0) \
    X(cvttpd2dq, VO, 0, 0) X(cvttpd2udq, VO, 0, 0) X(cvttpd2qq, VO, 0, 0) X(cvttpd2uqq, VO, 0, 0) \
    X(cvtps2pd, VO, 0, MEMORY_A) X(cvtpd2ps, VO, 0, 0) X(pmovsxdq, VO, 0, MEMORY_A) X(pmovzxdq, VO, 0, MEMORY_A) \
    X(pmovzxbd, VO, 0, MEMORY_A) X(pmovzxwd, VO, 0, MEMORY_A) X(pmovdb, OV, 0, 0) X(pmovdw, OV, 0, 0)

#define WHOLE_INSTRUCTIONS(X) \
    EACH_WHOLE(X, padd, VVO, EITHER_WAY) EACH_WHOLE(X, psub, VVO, MEMORY_B) EACH_WHOLE(X, pmull, VVO, EITHER_WAY) \
    X(pmuludq, VVO, 8, EITHER_WAY) X(pmaddwd, VVO, 0, EITHER_WAY) \
    EACH_WHOLE(X, pmins, VVO, EITHER_WAY) EACH_WHOLE(X, pminu, VVO, EITHER_WAY) \
    EACH_WHOLE(X, pmaxs, VVO, EITHER_WAY) EACH_WHOLE(X, pmaxu, VVO, EITHER_WAY) \
    EACH_WHOLE(X, psll, VOI, HAS_BYTE) EACH_WHOLE(X, psra, VOI, HAS_BYTE) EACH_WHOLE(X, psrl, VOI, HAS_BYTE) \
    EACH_WHOLE(X, psllv, VVO, MEMORY_B) EACH_WHOLE(X, psrav, VVO, MEMORY_B) EACH_WHOLE(X, psrlv, VVO, MEMORY_B) \
    EACH_WHOLE(X, prol, VOI, HAS_BYTE) EACH_WHOLE(X, plzcnt, VO, 0) \
    X(pand, SSE_VVO, 0, EITHER_WAY | TIED_IN_SSE2) X(por, SSE_VVO, 0, EITHER_WAY | TIED_IN_SSE2) \
    X(pxor, SSE_VVO, 0, EITHER_WAY | TIED_IN_SSE2) X(pandn, SSE_VVO, 0, MEMORY_B | TIED_IN_SSE2) \
    X(pandq, VVO, 8, EITHER_WAY) X(porq, VVO, 8, EITHER_WAY) X(pxorq, VVO, 8, EITHER_WAY) X(pandnq, VVO, 8, MEMORY_B) \
    X(pternlogq, VVOI, 8, TIED | MEMORY_C | HAS_BYTE) \
    EACH_WHOLE(X, pcmpeq, VVO, EITHER_WAY) EACH_WHOLE(X, pcmpgt, VVO, MEMORY_B) \
    EACH_WHOLE(X, pcmp, KVOI, MEMORY_B | HAS_BYTE) EACH_WHOLE(X, pcmpu, KVOI, MEMORY_B | HAS_BYTE)

#define MASK_INSTRUCTIONS(X) \
    X(kandw, KKK, 0, COMMUTES) X(korw, KKK, 0, COMMUTES) X(kxorw, KKK, 0, COMMUTES) X(kandnw, KKK, 0, 0) \
    X(kxnorw, KKK, 0, 0) X(kunpckbw, KKK, 0, 0) X(knotw, KK, 0, 0) X(kortestw, KK, 0, 0) \
    X(kshiftrw, OWN, 0, HAS_BYTE) X(kmovw, OWN, 0, 0) X(movmskps, AVX_RO, 0, 0) \
    EACH_WHOLE(X, pblendm, VVO, MEMORY_B) X(blendvps, OWN, 0, MEMORY_B) X(pblendd, VVOI, 0, MEMORY_B | HAS_BYTE)

#define MOVE_INSTRUCTIONS(X) \
    X(movd, OWN, 0, 0) X(movq, OWN, 0, 0) X(movups, OWN, 0, 0) X(movaps, SSE_VO, 0, 0) \
    X(movdqu8, MOVE, 0, MEMORY_A | ZEROES) X(movdqu16, MOVE, 0, MEMORY_A | ZEROES) \
    X(movdqu32, MOVE, 0, MEMORY_A | ZEROES) X(movdqu64, MOVE, 0, MEMORY_A | ZEROES) X(pmaskmovd, OWN, 0, MEMORY_B) \
    X(pgatherdd, GATHER, 0, APART) X(pgatherdq, GATHER, 0, APART) X(pscatterdd, SCATTER, 0, 0) \
    X(pbroadcastd, OWN, 0, MEMORY_A) X(pbroadcastq, OWN, 0, MEMORY_A) \
    X(permd, VVO, 0, MEMORY_B) X(permt2d, VVO, 0, TIED | MEMORY_C) X(permpd, VOI, 0, HAS_BYTE) \
    X(pshufb, VVO, 0, MEMORY_B) X(shufps, VVOI, 0, HAS_BYTE) \
    X(punpckldq, VVO, 0, MEMORY_B) X(punpckhdq, VVO, 0, MEMORY_B) \
    X(punpcklqdq, VVO, 0, MEMORY_B) X(punpckhqdq, VVO, 0, MEMORY_B) \
    X(pinsrb, VVOI, 0, MEMORY_B | HAS_BYTE) X(pinsrw, VVOI, 0, MEMORY_B | HAS_BYTE) \
    X(pinsrd, VVOI, 0, MEMORY_B | HAS_BYTE) X(pinsrq, VVOI, 0, MEMORY_B | HAS_BYTE) \
    X(inserti128, VVOI, 0, MEMORY_B | HAS_BYTE) X(inserti32x4, VVOI, 0, MEMORY_B | HAS_BYTE) \
    X(inserti64x4, VVOI, 0, MEMORY_B | HAS_BYTE) X(pextrd, OVI, 0, HAS_BYTE) X(pextrq, OVI, 0, HAS_BYTE) \
    X(extracti128, OVI, 0, HAS_BYTE) X(extracti32x4, OVI, 0, HAS_BYTE) X(extracti64x4, OVI, 0, HAS_BYTE)

/* These become none of the others, or several. See machine/expand.c. */
#define PSEUDO_INSTRUCTIONS(X) \
    X(CONSTANT, NONE, 0, 0) X(PARAMETER, NONE, 0, 0) X(PHI, NONE, 0, 0) X(BRANCH, NONE, 0, 0) X(DATA, NONE, 0, 0) \
    X(LOAD, NONE, 0, MEMORY_A) X(STORE, NONE, 0, 0) X(COPY, NONE, 0, 0) X(CALL, NONE, 0, 0) \
    X(QUOTIENT, NONE, 0, 0) X(HIGH_PRODUCT, NONE, 0, 0) X(JOIN, NONE, 0, 0)

#define EACH_INSTRUCTION(X) PSEUDO_INSTRUCTIONS(X) GENERAL_INSTRUCTIONS(X) REAL_INSTRUCTIONS(X) \
    CONVERSION_INSTRUCTIONS(X) WHOLE_INSTRUCTIONS(X) MASK_INSTRUCTIONS(X) MOVE_INSTRUCTIONS(X)

#define AS_OPCODE(name, form, element, traits) I_##name,
typedef enum x86_opcode { EACH_INSTRUCTION(AS_OPCODE) } x86_opcode;

/* X(suffix, number). A condition's opposite differs from it in the lowest bit. */
#define EACH_CONDITION(X) \
    X(b, 2) X(ae, 3) X(e, 4) X(ne, 5) X(be, 6) X(a, 7) X(p, 10) X(np, 11) X(l, 12) X(ge, 13) X(le, 14) X(g, 15)
#define AS_CONDITION(suffix, number) IF_##suffix = (number),
typedef enum x86_condition { EACH_CONDITION(AS_CONDITION) } x86_condition;
// clang-format on
