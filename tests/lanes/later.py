"""Statements that use what OpenCL C 1.2 lacks. For plain OpenCL, REFERENCE makes macros spell them the long way."""

from __future__ import annotations

from terms import UINT, Terms

FEATURES = ["reals", "c11", "generic", "halves", "collectives"]
TOTALS = 12  # sums, least and greatest values, four of each

HEADER = """\
typedef union { uint bits; float real; } pun;
#define BITS(p) ((volatile global uint *)(p))
#define WHOLE(x) ((float)((x) % 9) - 4)
#define STIR(x, by) ((x) = (x) * 3 + (by), (x) >> 2)
#ifdef REFERENCE
#define RETRY(p, new) \\
    { pun a, b; do a.real = *(p), b.real = new; while (atomic_cmpxchg(BITS(p), a.bits, b.bits) != a.bits); }
#define REAL_add(p, v) RETRY(p, a.real + (v))
#define REAL_sub(p, v) RETRY(p, a.real - (v))
#define REAL_min(p, v) RETRY(p, fmin(a.real, v))
#define REAL_max(p, v) RETRY(p, fmax(a.real, v))
#define REAL(op, prefix, p, v) REAL_##op((volatile global float *)(p), v)
#define FETCH(op, p, v, order) atomic_##op(p, v)
#define LOAD(p) (*(p))
#define STORE(p, v) (*(p) = (v))
#define EXCHANGE(p, old, v) (*(p) == *(old) ? *(p) = (v), 1 : (*(old) = *(p), 0))
#define CTZ(x) ((x) ? 31 - clz((x) & -(x)) : 32)
#define LINEAR (ME + (HAS_GROUPS ? 3 * LID : 0))
#define STIRRED(x, by) STIR(x, by)
#define EITHER(test, x, y, by) ((test) ? STIR(x, by) + 1 : STIR(y, by))
float rounded(float x) { ushort bits; vstore_half(x, 0, (half *)&bits); return vload_half(0, (half *)&bits); }
#define HALF float
#define H(x) rounded(x)
#define UPDATE(x, op, y) x = rounded(x op (y))
uint combine(local uint *shared, uint x, int how, uint end) {
    MEET; shared[LID] = x; MEET;
    uint result = how == 1 ? ~0u : 0;
    for (uint i = 0; i < end; i++)
        result = how == 0 ? result + shared[i] : how == 1 ? min(result, shared[i]) : max(result, shared[i]);
    return result;
}
enum { HOW_add, HOW_min, HOW_max };
#define reduce(op, x) combine(shared, x, HOW_##op, GROUP_ITEMS)
#define scan_inclusive(op, x) combine(shared, x, HOW_##op, LID + 1)
#define scan_exclusive(op, x) combine(shared, x, HOW_##op, LID)
#define BROADCAST(x, i) combine(shared, LID == (i) ? (x) : 0, 0, GROUP_ITEMS)
#define ANY(x) combine(shared, !!(x), 2, GROUP_ITEMS)
#define ALL(x) combine(shared, !!(x), 1, GROUP_ITEMS)
#else
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define REAL(op, prefix, p, v) prefix##op(p, v);
#define FETCH(op, p, v, order) atomic_fetch_##op##_explicit((global atomic_uint *)(p), v, order)
#define LOAD(p) atomic_load((global atomic_uint *)(p))
#define STORE(p, v) atomic_store((global atomic_uint *)(p), v)
#define EXCHANGE(p, old, v) atomic_compare_exchange_strong((global atomic_uint *)(p), old, v)
#define CTZ(x) ctz(x)
#if HAS_GROUPS
#define LINEAR (get_global_linear_id() + 3 * get_local_linear_id())
#else
#define LINEAR get_global_linear_id()
#endif
uint stirred(uint *p, uint by) { return STIR(*p, by); }
#define STIRRED(x, by) stirred(&(x), by)
#define EITHER(test, x, y, by) ({ uint *p = (test) ? &(x) : &(y); stirred(p, by) + (p == &(x)); })
#define HALF half
#define H(x) ((half)(x))
#define UPDATE(x, op, y) x op##= y
#define reduce(op, x) work_group_reduce_##op(x)
#define scan_inclusive(op, x) work_group_scan_inclusive_##op(x)
#define scan_exclusive(op, x) work_group_scan_exclusive_##op(x)
#define BROADCAST(x, i) work_group_broadcast(x, i, 0, 0)
#define ANY(x) !!work_group_any(x)
#define ALL(x) !!work_group_all(x)
#endif
"""

