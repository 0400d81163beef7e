#!/usr/bin/env python3
"""Times each of OpenCL's functions of numbers on Yoke's CPU device and on each OpenCL CPU runtime."""

from __future__ import annotations

import argparse
import os
import tempfile
import time
from contextlib import ExitStack

import numpy as np
from cpu import BEST, YOKE, Run, Times, bind_all, find_peers, seconds_of, show
from library import Range
from library_kernels import aligned

ITEMS = 1 << 18
UNARY = """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1
floor ilogb lgamma log log10 log1p log2 logb rint round rsqrt sign sin sinh sinpi sqrt tan tanh tanpi tgamma trunc"""
BINARY = "atan2 atan2pi copysign fdim fmax fmod hypot maxmag nextafter pow powr remainder"
WHOLE = "abs_diff add_sat hadd mul_hi rotate sub_sat"
REALS = {name: f"{name}({'b' if name == 'acosh' else 'a'})" for name in UNARY.split()}
REALS |= {name: f"{name}(b * 9, a)" for name in BINARY.split()}
REALS |= {name: f"{name}(a, (int)b + 2)" for name in ("ldexp", "pown", "rootn")}
REALS |= {name: f"{name}(b, &a) + a" for name in ("fract", "modf", "sincos")}
REALS |= {"frexp": "frexp(a, &n) + n", "remquo": "remquo(b, a, &n) + n", "divide": "a / b"}
INTEGERS = {name: f"{name}(a, b)" for name in WHOLE.split()}
INTEGERS |= {"clz": "clz(a)", "popcount": "popcount(a)", "mad_sat": "mad_sat(a, b, a)", "divide": "a / (b >> 9 | 1)"}
TYPES = {"float": "f4", "double": "f8", "int": "i4", "ulong": "u8"}


def least_times(runs: dict[str, Run]) -> Times:
    """A launch may last less than it takes to wake a core, so each way runs many in a row."""
    times: dict[str, list[float]] = {way: [] for way in runs}
    for _ in range(3):
        for way, run in runs.items():
            time.sleep(0.02)  # for the last one's threads to stop spinning
            times[way].append(seconds_of(run))
            end = time.perf_counter() + 0.01
            while time.perf_counter() < end:
                times[way].append(seconds_of(run))
    return {way: min(each) for way, each in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--types", nargs="+", choices=TYPES, default=list(TYPES))
    parser.add_argument("--only", nargs="+", choices=REALS | INTEGERS)
    options, random = parser.parse_args(), np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(YOKE_CACHE=f"{cache}/yoke", POCL_CACHE_DIR=f"{cache}/pocl")
        peers = find_peers()
        print(f"{'ns an item':24} {YOKE:>9} " + "".join(f"{name:>10} {'ratio':>7}" for name in [*peers, BEST]))
        for kind in options.types:
            is_real = TYPES[kind][0] == "f"
            x = random.uniform(0.05, 0.95, ITEMS) if is_real else random.integers(0, 1 << 62, ITEMS)
            arrays = [aligned(each.astype(TYPES[kind])) for each in (x, 1 + 3 * x[::-1], x)]
            for name, call in (REALS if is_real else INTEGERS).items():
                if options.only and name not in options.only:
                    continue
                source = f"""kernel void k(global const {kind} *x, global const {kind} *y, global {kind} *z) {{
                    size_t i = get_global_id(0); {kind} a = x[i], b = y[i]; int n; z[i] = {call}; }}"""
                with ExitStack() as stack:
                    runs = bind_all(stack, source, "k", Range([ITEMS]), list(arrays), peers)
                    times = least_times(runs)
                show(f"{name} {kind}", times | {BEST: min(times[way] for way in peers)}, 1e9 / ITEMS)


if __name__ == "__main__":
    main()
