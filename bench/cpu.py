#!/usr/bin/env python3
"""Times Yoke's CPU device beside its C route and each OpenCL CPU runtime, and checks results (docs/benchmarks.md)."""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib import util
from types import ModuleType
from typing import Union

import library
import numpy as np
from library import Argument, Context, Local, Range
from library_kernels import FAMILIES, Case, source_of
from plain import DEFAULT_OPTIONS, PlainDevice, PlainProgram
from workloads import GROUP_WORKLOADS, WORKLOADS, Job

Run = Callable[[], None]
Peer = Union[PlainDevice, ModuleType]
Peers = dict[str, Peer]
Times = dict[str, float]
CPU, YOKE, BEST = 2, "Yoke", "the faster"

# Work-items, for two cores.
SIZES = {
    "axpy": 1 << 25, "black_scholes": 1 << 25, "blur": 1 << 24, "mandelbrot": 1 << 20, "nbody": 1 << 14,
    "primes": 1 << 22, "matmul": 1 << 20, "reduction": 1 << 25,
}  # fmt: skip


def with_compiler(name: str, folder: str) -> ModuleType:
    """Yoke reads YOKE_CC once, so its C route gets a copy of the library."""
    shutil.copy(library.BUILD / "libyoke.so", folder)
    spec = util.spec_from_file_location("library_with_compiler", library.__file__)
    assert spec and spec.loader
    copy = sys.modules[spec.name] = util.module_from_spec(spec)
    os.environ.update(YOKE_BUILD=folder, YOKE_CC=name, YOKE_CFLAGS=f"-march={os.environ.get('YOKE_MARCH', 'native')}")
    spec.loader.exec_module(copy)
    with copy.Context("cpu") as context, copy.Program(context, "kernel void k() {}") as program:
        program.build()
    del os.environ["YOKE_CC"], os.environ["YOKE_CFLAGS"]
    return copy


def bind(
    stack: ExitStack, on: Peer, source: str, kernel: str, over: Range, args: list[Argument], maths: str = ""
) -> Run:
    if isinstance(on, PlainDevice):
        plain = stack.enter_context(PlainProgram(on, source, maths or DEFAULT_OPTIONS, in_place=True))
        return plain.bind(kernel, over, args, (), ())
    program = stack.enter_context(on.Program(stack.enter_context(on.Context("cpu")), source, maths))
    own = [on.Local(each.count, each.element_size) if isinstance(each, Local) else each for each in args]
    run: Run = program.bind(kernel, over, own)
    return run


def find_peers() -> Peers:
    with Context("opencl") as context:
        found = [(d.driver.decode(), d.name.decode()) for d in context.devices if d.kind == CPU]
    return {"PoCL" if "Portable" in driver else driver.split("(")[0]: PlainDevice(name) for driver, name in found}


def seconds_of(run: Run) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def bind_all(
    stack: ExitStack, source: str, kernel: str, over: Range, args: list[Argument], peers: Peers, maths: str = ""
) -> dict[str, Run]:
    """All work in place on the same arrays."""
    return {way: bind(stack, on, source, kernel, over, args, maths) for way, on in {YOKE: library, **peers}.items()}


def time_in_turn(runs: dict[str, Run], reset: Run, rounds: int) -> Times:
    times: dict[str, list[float]] = {way: [] for way in runs}
    for _ in range(rounds):
        for way, run in runs.items():
            time.sleep(0.02)  # for the last one's threads to stop spinning
            for _ in range(1 if sum(times[way]) > 0.5 else 3):
                reset()
                times[way].append(seconds_of(run))
    return {way: statistics.median(each) for way, each in times.items()}


def time_job(job: Job, peers: Peers, options: argparse.Namespace) -> Times:
    with ExitStack() as stack:
        runs = bind_all(stack, job.source, job.name, job.over, job.args, peers, options.maths)
        for way, run in runs.items():
            job.clear()
            run()
            if not (options.maths and job.name == "primes"):  # which needs an exact square root
                job.check(way)
        return time_in_turn(runs, job.clear if job.start is not None else lambda: None, options.rounds)


