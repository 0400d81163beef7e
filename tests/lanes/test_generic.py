"""Pointers that name no address space."""

from __future__ import annotations

import unittest

import numpy as np
from cases import Cases
from library import Context, Program, Range, YokeError

N = 192
OVER, X = Range([N], [32]), np.arange(N, dtype="i4") * 3 + 1

HEAD = """
#if !__opencl_c_generic_address_space
#error
#endif
#define I get_global_id(0)
#define L get_local_id(0)
#define START(name) kernel void name(global int *y, global const int *x) { \\
    local int tile[32]; int own[2] = {x[I], 5}; tile[L] = x[I];
typedef struct pair { int a; short2 b; } pair;
typedef int *cursor;
int *after(int p[], int by);
int get(const int *p) { return p == NULL ? 0 : *p; }
int sum(const int *a, generic const int *b) { return get(a) + get(b); }
int kind(int *p) { return to_global(p) ? *to_global(p) : to_local(p) ? -*(local int *)p : 7 * !!to_private(p); }
void step(int **p) { ++*p; }
void count(atomic_int *p) { atomic_fetch_add(p, 1); }
void unreached(atomic_int *p) { count(p); }
__attribute__((overloadable)) int which(global int *p) { return 1; }
__attribute__((overloadable)) int which(int *p) { return 2; }
"""
TAIL = "int *after(int p[], int by) { int n = 0, *q = p + by; return q + n; }"

# Each pointer has one space, once its function has been copied for each call.
NAMED = {
    "y[I] = sum(x + I, tile + L) + sum(own, x + I) + sum(own + 1, own + 1);": 4 * X + 10,
    "*after(y, I) = *after(tile, L) + *after(own, 1);": X + 5,
    "y[I] = 1; y[I] = kind(y + I) + kind(tile + L) + kind(own) + (get_fence(tile) == CLK_LOCAL_MEM_FENCE);": 9 - X,
    "int *p = y + I - 1, n = 2, *q = own; step(&p); step(&q); *p = *q + n + (p - y == I) + (p != y + I);": 8 + 0 * X,
    "struct { int *to; const int *from; } s = {y + I, tile}; void *v = s.to; *(int *)v = s.from[L];": X,
    "int *p = y; y[I] = which(y) + 10 * which(p) + 100 * which(tile);": 221 + 0 * X,
    "count(tile + L); int *p = own; y[I] = tile[L] + vload2(0, p).y;": X + 6,
}

# Here a pointer's space differs between items, or between a typedef's users.
ANY = "int *p = I % 3 == 0 ? y + I : I % 3 == 1 ? tile + L : own; *p = x[I];"
TAGGED = {
    ANY + "p[0] += 2; (*p)++; --*p; y[I] = *p + get(p);": 2 * X + 4,
    ANY + "y[I] = kind(p) + (p == own) + (ulong)p % 4;": np.choose(np.arange(N) % 3, [X, -X, 8]),
    ANY + "*p = work_group_reduce_max(*p); y[I] = *p;": X.reshape(-1, 32).max(1).repeat(32),
    "cursor a = y + I, b = tile + L, none = 0; *a = *b + !none; count(a); count(b); *a += *b;": 2 * X + 3,
    "local pair far[32]; pair near, *p = I & 1 ? far + L : &near; *p = (pair){x[I]};"
    "p->b.y = 4; p->b.yx += (short2)(1, 2);"
    "pair copy = *p; y[I] = copy.a + p->b.y * p->b[L % 1];": X + 10,
    "local float far[32]; float near, *p = I & 1 ? far + L : &near; y[I] = 4 * fract(x[I] + .5f, p); y[I] += *p;": X
    + 2,
}


def kernels(bodies: dict) -> str:
    return HEAD + "".join(f"START(k{i}) {body} }}\n" for i, body in enumerate(bodies)) + TAIL


class Generic(Cases):
    def check(self, bodies: dict, splits: bool) -> None:
        for program in self.programs(kernels(bodies), "-cl-std=CL3.0"):
            for i, (body, wanted) in enumerate(bodies.items()):
                why = self.launch(program, f"k{i}", OVER, y := np.zeros(N, "i4"), X.copy())
                self.assertRegex(why, "^$" if splits else r"^<source>:\d+: ", body)
                self.same(y, wanted, body)

    def test_a_pointer_with_one_space_splits(self):
        self.check(NAMED, splits=True)

    def test_a_pointer_with_several_spaces_runs_whole(self):
        self.check(TAGGED, splits=False)

    def test_a_pointer_from_an_integer_keeps_its_space(self):
        for program in self.programs("kernel void k(global int *y) { *(int *)((ulong)y + 4) = 7; }", "-cl-std=CL2.0"):
            self.launch(program, "k", Range([1]), y := np.zeros(2, "i4"))
            self.same(y, [0, 7])

    def test_it_builds_for_cuda(self):
        self.build_for_cuda(kernels(TAGGED), "-D__OPENCL_C_VERSION__=300")

    def test_named_spaces_still_differ(self):
        for body in (
            "private int *p = y;",
            "int *p = c;",
            "int *p = y; local int *q = p;",
            "int *p = y; private int *q = p;",
        ):
            with Context("cpu") as context, self.assertRaisesRegex(YokeError, "cannot become one to"):
                Program(context, f"kernel void k(global int *y, constant int *c) {{ {body} }}")

    def test_older_source_may_use_the_word(self):
        for program in self.programs(
            "kernel void k(global int *y) { int generic = 3; *y = generic * generic; }", on_driver=False
        ):
            self.launch(program, "k", Range([1]), y := np.zeros(1, "i4"))
            self.same(y, [9])


if __name__ == "__main__":
    unittest.main()
