"""Against NumPy, on seeded sizes, types and splits. $SEEDS asks for a longer run."""

import math
import unittest

import numpy as np
import yoke
from common import NUMBERS, SEEDS, Case, gpus, opened, real_devices
from yoke import Algorithm, Operation

BLOCK = 16384
SPLITS = [
    ("cpu", {}),
    ("sim", {}),
    ("sim,sim", {"chunks": 3}),
    ("sim,cpu,sim", {"shares": [1, 2, 4]}),
    ("sim,cpu", {}),
    ("sim:mem=700K,sim:mem=500K", {}),
    *[
        (f"{gpu}{more}", split)
        for gpu in gpus()
        for more, split in (("", {}), (",cpu", {"chunks": 5}), (":mem=8M", {}))
    ],
]


def numbers(rng, dtype, n):
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return (rng.standard_normal(n) * rng.choice([1, 1e-2, 8], n)).astype(dtype)
    limits = np.iinfo(dtype)
    low, high = (limits.min, limits.max) if rng.random() < 0.6 else (max(limits.min, -9), 9)
    return rng.integers(low, high, n, dtype, endpoint=True)


def with_oddities(rng, x):
    if x.dtype.kind == "f" and len(x) and rng.random() < 0.5:
        x[rng.integers(0, len(x), 12)] = rng.choice([np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0], 12)
    return x


class Trial:
    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        selector, self.split = SPLITS[seed % len(SPLITS)]
        self.devices, self.is_kept = opened(selector), rng.random() < 0.5
        edge = int(rng.choice([256, 2048, 2560, 3328, 4096, 4608, 6912, BLOCK, 3 * BLOCK])) + int(rng.integers(-1, 2))
        n = int(rng.choice([rng.integers(1, 40), edge, rng.integers(1, 200_000)]))
        self.x = numbers(rng, NUMBERS[int(rng.integers(len(NUMBERS)))], n)
        self.name = f"seed {seed}: {n} of {self.x.dtype} on {selector}, kept: {self.is_kept}"

    def run(self, operation, inputs, *outputs, **options):
        """Gives the outputs."""
        args = [self.devices.keep(a) if self.is_kept and isinstance(a, np.ndarray) else a for a in (*inputs, *outputs)]
        self.devices.run(Algorithm(operation, *args, **options, **self.split))
        results = [np.asarray(a) for a in args[len(inputs) :]]
        return results if len(results) > 1 else results[0]


