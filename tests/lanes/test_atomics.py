"""Atomics on reals, C11's atomics, and the functions of a whole group."""

from __future__ import annotations

import unittest

import numpy as np
from cases import Cases
from library import Range

N, BINS = 768, 5
OVER = Range([N], [64])
X = np.random.default_rng(1).integers(-99, 100, N).astype("f4")
START = np.arange(1, BINS + 1, dtype="f4")


def folded(function: np.ufunc, start: np.ndarray, x: np.ndarray) -> np.ndarray:
    result = start.copy()
    function.at(result, np.arange(N) % len(start), x)
    return result


REALS = """
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define I get_global_id(0)
kernel void k(global T *sum, global atomic_T *low, global T *high, global const T *x) {
    local T own;
    if (!get_local_linear_id()) atomic_init((local atomic_T *)&own, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&own, x[I]);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
    if (!get_local_id(0)) atomic_add(sum, own);
    atomic_fetch_min(low + I % 5, x[I]);
    atomic_max(high + I % 5, x[I]);
}
"""

C11 = """
#if !__opencl_c_atomic_order_seq_cst || !__opencl_c_atomic_scope_device || !__opencl_c_ext_fp64_global_atomic_add
#error
#endif
#define I get_global_linear_id()
kernel void each(global atomic_long *const cells, global long *seen, memory_order order) {
    global atomic_long *p = cells + I;
    long expected = 7;
    global long *out = seen + 8 * I;
    atomic_store(p, I << 32);
    out[0] = atomic_fetch_or_explicit(p, 12, order);
    out[1] = atomic_fetch_xor(p, 5);
    out[2] = atomic_fetch_and(p, ~1L);
    out[3] = atomic_compare_exchange_strong(p, &expected, 1) ? -1 : expected;
    out[4] = atomic_compare_exchange_strong(p, &expected, -3);
    out[5] = atomic_fetch_max(p, -5) + atomic_fetch_min(p, -5);
    out[6] = atomic_exchange(p, ctz(I) + ctz((char4)(0, 4, -128, 1)).z + ctz((short)0));
    out[7] = atomic_load_explicit(p, memory_order_acquire, memory_scope_work_group);
}
kernel void locked(global atomic_flag *lock, global int *count) {
    for (bool done = false; !done;)
        if (!atomic_flag_test_and_set_explicit(lock, memory_order_acquire)) {
            done = ++*count;
            atomic_flag_clear_explicit(lock, memory_order_release);
        }
}
kernel void last(global int *parts, global atomic_uint *finished, global int *total) {
    int sum = work_group_reduce_add((int)I);
    if (get_local_id(0)) return;
    parts[get_group_id(0)] = sum;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
    if (atomic_fetch_add(finished, 1) + 1 == get_global_size(0) / get_enqueued_local_size(0))
        for (int i = 0; i < get_num_groups(0); i++) *total += parts[i];
}
kernel void passed(global int *value, global atomic_int *ready, global int *got) {
    if (!I) *value = 42, atomic_fetch_add_explicit(ready, 1, memory_order_release);
    got[I] = atomic_load(ready) ? *value : 42;
}
"""

GROUPS = """
T least(T x) { return work_group_reduce_min(x); }
kernel void k(global const T *x, global T *y) {
    size_t group = get_group_id(1) * get_num_groups(0) + get_group_id(0);
    size_t i = group * get_local_size(0) * get_local_size(1) + get_local_linear_id();
    T v = x[i];
    y += 8 * i;
    y[0] = work_group_reduce_add(v);
    y[1] = least(v);
    y[2] = work_group_scan_inclusive_add(v);
    y[3] = work_group_scan_exclusive_max(v);
    y[4] = work_group_scan_inclusive_min(v);
    y[5] = work_group_broadcast(v, get_local_size(0) / 2, get_local_size(1) - 1);
    y[6] = !!work_group_any(v == 7) + 2 * !!work_group_all(v - 7);
    y[7] = get_global_linear_id();
}
kernel void plain(global T *y) { *y = 1; }
"""


