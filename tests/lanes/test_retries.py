"""The loops that retry a compare-and-swap: those that add a real are reductions, and no others are."""

from __future__ import annotations

import unittest

import numpy as np
from cases import Cases
from test_atomics import BINS, OVER, START, N, X, folded

HEAD = """
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
typedef union { uint u; float f; } both;
#define I get_global_id(0)
#define BITS ((volatile global uint *)p)
#define CAS(old, new) atomic_cmpxchg(BITS, old, new)
#define PLUS(old) as_uint(as_float(old) + v)
float swap(volatile global float *p, float old, float new) { return as_float(CAS(as_uint(old), as_uint(new))); }
float fetch_add(volatile global float *p, float v) {
    for (uint old = *BITS, seen;; old = seen)
        if ((seen = CAS(old, PLUS(old))) == old) return as_float(old);
}
"""

ADDS = [
    "atomic_add(p, v);",
    "atomic_sub(p, -v);",
    "atomic_fetch_add((global atomic_float *)p, v);",
    "atomic_fetch_sub_explicit((global atomic_float *)p, -v, memory_order_relaxed, memory_scope_device);",
    "fetch_add(p, v);",
    "both a, b; do { a.f = *p; b.f = a.f + v; } while (CAS(a.u, b.u) != a.u);",
    "both a, b; do { a.u = atomic_add(BITS, 0); b.f = v + a.f; } while (CAS(a.u, b.u) != a.u);",
    "both a, b, c = {.f = *p}; do { a = c; b.f = a.f + v; c.u = CAS(a.u, b.u); } while (c.u != a.u);",
    "float a = *p, b = a + v; while (CAS(*(uint *)&a, *(uint *)&b) != as_uint(a)) { a = *p; b = a + v; }",
    "uint a = *BITS, b = CAS(a, PLUS(a)); while (a != b) { a = b; b = CAS(a, PLUS(a)); }",
    "uint a = 0; while (true) { uint b = CAS(a, PLUS(a)); if (a == b) break; a = b; }",
    "bool done = false; while (!done) { int a = as_int(*p); done = CAS(a, PLUS(a)) == a; }",
    "float a = *p, b; do { b = a; a = swap(p, b, b - -v); } while (as_int(a) != as_int(b));",
    "float a = atomic_load(p); while (!atomic_compare_exchange_weak(p, &a, a + v)) continue;",
    "float a = y[I % 5]; while (!atomic_compare_exchange_strong_explicit(&y[I % 5], &a, a + x[I], 0, 0));",
    "uint a; again: a = *BITS; if (CAS(a, PLUS(a)) != a) goto again;",
]

# Each differs from an addition in one way. The second part names its effect.
OTHERS = [
    ("uint a; do a = *BITS; while (CAS(a, as_uint(min(as_float(a) + fabs(v), 900.f))) != a);", "capped"),
    ("uint a; do a = *BITS; while (CAS(a, as_uint(-0.f - as_float(a))) != a);", "negated"),
    ("uint a; do { a = *BITS; if (as_float(a) > 899) break; } while (CAS(a, as_uint(as_float(a) + 10)) != a);", "tens"),
    ("uint a; do a = *BITS; while (CAS(a, as_uint(as_float(a) + (as_float(a) < 900) * 10)) != a);", "tens"),
    ("uint a; int n = 0; do a = *BITS; while (CAS(a, PLUS(a)) != a || ++n < 2);", "twice"),
    ("uint a; do a = *BITS; while (CAS(a, PLUS(a)) != a); if (as_float(a) > 1e9f) x[I] = 0;", "once"),
    ("x[I] = fetch_add(p, v) > 1e9f;", "once"),
]


def kernels(bodies: list[str]) -> str:
    start = "(global float *y, global float *x) { volatile global float *p = y + I % 5; float v = x[I];"
    return HEAD + "".join(f"kernel void k{i}{start} {body} }}\n" for i, body in enumerate(bodies))


class Retries(Cases):
    def test_each_spelling_of_an_addition_is_a_reduction(self):
        for program in self.programs(kernels(ADDS)):
            for i, body in enumerate(ADDS):
                self.assertEqual(self.launch(program, f"k{i}", OVER, y := START.copy(), X.copy()), "", body)
                self.same(y, folded(np.add, START, X), body)

    def test_other_loops_run_whole(self):
        counts = np.bincount(np.arange(N) % BINS)
        wanted = {
            "capped": np.full(BINS, 900),
            "negated": START * (-1) ** counts,
            "tens": START + 900,
            "twice": folded(np.add, START, 2 * X),
            "once": folded(np.add, START, X),
        }
        for program in self.programs(kernels([body for body, _ in OTHERS])):
            for i, (body, effect) in enumerate(OTHERS):
                self.assertRegex(
                    self.launch(program, f"k{i}", OVER, y := START.copy(), X.copy()), "atomic|volatile", body
                )
                self.same(y, wanted[effect], body)

    def test_a_replaced_loop_leaves_the_old_value(self):
        bodies = ["v = 1; " + ADDS[i] + f" x[I] = {old};" for i, old in [(7, "c.f"), (9, "as_float(b)"), (13, "a")]]
        bodies += ["x[I] = fetch_add(p, 1);", "v = 1; " + ADDS[5] + "x[I] = b.f - 1;"]
        for program in self.programs(kernels(bodies)):
            for i, body in enumerate(bodies):
                self.launch(program, f"k{i}", OVER, START.copy(), x := X.copy())
                self.same(np.sort(x[::BINS]), 1 + np.arange(len(x[::BINS])), body)

    def test_doubles_and_extremes(self):
        source = """
            kernel void k(global atomic_double *high, global double *sum, global const double *x) {
                global ulong *bits = (global ulong *)sum;
                double old = atomic_load(high), v = x[get_global_id(0)];
                while (!atomic_compare_exchange_weak(high, &old, fmax(old, v))) continue;
                do old = *sum;
                while (atom_cmpxchg(bits, as_ulong(old), as_ulong(old - v * v)) != as_ulong(old));
            }"""
        for program in self.programs(source):
            self.assertEqual(
                self.launch(program, "k", OVER, high := np.ones(1), total := np.ones(1), X.astype("f8")), ""
            )
            self.same(np.r_[high, total], [X.max(), 1 - (X * X).sum()])


if __name__ == "__main__":
    unittest.main()