class Seeded(Case):
    def each(self, check):
        for seed in range(SEEDS):
            trial = Trial(seed + 1000 * len(self._testMethodName))
            with self.subTest(trial.name), np.errstate(all="ignore"):
                check(trial, trial.x)

    def near(self, got, exact, terms):
        """Within the last place, and what twice the precision would lose."""
        slack = np.finfo("f8" if got.dtype == "f8" else "f4").eps ** 2 * 1e4 + np.finfo(exact.dtype).eps * 1e3
        self.assertTrue(np.all(abs(got - exact) <= np.spacing(abs(got)) + slack * abs(terms).sum(dtype="f8")))

    def test_sums_and_dot_products(self):
        def check(t, x):
            y = numbers(t.rng, x.dtype, len(x))
            dtype = x.dtype if x.dtype.kind == "f" or t.rng.random() < 0.5 else x.sum().dtype
            total, dot = t.run(Operation.SUM, [x], np.ones(1, dtype)), t.run(Operation.DOT, [x, y], np.ones(1, dtype))
            if x.dtype.kind != "f":
                self.same(total[0], x.sum(dtype=dtype))
                return self.same(dot[0], (x.astype(dtype) * y.astype(dtype)).sum(dtype=dtype))
            products = x.astype(np.promote_types(dtype, "f4")) * y
            self.near(total, np.longdouble([math.fsum(x)]), x)
            self.near(dot, np.longdouble([math.fsum(products)]), products)

        self.each(check)

    def test_extremes_and_their_places(self):
        def check(t, x):
            x = with_oddities(t.rng, x)
            np.testing.assert_array_equal(t.run(Operation.MIN, [x], x[:1].copy()), [x.min()])
            np.testing.assert_array_equal(t.run(Operation.MAX, [x], x[:1].copy()), [x.max()])
            self.assertEqual(t.run(Operation.MIN_INDEX, [x], np.ones(1, "i8")), x.argmin())
            self.assertEqual(t.run(Operation.MAX_INDEX, [x], np.ones(1, "u4")), x.argmax())

        self.each(check)

    def test_reductions_by_expressions(self):
        def check(t, x):
            bits, weights = x.view(f"u{x.itemsize}"), numbers(t.rng, "u4", len(x))
            text = {"expression": "(ulong)v * w + i * k", "names": "v, w, k", "combine": "a ^ b", "identity": "0"}
            got = t.run(Operation.REDUCE, [bits, weights, 3], np.ones(1, "u8"), **text)
            self.same(got[0], np.bitwise_xor.reduce(bits.astype("u8") * weights + 3 * np.arange(len(x), dtype="u8")))

        self.each(check)

    def test_scans(self):
        def check(t, x):
            dtype = x.dtype if x.dtype.kind == "f" or t.rng.random() < 0.5 else x.sum().dtype
            exact = x.cumsum(dtype=np.longdouble if x.dtype.kind == "f" else dtype)
            before = np.concatenate([np.zeros(1, exact.dtype), exact[:-1]])
            for operation, expected in ((Operation.INCLUSIVE_SCAN, exact), (Operation.EXCLUSIVE_SCAN, before)):
                got = t.run(operation, [x], np.ones(len(x), dtype))
                self.near(got, expected, x) if x.dtype.kind == "f" else self.same(got, expected)

        self.each(check)

    def test_selections(self):
        def check(t, x):
            x, flags = with_oddities(t.rng, x), t.rng.random(len(x)) < t.rng.choice([0, 0.01, 0.5, 1])
            expected, room = x[flags & ~(x == 0)], int(t.rng.choice([len(x), len(x) // 3]))
            got, count = t.run(
                Operation.SELECT, [x, flags], np.ones(room, x.dtype), np.ones(1, "i8"), expression="y && x"
            )
            self.assertEqual(count, len(expected))
            self.same(got, np.concatenate([expected, np.ones(room, x.dtype)])[:room])

        self.each(check)

    def test_histograms(self):
        def check(t, x):
            x, bins = with_oddities(t.rng, x), int(t.rng.choice([1, 7, 256, 2048, 2049, 9000]))
            low, high = [(-3, 4.5), (0, 256), (-1e10, 3e10), (0.25, 0.75), (-1e30, -5), (200, 1e20)][t.rng.integers(6)]
            edges = np.linspace(low, high, bins + 1).astype("f4" if x.dtype in ("f2", "f4") else "f8")
            if x.dtype.kind == "f":
                x[::5] = t.rng.choice(edges, len(x[::5]))
            got = t.run(Operation.HISTOGRAM, [x], np.ones(bins, t.rng.choice(["u4", "i8"])), low=low, high=high)
            np.testing.assert_array_equal(
                got, np.histogram(x[x == x].astype(np.longdouble), edges.astype(np.longdouble))[0]
            )

        self.each(check)

    def test_sorts(self):
        def check(t, x):
            x = with_oddities(t.rng, x)
            order, width = np.argsort(x, kind="stable"), int(t.rng.choice([0, 1, 3, 4, 8, 20]))
            if not width:
                return self.same(t.run(Operation.SORT, [], x.copy()), x[order])
            values = t.rng.integers(0, 256, (len(x), width), "u1")
            keys, moved = t.run(Operation.SORT, [], x.copy(), values.copy())
            self.same(keys, x[order])
            self.same(moved, values[order])

        self.each(check)


class Promises(Case):
    def test_reals_add_up_to_the_same_bits_everywhere(self):
        rng = np.random.default_rng(5)
        for dtype in ("f4", "f8"):
            x = (rng.standard_normal(300_001) * 10.0 ** rng.integers(-20, 20, 300_001)).astype(dtype)
            x = np.concatenate([x, rng.permutation(-x)])  # so that the sum is all rounding
            results = set()
            for selector, split in SPLITS + [(device, {}) for device in real_devices()]:
                total, sums = np.zeros(1, dtype), np.zeros_like(x)
                opened(selector).run(Algorithm(Operation.SUM, x, total, **split))
                opened(selector).run(Algorithm(Operation.INCLUSIVE_SCAN, x, sums, **split))
                results.add((total.tobytes(), sums.tobytes()))
            self.assertEqual(len(results), 1)
            self.assertLess(abs(total[0]), abs(x.sum()))

    def test_every_driver_runs_every_algorithm(self):
        x = np.random.default_rng(6).standard_normal(50_000).astype("f4")
        for devices in (opened(f"{device},sim") for device in real_devices()):
            keys, order = x.copy(), np.arange(len(x))
            devices.run(Algorithm(Operation.SORT, keys, order, shares=[1, 1]))
            self.same(order, np.argsort(x, kind="stable"))
        for devices in map(opened, real_devices()):
            keys = x.copy()
            devices.sort(keys)
            self.same(keys, np.sort(x))
            self.same(devices.select(x, "x > 0"), x[x > 0])
            self.same(devices.histogram(x, 50, (-2, 2))[0], np.histogram(x, 50, (-2, 2))[0].astype("i8"))
            self.assertEqual((devices.min(x), devices.max_index(x)), (x.min(), x.argmax()))

    def test_a_sum_is_no_worse_than_a_pairwise_one(self):
        for seed in range(10):
            x = np.random.default_rng(seed).random(1 << (8 + seed), "f4") + np.float32(seed)
            exact = math.fsum(x)
            self.assertLessEqual(abs(float(opened("cpu").sum(x)) - exact), abs(float(x.sum()) - exact))

    def test_empty_arrays(self):
        for devices in (opened("cpu"), opened("sim")):
            for none in (np.zeros(0, "f4"), devices.create_array(0, "f4")):
                self.same(devices.sum(none), np.float32(0))
                self.same(devices.dot(none, none), np.float32(0))
                self.same(devices.reduce(none, "a * b", "1"), np.float32(1))
                self.same(devices.scan(none), np.zeros(0, "f4"))
                self.same(devices.select(none, "x > 0"), np.zeros(0, "f4"))
                self.same(devices.histogram(none, 3)[0], np.zeros(3, "i8"))
                devices.sort(none)
                for extreme in (devices.min, devices.max, devices.min_index, devices.max_index):
                    with self.refused("at least one element"):
                        extreme(none)

    def test_infinities_nan_and_overflow(self):
        d, inf, nan = opened("sim,cpu"), np.float32("inf"), np.float32("nan")
        self.same(d.sum(np.float32([1, inf, 2])), inf)
        self.same(d.sum(np.float32([3e38, 3e38])), inf)
        self.same(d.sum(np.float32([inf, -inf])), nan)
        self.same(d.scan(np.float32([1, inf, 2, -inf, 3])), np.float32([1, inf, inf, nan, nan]))
        self.same(d.sum(np.int32([2**31 - 1, 1]), dtype="i4"), np.int32(-(2**31)))
        self.same(d.sum(np.int32([2**31 - 1, 1])), np.int64(2**31))
        self.assertEqual(d.min_index(np.full(40_000, inf)), 0)
        self.assertEqual(d.max_index(np.zeros(40_000, "u1")), 0)

    def test_an_expression_has_its_own_type(self):
        d, x = opened("cpu"), np.int32([1, 2, -7])
        self.same(d.sum(x, "x * half_of", half_of=0.5), np.float64(-2))
        self.same(d.sum(x.astype("f4"), "x > limit // or not", limit=d.keep([1.5])), np.int64(1))
        self.same(d.max(x, "abs(x - y)", y=x[::-1]), np.uint32(8))
        self.same(d.sum(x.astype("f4"), "x", dtype="i4"), np.int32(-4))

    def test_a_histogram_counts_integers_that_no_double_equals(self):
        x = 1_700_000_000_000_000_000 + np.arange(0, 10**6, 1001, dtype="i8")
        self.assertEqual(opened("cpu").histogram(x)[0].sum(), len(x))
        self.same(opened("cpu").max(np.int32([1, 2]), "x + y", y=2**63), np.uint64(2**63 + 2))

    def test_a_scan_may_be_in_place(self):
        x = np.arange(100_000)
        for devices in (opened("cpu"), opened("sim,sim")):
            self.same(devices.scan(y := x.copy(), out=y), x.cumsum())

    def test_large_arrays_stream_through_a_small_device(self):
        d, x = opened("sim:mem=1M"), np.random.default_rng(7).integers(0, 1000, 1_000_000, "i4")
        for array in (x.copy(), d.keep(x)):
            self.assertEqual(d.sum(array), x.sum())
            self.assertLessEqual(yoke.Report.last().devices[0].peak_bytes, 10**6)
            self.same(d.scan(array), x.cumsum(dtype="i8"))
            self.same(d.select(array, "x > 100"), x[x > 100])
            d.sort(array)
            self.same(array, np.sort(x))

    def test_mistakes_are_named(self):
        d, x = opened("cpu"), np.arange(9.0)
        frozen = np.frombuffer(x.tobytes())
        for pattern, call in {
            "input 2 of a dot product must have 9 elements, but has 3": lambda: d.dot(x, x[:3]),
            "keys of a sort is read-only": lambda: d.sort(frozen),
            "'keys' may be written, so it must be contiguous": lambda: d.sort(x[::2]),
            "'keys' must have one axis": lambda: d.sort(x.reshape(3, 3)),
            "'keys' takes an array, but is given a list": lambda: d.sort([2, 1]),
            "values of a sort must have 9": lambda: d.sort(x, np.arange(3)),
            "sums of a scan overlaps input 1": lambda: d.scan(x[1:], out=x[:-1]),
            "would drop the input's fractions": lambda: d.sum(x, dtype="i4"),
            "'x' is complex": lambda: d.sum(x * 1j),
            "'x' is a masked array": lambda: d.sum(np.ma.masked_less(x, 3)),
            "the array is a masked array": lambda: d.keep(np.ma.masked_less(x, 3)),
            "cannot be of bool": lambda: d.sum(x > 0, dtype=bool),
            "type cannot be told": lambda: d.sum(x, "({ float t = x; t * t; })"),
            "range must be finite": lambda: d.histogram(np.float32([1, np.nan])),
            "cannot be called 'i'": lambda: d.sum(x, "x * i", i=2),
            "names must be C's names": lambda: d.sum(x, "x", **{"a) {": 2}),
        }.items():
            with self.refused(pattern):
                call()
        with self.refused(r"expression:1:5: error: .*'limit'", yoke.CompileError):
            d.select(x, "x > limit")
        self.same(x, np.arange(9.0))

    def test_ever_new_expressions_keep_working(self):
        with yoke.open("cpu") as d:
            self.assertEqual(
                [d.sum(np.int32([1]), f"x + {k % 280}", dtype="i4") for k in range(290)],
                [1 + k % 280 for k in range(290)],
            )


if __name__ == "__main__":
    unittest.main()
