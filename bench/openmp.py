#!/usr/bin/env python3
"""Times Yoke's CPU device beside plain C with OpenMP: photo stages, a histogram, and the parts of a solver's step."""

from __future__ import annotations

import argparse
import ctypes as c
import math
import subprocess
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
from cpu import YOKE, Run, bind_all, show, time_in_turn
from library import Range
from library_kernels import FAMILIES, reals, source_of, zeros

SERIES = 100  # launches
KERNELS = {
    "image": ["grey", "tone_curve", "blur_bytes", "sharpen_rgb", "histogram"],
    "sparse": ["sparse_rows"],
    "algebra": ["dot_in_groups", "axpy_by_sixteen"],
}


def compare(loops: c.CDLL, family: str, name: str, scale: int) -> None:
    case = FAMILIES[family][name](scale)
    arrays = [each for each in case.args if isinstance(each, np.ndarray)]
    starts = [each.copy() for each in arrays]
    scalars = [x.item() for x in case.args if isinstance(x, np.number)]
    args: list[object] = [c.c_size_t(math.prod(case.over.size)), *(c.c_void_p(a.ctypes.data) for a in arrays)]
    args += [c.c_float(x) if isinstance(x, float) else x for x in scalars]
    with ExitStack() as stack:
        runs = bind_all(stack, source_of(family), name, case.over, case.args, {})
        runs["OpenMP"] = partial(getattr(loops, name), *args)
        totals = []  # the plain dot product has one sum, where the kernel has one for each group
        for run in runs.values():
            for array, start in zip(arrays, starts):
                array[:] = start
            run()
            totals.append([array.sum(dtype="f8") for array in arrays])
        if not np.allclose(totals[0], totals[1], 1e-8):
            raise SystemExit(f"{name}: {YOKE} and OpenMP differ")
        show(name, time_in_turn(runs, lambda: None, 5), 1e3)


def compare_short(loops: c.CDLL, floats: int) -> None:
    """One launch after another on arrays that stay in the caches, as in a small solver."""
    x, y, over = reals(floats), zeros(floats), Range([floats // 16])
    pointers = [c.c_void_p(each.ctypes.data) for each in (x, y)]
    with ExitStack() as stack:
        runs = bind_all(stack, source_of("algebra"), "axpy_by_sixteen", over, [x, y, np.float32(3)], {})
        runs["OpenMP"] = partial(loops.axpy_by_sixteen, c.c_size_t(floats // 16), *pointers, c.c_float(3))
        series: dict[str, Run] = {way: partial(repeat, run) for way, run in runs.items()}
        show(f"axpy of {floats}", time_in_turn(series, lambda: None, 5), 1e6 / SERIES)


def repeat(run: Run) -> None:
    for _ in range(SERIES):
        run()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=1, help="make the work this many times larger, for more cores")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile(suffix=".so") as built:
        flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]
        subprocess.run(["gcc", *flags, Path(__file__).with_suffix(".c"), "-o", built.name], check=True)
        loops = c.CDLL(built.name)
    print(f"{'ms':24} {YOKE:>9} {'OpenMP':>10} {'ratio':>7}")
    for family, names in KERNELS.items():
        for name in names:
            compare(loops, family, name, options.scale)
    print(f"{'us a launch, in series':24} {YOKE:>9} {'OpenMP':>10} {'ratio':>7}")
    for power in range(14, 21):
        compare_short(loops, 1 << power)


if __name__ == "__main__":
    main()