class Atomics(Cases):
    def test_sums_and_extremes_of_reals(self):
        for name, t in ("float", "f4"), ("double", "f8"):
            x = np.where(X == 7, np.finfo(t).smallest_subnormal, X).astype(t)
            for program in self.programs(REALS.replace("atomic_T", f"atomic_{name}"), f"-DT={name}"):
                total, low, high = (START[:count].astype(t) for count in (1, BINS, BINS))
                self.assertEqual(self.launch(program, "k", OVER, total, low, high, x), "")
                self.same(total, [1 + X[X != 7].sum()])
                self.same(low, folded(np.minimum, START, X))
                self.same(high, folded(np.maximum, START, X))

    def test_c11(self):
        i = np.arange(N, dtype="i8")
        zeros = np.where(i, np.log2(np.maximum(i & -i, 1)), 64) + 7 + 16
        each = np.c_[i << 32, i << 32 | 12, i << 32 | 9, i << 32 | 8, np.tile([1, -6, -5], (N, 1)), zeros]
        for program in self.programs(C11, "-cl-std=CL3.0"):
            seen, over = np.zeros((N, 8), "i8"), Range([N], [64], [5])
            self.assertEqual(self.launch(program, "each", over, i.copy(), seen.ravel(), np.int32(4)), "")
            self.same(seen, each)
            flag, count = np.zeros(1, "i4"), np.zeros(1, "i4")
            self.assertIn("atomic", self.launch(program, "locked", OVER, flag, count))
            self.same(count, [N])
            parts, total = np.zeros(N // 64, "i4"), np.zeros(1, "i4")
            self.assertIn("atomic", self.launch(program, "last", OVER, parts, np.zeros(1, "u4"), total))
            self.same(total, [i.sum()])
            self.assertIn("atomic", self.launch(program, "passed", OVER, total, flag, got := np.zeros(N, "i4")))
            self.same(got, np.full(N, 42))

    def test_a_loop_may_add_the_result_to_the_operand(self):
        source = """
            kernel void k(global uint *y, int rounds) {
                uint h = 1;
                for (int i = 0; i < rounds; i++) { uint v = h; h += atomic_add(y + get_global_id(0), v); }
                y[get_global_id(0)] = h;
            }"""
        for program in self.programs(source, on_driver=False):
            self.launch(program, "k", OVER, y := np.arange(N, dtype="u4"), np.int32(3))
            self.same(y, 4 * np.arange(N) + 4)

    def test_functions_of_a_whole_group(self):
        for name, t, local in ("int", "i4", [37, 1]), ("float", "f4", [100, 3]), ("ulong", "u8", [64, 9]):
            items, over = local[0] * local[1], Range([3 * local[0], 2 * local[1]], local, [4, 5])
            x = np.random.default_rng(2).integers(0, 40 + 2 * items, (6, items)).astype(t)
            lowest = -np.inf if t == "f4" else np.iinfo(t).min
            ids = np.arange(6 * items).reshape(2, local[1], 3, local[0]).transpose(0, 2, 1, 3).reshape(6, items)
            wanted = [
                x.sum(1, keepdims=True), x.min(1, keepdims=True), x.cumsum(1),
                np.c_[np.full(6, lowest), np.maximum.accumulate(x, 1)[:, :-1]], np.minimum.accumulate(x, 1),
                x[:, [items - local[0] + local[0] // 2]], 2 - (x == 7).any(1, keepdims=True), ids,
            ]  # fmt: skip
            for program in self.programs(GROUPS, f"-DT={name}", on_driver=name == "float"):
                y = np.zeros((6, items, 8), t)
                self.assertEqual(self.launch(program, "k", over, x.ravel(), y.ravel()), "")
                self.same(y, np.stack(np.broadcast_arrays(*wanted), 2), name)

    def test_all_build_for_cuda(self):
        self.build_for_cuda(REALS.replace("atomic_T", "atomic_float"), "-DT=float")
        self.build_for_cuda(REALS.replace("atomic_T", "atomic_double"), "-DT=double")
        self.build_for_cuda(C11 + GROUPS, "-D__OPENCL_C_VERSION__=300", "-DT=int")

    def test_a_programs_own_definitions_come_first(self):
        source = """
            typedef struct { int value; } atomic_int;
            enum { memory_order_relaxed = 9 };
            int ctz(int x) { return 20; }
            __attribute__((overloadable)) void atomic_add(global float *p, float v) { *p += 2 * v; }
            kernel void k(global float *y) {
                atomic_add(y, ctz(1) + memory_order_relaxed + (atomic_int){1}.value);
            }"""
        for program in self.programs(source):
            self.launch(program, "k", Range([1]), y := np.zeros(1, "f4"))
            self.same(y, [60])


if __name__ == "__main__":
    unittest.main()
