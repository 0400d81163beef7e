"""The syntax of halves, on Yoke's own devices and on a driver that has none. tests/builtins has the functions."""

from __future__ import annotations

import unittest

import numpy as np
from cases import Cases
from library import Range

N, H = 512, np.float16
RNG = np.random.default_rng(3)
A, B = ((RNG.normal(size=N) * 4.0 ** RNG.integers(-9, 8, N)).clip(-6e4, 6e4).astype(H) for _ in range(2))
A[:3], B[:3] = [0, -0.0, 65504], [1, 0.5, 16]

# Each sets r from the halves a and b.
with np.errstate(all="ignore"):
    CASES = {
        "r = a * b + a / b - -a;": A * B + A / B + A,
        "r = (half)(a + b) * 0.1h + M_PI_H;": (A + B) * H(0.1) + H(np.pi),
        "r = a * 0.1f;": (A.astype("f4") * np.float32(0.1)).astype(H),
        "r = a * 1.001;": (A.astype("f8") * 1.001).astype(H),
        "r = a; r += b; r *= 3; r++; r -= --b; r /= 0.3f;":
            (((A + B) * H(3) + H(1) - (B - H(1))).astype("f4") / np.float32(0.3)).astype(H),
        "int n = 2049; n += clamp(a, -9.h, 9.h); r = n - 2040;": (H(2049) + A.clip(-9, 9)).astype(int) - 2040,
        "half4 v = {a, b, 0, 0}; v.zw = v.yx; (v.w) *= 2; v.lo += v.hi; r = v.y-- + v.x;": (B + A * H(2)) + (A + B),
        "half2 v = (half2)(a, b) * (half2)(2) + 1; r = (v > b ? v : -v).x;":
            np.where(A * H(2) + H(1) > B, A * H(2) + H(1), -(A * H(2) + H(1))),
        "half2 v = (half2)(a, b); r = !a + (a && b) * 2 + (a < b ? 4 : 0) + (!v).x * 8 + (v || v).x;":
            (A == 0) * -7 + (A != 0) + (A < B) * 4,
        "r = as_half((ushort)(as_ushort(a < b ? a : +b) ^ 0x8000));": -np.where(A < B, A, B),
        "r = table[i % 3] + twice(a) + twice((ushort)1) + sizeof(a * b);":
            H([0.1, -3, 1 / 3])[np.arange(N) % 3] + (A + A) + H(3) + H(2),
        "struct { char c; half h[2]; } s = {1, {a, b}}, t = s; r = t.h[i & 1];": np.where(np.arange(N) & 1, B, A),
        "r = vload_half(i, x) + vload2(i / 2, x).x * 0;": A + 0,
        "r = work_group_reduce_max(a) + by;": A.reshape(-1, 64).max(1).repeat(64) + H(0.25),
    }  # fmt: skip

SOURCE = f"""
#ifndef cl_khr_fp16
#error
#endif
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
constant half table[] = {{0.1h, -3, 1.h / 3}};
__attribute__((overloadable)) half twice(half x) {{ return x + x; }}
__attribute__((overloadable)) int twice(ushort x) {{ return 3; }}
kernel void k(global half *y, global const half *x, global const half *z, half by) {{
    int i = get_global_id(0);
    y += i * {len(CASES)};
    {"".join(f"{{ half a = x[i], b = z[i], r; {case} *y++ = r; }}" for case in CASES)}
}}
"""


class Halves(Cases):
    def test_each_operation_rounds(self):
        for program in self.programs(SOURCE):
            y = np.zeros((N, len(CASES)), H)
            self.assertEqual(self.launch(program, "k", Range([N], [64]), y.ravel(), A, B, H(0.25).tobytes()), "")
            for column, (case, wanted) in zip(y.T, CASES.items()):
                self.same(column, wanted, case)

    def test_a_copy_keeps_every_bit(self):
        source = "kernel void k(global half2 *y) { half2 v = y[get_global_id(0)]; y[get_global_id(0)] = v.yx; }"
        bits = np.arange(2**16, dtype="u2")
        for program in self.programs(source):
            self.launch(program, "k", Range([2**15]), y := bits.copy())
            self.same(y, bits ^ 1)

    def test_it_builds_for_cuda(self):
        self.build_for_cuda(SOURCE)

    def test_source_that_only_a_driver_reads_is_told_what_the_driver_has(self):
        source = """
            kernel void k(global int *y) {
                *y = __builtin_popcount(7);
            #ifdef cl_khr_fp16
                #pragma OPENCL EXTENSION cl_khr_fp16 : enable
                half h = 1;
            #endif
            }"""
        for program in self.programs(source):
            program.bind("k", Range([1]), [y := np.zeros(1, "i4")])()
            self.same(y, [3])


if __name__ == "__main__":
    unittest.main()
