#!/usr/bin/env python3
"""Times Yoke's CPU device beside each OpenCL CPU runtime, and checks every result (docs/benchmarks.md)."""

from __future__ import annotations

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import numpy as np
from library import Context, Program
from plain import DEFAULT_OPTIONS, PlainDevice, PlainProgram
from workloads import GROUP_WORKLOADS, WORKLOADS, Job

Run = Callable[[], None]
CPU, YOKE = 2, "Yoke"

# Work-items, for two cores.
SIZES = {
    "axpy": 1 << 25, "black_scholes": 1 << 25, "blur": 1 << 24, "mandelbrot": 1 << 20, "nbody": 1 << 14,
    "primes": 1 << 22, "matmul": 1 << 20, "reduction": 1 << 25,
}  # fmt: skip


def find_peers() -> dict[str, PlainDevice]:
    with Context("opencl") as context:
        found = [(d.driver.decode(), d.name.decode()) for d in context.devices if d.kind == CPU]
    return {"PoCL" if "Portable" in driver else driver.split("(")[0]: PlainDevice(name) for driver, name in found}


def seconds_of(run: Run) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def bind_all(stack: ExitStack, job: Job, peers: dict[str, PlainDevice], maths: str) -> dict[str, Run]:
    """All work in place on the same arrays."""
    program = stack.enter_context(Program(stack.enter_context(Context("cpu")), job.source, maths))
    runs = {YOKE: program.bind(job.name, job.over, job.args)}
    for name, device in peers.items():
        plain = stack.enter_context(PlainProgram(device, job.source, maths or DEFAULT_OPTIONS, in_place=True))
        runs[name] = plain.bind(job.name, job.over, job.args, (), ())
    return runs


def time_job(job: Job, peers: dict[str, PlainDevice], options: argparse.Namespace) -> dict[str, float]:
    with ExitStack() as stack:
        runs = bind_all(stack, job, peers, "-cl-fast-relaxed-math" if options.fast else "")
        times: dict[str, list[float]] = {way: [] for way in runs}
        for way, run in runs.items():
            job.clear()
            run()
            if not (options.fast and job.name == "primes"):  # which needs an exact square root
                job.check(way)
        for _ in range(options.rounds):
            for way, run in runs.items():
                time.sleep(0.02)  # for the last one's threads to stop spinning
                for _ in range(1 if sum(times[way]) > 0.5 else 3):
                    if job.start is not None:
                        job.clear()
                    times[way].append(seconds_of(run))
    return {way: statistics.median(each) for way, each in times.items()}


def show(label: str, times: dict[str, float], unit: float) -> None:
    ratios = "".join(f"{each * unit:10.2f} {each / times[YOKE]:6.2f}x" for way, each in times.items() if way != YOKE)
    print(f"{label:24} {times[YOKE] * unit:9.2f} {ratios}", flush=True)


def launch_times(peers: dict[str, PlainDevice]) -> dict[str, float]:
    """With the cost of a call from Python, which all pay."""
    with ExitStack() as stack:
        runs = bind_all(stack, WORKLOADS["axpy"][0](64), peers, "")
        return {way: statistics.median(seconds_of(run) for _ in range(3000)) for way, run in runs.items()}


def first_result(job: Job, device: PlainDevice | None) -> None:
    """From source that no cache has seen, on a started device."""
    source = job.source.replace("{", f"{{ if (get_global_id(0) == {time.time_ns()}) return;", 1)
    if device:
        with PlainProgram(device, source, in_place=True) as plain:
            plain.bind(job.name, job.over, job.args, (), ())()
    else:
        with Context("cpu") as context, Program(context, source) as program:
            program.bind(job.name, job.over, job.args)()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--scale", type=int, default=1, help="make the work this many times larger, for more cores")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--fast", action="store_true", help="relaxed maths for all")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(YOKE_CACHE=f"{cache}/yoke", POCL_CACHE_DIR=f"{cache}/pocl")
        peers, rows = find_peers(), []
        print(f"{'ms':24} {YOKE:>9} " + "".join(f"{name:>10} {'ratio':>7}" for name in peers))
        for name in options.workloads:
            growth = {"nbody": 1 / 2, "matmul": 2 / 3}.get(name, 1)
            job = {**WORKLOADS, **GROUP_WORKLOADS}[name][0](int(SIZES[name] * options.scale**growth))
            rows.append(time_job(job, peers, options))
            show(f"{name} {job.items}", rows[-1], 1e3)
        show("geometric mean", {way: float(np.exp(np.mean([np.log(r[way]) for r in rows]))) for way in rows[0]}, 1e3)
        show("64 items, us", launch_times(peers), 1e6)
        job = WORKLOADS["axpy"][0](64)
        ways = {way: partial(first_result, job, device) for way, device in {YOKE: None, **peers}.items()}
        show("first compile", {way: min(seconds_of(run) for _ in range(3)) for way, run in ways.items()}, 1e3)


if __name__ == "__main__":
    main()
