#!/usr/bin/env python3
"""Times the algorithms and a small launch from Python, beside CuPy, NumPy and C. Every result is checked."""

from __future__ import annotations

import argparse
import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from library import BUILD
from programs import HEADINGS, Row, print_cells

os.environ["YOKE_LIBRARY"] = str(BUILD / "libyoke.so")
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bindings/python"))
import yoke  # noqa: E402

SPEED = "of its speed"
SAXPY = """kernel void saxpy(float a, global const float *x, global float *y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}"""


@dataclass
class Job:
    """`theirs` takes NumPy's or CuPy's module. The targets are on the card, from host arrays, and on the CPU."""

    name: str
    dtype: str
    ours: Callable[[yoke.Devices, Any], Any]
    theirs: Callable[[Any, Any], Any]
    targets: tuple[float, float, float] | None = None
    changes_input: bool = False


def sort(devices: yoke.Devices, x: Any) -> Any:
    devices.sort(x)
    return x


def their_sort(_: Any, x: Any) -> Any:
    x.sort()
    return x


JOBS = [
    Job("sum", "f4", lambda d, x: d.sum(x), lambda _, x: x.sum(), (0.9, 4, 4)),
    Job("scan", "f4", lambda d, x: d.scan(x), lambda _, x: x.cumsum(), (0.6, 4, 4)),
    Job("sort", "f4", sort, their_sort, (0.5, 2.5, 4), changes_input=True),
    Job("sort", "u4", sort, their_sort, (0.5, 2.5, 4), changes_input=True),
    Job("sort", "f8", sort, their_sort, changes_input=True),
    Job("dot", "f8", lambda d, x: d.dot(x, x), lambda _, x: x @ x),
    Job("min_index", "f4", lambda d, x: d.min_index(x), lambda _, x: x.argmin()),
    Job("select", "f4", lambda d, x: d.select(x, "x > 0"), lambda _, x: x[x > 0]),
    Job("histogram", "f4", lambda d, x: d.histogram(x, 256, (-4, 4))[0], lambda m, x: m.histogram(x, 256, (-4, 4))[0]),
]


def timed(run: Callable[[], Any], reset: Callable[[], object], seconds: float) -> tuple[float, float, Any]:
    """The first run, the median of the later ones, and the last result."""
    times: list[float] = []
    result = None
    while len(times) < 2 or (sum(times[1:]) < seconds and len(times) < 200):
        result = None
        reset()
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return times[0], statistics.median(times[1:]), result


