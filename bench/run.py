#!/usr/bin/env python3
"""Times Yoke beside its baselines in one run, and checks every result. docs/benchmarks.md gives the method."""

from __future__ import annotations

import argparse
import itertools
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from library import BUILD, Context, Program, Range, last_report
from plain import PlainDevice, PlainProgram
from timing import first_and_later, medians_in_turn, once, real_devices, split_of_last_launch, yoke_times
from with_cupy import bind_cupy, has_cupy
from workloads import ALL_WORKLOADS, MOST_ITEMS, WORKLOADS, Job, malloc

# A device that is this much slower than the best on a launch is not timed on larger ones.
HOPELESS = 5

START_CUDA = """
import ctypes, time
start = time.perf_counter()
cuda = ctypes.CDLL("libcuda.so.1")
assert not cuda.cuInit(0) and not cuda.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0)
print(time.perf_counter() - start)
"""


def full_size(name: str, options: argparse.Namespace) -> Job:
    make, items = ALL_WORKLOADS[name]
    return make(items // (options.divide if name != "nbody" else int(options.divide**0.5)))


def time_ways(job: Job, plain: PlainDevice, options: argparse.Namespace) -> dict[str, tuple[float, float]]:
    with PlainProgram(plain, job.source) as program:
        run = program.bind(job.name, job.over, job.args, job.inputs, [job.output])
        times = {"plain OpenCL": first_and_later(job, "OpenCL", run)}
    if has_cupy():
        times["CuPy"] = first_and_later(job, "CuPy", bind_cupy(job))
    for selector, _, is_gpu in real_devices():
        if is_gpu or job.name not in options.skip_cpu:
            times[f"Yoke, {selector}"] = yoke_times(job, selector)
    return times | {"Yoke, all": yoke_times(job, "all")}


def compare_large(options: argparse.Namespace) -> None:
    """Each workload at full size, from malloc memory."""
    with Context("opencl") as context:
        driver = min(context.devices, key=lambda device: int(device.kind)).name.decode()
    plain, later = PlainDevice(driver), {}
    print(f"Plain OpenCL is on {driver}.")
    print(f"{'workload':14} {'way':14} {'first ms':>9} {'later ms':>9}  later, over Yoke's on all")
    for name in (name for name in options.workloads if name in WORKLOADS):
        times = time_ways(full_size(name, options), plain, options)
        later[name] = {way: pair[1] for way, pair in times.items()}
        for way, (first, settled) in times.items():
            note = split_of_last_launch() if way == "Yoke, all" else f"{settled / times['Yoke, all'][1]:.2f}x"
            print(f"{name:14} {way:14} {first * 1e3:9.1f} {settled * 1e3:9.1f}  {note}", flush=True)
    light = [later[name] for name in ("axpy", "black_scholes", "blur") if name in later]
    for peer in (way for way in ("plain OpenCL", "CuPy") if light and way in light[0]):
        mean = statistics.geometric_mean(times[peer] / times["Yoke, all"] for times in light)
        print(f"geometric mean of axpy, Black-Scholes and blur against {peer}: {mean:.2f}x")
    if options.save:
        machine = " and ".join(name for _, name, _ in reversed(real_devices()))
        options.save.write_text(json.dumps({"machine": machine, "seconds": later}, indent=1) + "\n")


def compare_locked(options: argparse.Namespace) -> None:
    """64 multiply-adds an item in page-locked arrays: all devices against the best single one."""
    job = full_size("multiply_adds", options)
    with Context() as context:
        job.args = [context.locked_copy(a) if isinstance(a, np.ndarray) else a for a in job.args]
        runs = {}
        for way in ["all"] + [device.id.decode() for device in context.devices]:
            program = Program(context, job.source)
            program.build()
            runs[way] = program.bind(job.name, job.over, job.args, devices=way)
        medians = medians_in_turn(job, runs, 2)
        job.clear()
        runs["all"]()
        job.check("all")
    print(", ".join(f"{way} {seconds * 1e3:.1f} ms" for way, seconds in medians.items()), f"({split_of_last_launch()})")
    together = medians.pop("all")
    print(f"all devices are {min(medians.values()) / together:.2f}x as fast as the best one")


def first_launch(job: Job, context: Context) -> float:
    """A fresh program has learnt nothing."""
    with Program(context, job.source) as program:
        program.build()
        return once(job, program.bind(job.name, job.over, job.args))


def compare_size(job: Job, contexts: dict[str, Context]) -> dict[str, float]:
    with ExitStack() as stack:
        programs = {way: stack.enter_context(Program(context, job.source)) for way, context in contexts.items()}
        programs["all"].build()
        runs = {way: program.bind(job.name, job.over, job.args) for way, program in programs.items()}
        medians = medians_in_turn(job, runs)
        job.clear()
        runs["all"]()
        job.check("all")
    together, winner = medians.pop("all"), min(medians, key=medians.__getitem__)
    best = medians[winner]
    row = f"{job.name:14} {job.items:10} {together * 1e6:11.1f} {best * 1e6:11.1f} {winner:8} {together / best:6.3f}"
    row += f"{'!' if together > 1.03 * best else ' '} {split_of_last_launch():8}"
    if best > 0.05:
        pairs = [[first_launch(job, contexts[way]) for way in ("all", winner)] for _ in range(3 if best < 0.5 else 1)]
        ratio = statistics.median(pair[0] for pair in pairs) / statistics.median(pair[1] for pair in pairs)
        row += f" {ratio:6.3f}{'!' if ratio > 1.15 else ''}"
    print(row, flush=True)
    return medians


def compare_sizes(options: argparse.Namespace) -> None:
    """All devices against the best single one: once learnt, and on a first launch of over 50 ms."""
    print(f"{'workload':14} {'items':>10} {'all, us':>11} {'best, us':>11} {'on':8}  ratio  split     first")
    with ExitStack() as stack:
        every = {way: stack.enter_context(Context(way)) for way in ["all"] + [d[0] for d in real_devices()]}
        for name in options.workloads:
            contexts = every
            for items in (10**power for power in options.powers):
                if items <= MOST_ITEMS.get(name, 10**9) // options.divide:
                    medians = compare_size(ALL_WORKLOADS[name][0](items), contexts)
                    limit = max(HOPELESS * min(medians.values()), 5e-3)
                    contexts = {way: context for way, context in contexts.items() if medians.get(way, 0) < limit}


def measure_noise(options: argparse.Namespace) -> None:
    """Each device against itself in a second context, timed as in `sizes`."""
    for selector, _, _ in real_devices():
        ratios = []
        with Context(selector) as one, Context(selector) as other:
            for name, items in itertools.product(("axpy", "blur", "mandelbrot", "reduction"), (10**3, 10**6, 10**7)):
                job = ALL_WORKLOADS[name][0](items // options.divide)
                with Program(one, job.source) as first, Program(other, job.source) as second:
                    runs = {way: p.bind(name, job.over, job.args) for way, p in {"one": first, "other": second}.items()}
                    medians = medians_in_turn(job, runs)
                job.check(selector)
                ratios.append(medians["one"] / medians["other"])
        print(f"{selector:8}", " ".join(f"{ratio:.3f}" for ratio in ratios), flush=True)


def compare_start(_options: argparse.Namespace) -> None:
    """A small job in a new process with a warm cache, from exec to exit, against starting CUDA."""
    kernel = Path(__file__).parent / "kernels" / "axpy.cl"
    arrays = [f"{name}=random:100000" for name in "xyz"]
    command = [str(BUILD / "yoke"), "run", str(kernel), "axpy", "--global", "100000", "a=3", *arrays]
    ours, cudas = [], []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(6):
            start = time.perf_counter()
            subprocess.run(command, env=os.environ | {"YOKE_CACHE": cache}, check=True, capture_output=True)
            ours.append(time.perf_counter() - start)
            peer = subprocess.run([sys.executable, "-c", START_CUDA], capture_output=True, check=False)
            cudas.append(float("nan") if peer.returncode else float(peer.stdout))
    warm, cuda = statistics.median(ours[1:]), statistics.median(cudas)
    print(f"cold {ours[0] * 1e3:.0f} ms, warm {warm * 1e3:.1f}; CUDA {cuda * 1e3:.0f}: {warm / cuda:.3f} of it")


def compare_balance(_options: argparse.Namespace) -> None:
    """A first launch of about 1 s on three unequal devices, against the sum of their rates."""
    source = "kernel void count(global uchar *out) { out[get_global_id(0)] = get_global_id(0); }"
    items, shares = 51_000_000, []
    out = malloc(items, np.uint8)
    for _ in range(5):
        out[:] = 0
        with Context("sim:rate=40M,sim:rate=10M,sim:rate=1M") as context, Program(context, source) as program:
            program.bind("count", Range([items]), [out])()
            shares.append(items / 51e6 / last_report().seconds)
        if not np.array_equal(out, np.resize(np.arange(256, dtype=np.uint8), items)):
            raise SystemExit("the sim devices gave a wrong result")
    print("share of the summed rates:", ", ".join(f"{share:.3f}" for share in shares), f"({split_of_last_launch()})")


def compare_capped(options: argparse.Namespace) -> None:
    """Arrays eight times the device's memory, against the same device uncapped."""
    device = next((selector for selector, _, is_gpu in real_devices() if is_gpu), "sim")
    for name in ("axpy", "blur"):
        job = full_size(name, options)
        cap = sum(a.nbytes for a in job.args if isinstance(a, np.ndarray)) // 8
        with Context(device) as free, Context(f"{device}:mem={cap}") as capped:
            runs = {
                way: Program(c, job.source).bind(name, job.over, job.args)
                for way, c in (("uncapped", free), ("all", capped))
            }
            medians = medians_in_turn(job, runs)
            job.clear()
            runs["all"]()
            job.check("the capped device")
        peak = last_report().devices[0].contents.peak_bytes
        print(
            f"{name:6} cap {cap} bytes, peak {peak}: {medians['uncapped'] / medians['all']:.2f} of the uncapped speed"
        )


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def measure_memory(options: argparse.Namespace) -> None:
    """How far the process grows during launches, beyond its arrays and started drivers."""
    job = full_size("axpy", options)
    job.clear()
    for selector in [d[0] for d in real_devices()] + ["all"]:
        with Context(selector) as context, Program(context, job.source) as program:
            for index in range(len(context.devices)):
                program.build_on(index, job.name)
            before, sizes = resident_bytes(), []
            with ThreadPoolExecutor(1) as launcher:
                launches = [launcher.submit(program.bind(job.name, job.over, job.args)) for _ in range(3)]
                while not launches[-1].done():
                    sizes.append(resident_bytes())
                    time.sleep(0.002)
            print(f"{selector:12} at most {(max(sizes, default=before) - before) / 2**20:.0f} MiB more")
            job.check(selector)


def measure_waiting(options: argparse.Namespace) -> None:
    """Host CPU time spent while a GPU works for about a second."""
    job = WORKLOADS["nbody"][0]((1 << 20) // int(options.divide**0.5))
    for selector in (selector for selector, _, is_gpu in real_devices() if is_gpu):
        with Context(selector) as context, Program(context, job.source) as program:
            program.build()
            start = time.process_time()
            seconds = once(job, program.bind(job.name, job.over, job.args))
            used, chunks = time.process_time() - start, last_report().devices[0].contents.chunks
            print(f"{selector}: {seconds:.2f} s in {chunks} chunks, with {used:.2f} s of host CPU")


PARTS = {
    "large": compare_large,
    "locked": compare_locked,
    "sizes": compare_sizes,
    "noise": measure_noise,
    "start": compare_start,
    "balance": compare_balance,
    "capped": compare_capped,
    "memory": measure_memory,
    "waiting": measure_waiting,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--workloads", nargs="+", choices=ALL_WORKLOADS, default=list(ALL_WORKLOADS))
    parser.add_argument("--powers", nargs="+", type=int, default=range(3, 10), help="of ten, for the items in `sizes`")
    parser.add_argument("--save", type=Path, help="write the times of `large` there, for chart.py")
    parser.add_argument(
        "--divide", type=int, default=1, help="make the work this many times smaller, for a small machine"
    )
    parser.add_argument("--skip-cpu", nargs="*", default=["primes"], help="what `large` does not time on the CPU")
    options = parser.parse_args()
    print("devices:", "; ".join(name for _, name, _ in real_devices()))
    for part in options.parts:
        print(f"\n== {part}: {PARTS[part].__doc__}", flush=True)
        PARTS[part](options)


if __name__ == "__main__":
    main()