# Each adds v to *p. The last two are not one addition each.
RETRIES = [
    "pun a, b; do { a.real = *p; b.real = a.real + v; } while (atomic_cmpxchg(BITS(p), a.bits, b.bits) != a.bits);",
    "uint a = *BITS(p), b; while ((b = atomic_cmpxchg(BITS(p), a, as_uint(v + as_float(a)))) != a) a = b;",
    "uint a, b = atomic_or(BITS(p), 0); do a = b; "
    "while (a != (b = atomic_cmpxchg(BITS(p), a, as_uint(as_float(a) + v))));",
    "for (uint a = 0;;) { uint b = atomic_cmpxchg(BITS(p), a, as_uint(as_float(a) + v)); if (a == b) break; a = b; }",
    "uint a, n = 2; do a = *BITS(p); while (atomic_cmpxchg(BITS(p), a, as_uint(as_float(a) + v / 2)) != a || --n);",
    "uint a; do a = *BITS(p); while (atomic_cmpxchg(BITS(p), a, as_uint(as_float(a) + 1 + (v - 1))) != a);",
]


def reals(t: Terms) -> str:
    """The values are small whole numbers, so no order of adding rounds."""
    kind = t.rng.randrange(3)
    op = (t.pick("add", "sub"), "min", "max")[kind]
    start = f"volatile global float *p = totals + {4 * kind} + {t.index(4)}; float v = WHOLE({t.of(UINT, 1)});"
    if not kind and t.chance(0.7):
        return f"{{ {start} {t.rng.choice(RETRIES)} }}"
    return f"{{ {start} REAL({op}, {t.pick('atomic_', 'atomic_fetch_')}, p, v) }}"


def c11(t: Terms) -> str:
    order = t.pick("memory_order_relaxed", "memory_order_acq_rel", "memory_order_seq_cst")
    op = t.pick("add", "sub", "min", "max", "and", "or", "xor")
    work = t.pick(
        f"h += FETCH({op}, result + ME, v, {order});",
        f"FETCH(add, sums + {t.index(4)}, v, {order});",
        "uint old = LOAD(result + ME); STORE(result + ME, v ^ old); h += old;",
        "uint old = h % 2 ? result[ME] : v, swaps = EXCHANGE(result + ME, &old, h); h += old + swaps;",
        "h += CTZ(v) + LINEAR;",
    )
    return f"{{ uint v = {t.of(UINT, 1)}; {work} }}"


def generic(t: Terms, has_local: bool) -> str:
    x, y = t.rng.sample(["own", "result[ME]", *["cells[LID]"] * has_local], 2)
    work = t.pick(f"STIRRED({x}, v)", f"STIRRED({x}, v)", f"EITHER({t.test()}, {x}, {y}, v)")
    return f"{{ uint own = h, v = {t.of(UINT, 1)}, got = {work}; h += got ^ own; }}"


def halves(t: Terms) -> str:
    def leaf() -> str:
        return f"H((int)({t.of(UINT, 1)} % 4001) * {t.pick('0x1p-26f', '0x1p-9f', '0x1p-5f')})"

    def term(depth: int) -> str:
        if not depth:
            return t.pick("a", "b", leaf())
        x, y = term(depth - 1), term(t.rng.randrange(depth))
        return t.pick(
            f"H({x} + {y})", f"H({x} - {y})", f"H({x} * {y})", f"H({x} / H(fabs({y}) + 1))", f"H(sqrt(fabs({x})))",
            f"({x} < {y} ? -{x} : b)", f"fmin({x}, {y})", f"floor({x})",
        )  # fmt: skip

    limited = f"clamp({term(1)}, H(-200), H(200))"
    update = f"a = clamp(a, H(-200), H(200)); UPDATE(a, {t.pick('+', '-', '*')}, {limited});"
    return f"{{ HALF a = {leaf()}, b = {leaf()}; b = {term(1)}; {update} h = h * 31 + as_uint((float)a + 0); }}"


def collective(t: Terms) -> str:
    how = f"{t.pick('reduce', 'scan_inclusive', 'scan_exclusive')}({t.pick('add', 'min', 'max')}, v)"
    work = t.pick(how, how, how, "BROADCAST(v, u % get_local_size(0))", "ANY(v % 50 == 0)", "ALL(v % 50)")
    return f"{{ uint v = {t.of(UINT, 1)}, got = {work}; h += got; }}"