def check(job: Job, ours: Any, theirs: Any, count: int) -> None:
    """The peers' running sums of floats drift."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if job.name in ("sum", "scan", "dot"):
        is_right = np.allclose(ours, theirs, rtol=1e-5, atol=0.01 * count**0.5)
    else:
        is_right = np.array_equal(ours, theirs)
    if not is_right:
        sys.exit(f"{job.name} of {job.dtype} differs from its peer's")


def rows_of(
    job: Job, place: int, peer: str, ours: tuple[float, float, Any], theirs: tuple[float, float, Any]
) -> Iterator[Row]:
    what = f"{job.name} of {np.dtype(job.dtype)}, {['on the card', 'from NumPy arrays', 'on the CPU'][place]}"
    yield Row(what, ours[1], peer, theirs[1], SPEED, ("at least", job.targets[place]) if job.targets else None)
    yield Row("the same, first run", ours[0], peer, theirs[0], SPEED)


def on_host(job: Job, run: Callable[[Any], Any], x: Any, seconds: float) -> tuple[float, float, Any]:
    own = x.copy() if job.changes_input else x
    return timed(lambda: run(own), lambda: np.copyto(own, x) if job.changes_input else None, seconds)


def card_rows(job: Job, x: Any, options: argparse.Namespace) -> Iterator[Row]:
    """Each side waits for its result. CuPy's sum stays on the card, so Yoke's is timed both ways."""
    cupy = import_module("cupy")
    wait = cupy.cuda.Device().synchronize
    source, own = cupy.asarray(x), cupy.asarray(x)
    theirs = timed(
        lambda: (job.theirs(cupy, own), wait())[0],
        lambda: (job.changes_input and cupy.copyto(own, source), wait()),
        options.seconds,
    )
    with yoke.open(options.card) as d:
        original, kept = d.keep(x), d.keep(x)
        ours = timed(
            lambda: job.ours(d, kept), lambda: original.copy_to(kept) if job.changes_input else None, options.seconds
        )
        check(job, ours[2], theirs[2].get(), len(x))
        if job.name == "sum":
            yield Row("sum on the card, with the result on the host", ours[1], "CuPy", theirs[1], SPEED)
            total = d.create_array(1, x.dtype)
            _, later, result = timed(lambda: d.sum(kept, out=total), lambda: None, options.seconds)
            check(job, result, theirs[2].get(), len(x))
            ours = ours[0], later, result
    yield from rows_of(job, 0, "CuPy", ours, theirs)


def host_rows(job: Job, x: Any, options: argparse.Namespace) -> Iterator[Row]:
    """CuPy's sorted keys go back into the array that they came from, as Yoke's do."""
    cupy = import_module("cupy")
    theirs = on_host(
        job, lambda a: job.theirs(cupy, cupy.asarray(a)).get(out=a if job.changes_input else None), x, options.seconds
    )
    with yoke.open(options.all) as d:
        d.compile(SAXPY).build()  # CuPy's card has started too
        ours = on_host(job, lambda a: job.ours(d, a), x, options.seconds)
    check(job, ours[2], theirs[2], len(x))
    yield from rows_of(job, 1, "CuPy", ours, theirs)


def cpu_rows(job: Job, x: Any, options: argparse.Namespace) -> Iterator[Row]:
    with yoke.open("cpu") as d:
        ours = on_host(job, lambda a: job.ours(d, a), x, options.seconds)
    theirs = on_host(job, lambda a: job.theirs(np, a), x, options.seconds)
    check(job, ours[2], theirs[2], len(x))
    yield from rows_of(job, 2, f"NumPy {np.__version__}", ours, theirs)


def launch_row(selector: str) -> Row:
    """A blocking saxpy on 1,024 items of host arrays. The two take turns."""
    n, launches = 1024, 2000
    x, y = np.ones(n, "f4"), np.zeros(n, "f4")
    in_c = ctypes.CDLL(str(BUILD / "libbench_from_bindings.so"))
    in_c.open_in_c(selector.encode(), SAXPY.encode())
    program = yoke.open(selector).compile(SAXPY)
    ours, theirs = [], []
    for _ in range(25):
        start = time.perf_counter()
        for _ in range(launches):
            program.run("saxpy", n, 2.0, x, y)
        middle = time.perf_counter()
        in_c.run_in_c(ctypes.c_void_p(x.ctypes.data), ctypes.c_void_p(y.ctypes.data), n, launches)
        ours.append((middle - start) / launches)
        theirs.append((time.perf_counter() - middle) / launches)
    if not (y == 4 * 25 * launches).all():
        sys.exit("the small launches give a wrong result")
    return Row(
        f"a small launch from Python, on {selector}",
        statistics.median(ours),
        "C",
        statistics.median(theirs),
        "us more",
        ("at most", 5),
        "us",
    )


def main() -> None:
    places = {"card": card_rows, "host": host_rows, "cpu": cpu_rows}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--places", nargs="*", choices=list(places), help="by default, those that this machine has")
    parser.add_argument("--only", nargs="+", choices=sorted({job.name for job in JOBS}))
    parser.add_argument("--power", type=int, default=28, help="the arrays have 2^POWER elements")
    parser.add_argument("--seconds", type=float, default=1, help="of later runs, for each side")
    parser.add_argument("--card", default="cuda:0")
    parser.add_argument("--all", default="all")
    options = parser.parse_args()
    devices = yoke.open(options.all)
    if options.places is None:
        options.places = list(places) if any(d.id.startswith("cuda") for d in devices) else ["cpu"]
    print(devices, "\n")
    print_cells(HEADINGS)
    print_cells(["---"] * len(HEADINGS))
    print_cells(launch_row(options.all).cells())
    rng, n = np.random.default_rng(1), 1 << options.power
    inputs: dict[str, Any] = {}
    for job in (job for job in JOBS if options.places and job.name in (options.only or [job.name])):
        if job.dtype not in inputs:
            inputs = {
                job.dtype: rng.integers(0, 2**32, n, "u4")
                if job.dtype == "u4"
                else rng.standard_normal(n, np.dtype(job.dtype))
            }
        for place in options.places:
            for row in places[place](job, inputs[job.dtype], options):
                print_cells(row.cells())


if __name__ == "__main__":
    main()