def time_case(family: str, name: str, case: Case, peers: Peers, options: argparse.Namespace) -> Times:
    pairs = [(array, array.copy()) for array in case.args if isinstance(array, np.ndarray)]

    def reset() -> None:
        for array, start in pairs:
            array[:] = start

    with ExitStack() as stack:
        runs = bind_all(stack, source_of(family), name, case.over, case.args, peers, options.maths)
        runs[YOKE]()
        ours = [array.copy() for array, _ in pairs]
        for way in peers:
            reset()
            runs[way]()
            for own, (array, _) in zip(ours, pairs):
                if not (np.allclose(own, array, 1e-4, 1e-4) if own.dtype.kind == "f" else np.array_equal(own, array)):
                    raise SystemExit(f"{name}: {YOKE} and {way} differ")
        pairs = [(array, start) for array, start in pairs if not np.array_equal(array, start)]
        return time_in_turn(runs, reset, options.rounds)


def show(label: str, times: Times, unit: float) -> None:
    ratios = "".join(f"{each * unit:10.2f} {each / times[YOKE]:6.2f}x" for way, each in times.items() if way != YOKE)
    print(f"{label:24} {times[YOKE] * unit:9.2f} {ratios}", flush=True)


def launch_times(peers: Peers) -> Times:
    """With the cost of a call from Python, which all pay."""
    with ExitStack() as stack:
        job = WORKLOADS["axpy"][0](64)
        runs = bind_all(stack, job.source, job.name, job.over, job.args, peers)
        return {way: statistics.median(seconds_of(run) for _ in range(3000)) for way, run in runs.items()}


def first_result(job: Job, on: Peer) -> None:
    """From source that no cache has seen, on a started device."""
    source = job.source.replace("{", f"{{ if (get_global_id(0) == {time.time_ns()}) return;", 1)
    with ExitStack() as stack:
        bind(stack, on, source, job.name, job.over, job.args)()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    families = {name: family for family, cases in FAMILIES.items() for name in cases}
    parser.add_argument("--workloads", nargs="+", choices=[*SIZES, *families], default=[*SIZES, *families])
    parser.add_argument("--scale", type=int, default=1, help="make the work this many times larger, for more cores")
    parser.add_argument("--compiler", default="gcc", help="for the C route; empty to leave that out")
    parser.add_argument("--no-runtimes", action="store_true", help="leave out OpenCL")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--fast",
        dest="maths",
        action="store_const",
        const="-cl-fast-relaxed-math",
        default="",
        help="relaxed maths for all",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(YOKE_CACHE=f"{cache}/yoke", POCL_CACHE_DIR=f"{cache}/pocl")
        runtimes, rows = {} if options.no_runtimes else find_peers(), []
        peers: Peers = {options.compiler: with_compiler(options.compiler, cache)} if options.compiler else {}
        peers |= runtimes
        if not peers:
            parser.error("nothing is left to compare with")
        print(f"{'ms':24} {YOKE:>9} " + "".join(f"{name:>10} {'ratio':>7}" for name in [*peers, BEST]))
        for name in options.workloads:
            if name in families:
                times = time_case(families[name], name, FAMILIES[families[name]][name](options.scale), peers, options)
            else:
                growth = {"nbody": 1 / 2, "matmul": 2 / 3}.get(name, 1)
                job = {**WORKLOADS, **GROUP_WORKLOADS}[name][0](int(SIZES[name] * options.scale**growth))
                times = time_job(job, peers, options)
            rows.append(times | {BEST: min(times[way] for way in runtimes or peers)})
            show(name, rows[-1], 1e3)
        show("geometric mean", {way: float(np.exp(np.mean([np.log(r[way]) for r in rows]))) for way in rows[0]}, 1e3)
        show("64 items, us", launch_times(peers), 1e6)
        job = WORKLOADS["axpy"][0](64)
        ways = {way: partial(first_result, job, on) for way, on in {YOKE: library, **peers}.items()}
        show("first compile", {way: min(seconds_of(run) for _ in range(3)) for way, run in ways.items()}, 1e3)


if __name__ == "__main__":
    main()
