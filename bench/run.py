#!/usr/bin/env python3
"""Times Yoke beside its baselines in one run, and checks every result. docs/benchmarks.md gives the method."""

from __future__ import annotations

import argparse
import random
import resource
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from library import Context, Program, Range, last_report
from plain import PlainDevice, PlainProgram
from with_cupy import bind_cupy, has_cupy
from workloads import WORKLOADS, Job, malloc

Run = Callable[[], None]
GPU = 1

# A device that is this much slower than the best on a launch is not timed on larger ones.
HOPELESS = 10


def once(job: Job, run: Run) -> float:
    if job.start is not None:
        job.clear()
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def first_and_later(job: Job, who: str, run: Run, warm_ups: int = 0) -> tuple[float, float]:
    job.clear()
    first = once(job, run)
    job.check(who)
    if first > 2:
        return first, first
    for _ in range(warm_ups):
        once(job, run)
    later = [once(job, run) for _ in range(4 if first < 0.5 else 1)]
    job.clear()
    later.append(once(job, run))
    job.check(who)
    return first, statistics.median(later)


def split_of_last_launch() -> str:
    report = last_report()
    items = [report.devices[i].contents.items for i in range(report.device_count)]
    return "/".join(f"{100 * part / sum(items):.0f}" for part in items) + "%"


def yoke_times(job: Job, selector: str, locked: bool = False) -> tuple[float, float]:
    """A fresh context, so nothing is learnt yet."""
    with Context(selector) as context, Program(context, job.source) as program, ExitStack() as stack:
        program.build()
        if locked:
            stack.callback(setattr, job, "args", job.args)
            job.args = [context.locked_copy(a) if isinstance(a, np.ndarray) else a for a in job.args]
        run = program.bind(job.name, job.over, job.args)
        return first_and_later(job, selector, run, 12 if len(context.devices) > 1 else 1)


def full_size(name: str, options: argparse.Namespace) -> Job:
    make, items = WORKLOADS[name]
    return make(items // (options.divide if name != "nbody" else int(options.divide**0.5)))


def real_devices() -> list[tuple[str, str, bool]]:
    with Context() as context:
        return [(d.id.decode(), d.name.decode(), d.kind == GPU) for d in context.devices]


def compare_large(options: argparse.Namespace) -> None:
    """Each workload at full size, from malloc memory."""
    devices = sorted(real_devices(), key=lambda device: not device[2])
    with Context("opencl") as context:
        drivers = sorted(((d.name.decode(), d.kind == GPU) for d in context.devices), key=lambda device: not device[1])
    plain = {name: PlainDevice(name) for name, _ in drivers}
    print(f"{'workload':14} {'way':34} {'first ms':>9} {'later ms':>9}  speed-up over the first way (first, later)")
    for name in options.workloads:
        job = full_size(name, options)
        rows: list[tuple[float, float]] = []

        def show(
            way: str, times: tuple[float, float], note: str = "", job: Job = job, rows: list[tuple[float, float]] = rows
        ) -> None:
            rows.append(times)
            ratios = f"{rows[0][1] / times[0]:5.2f}x {rows[0][1] / times[1]:5.2f}x"
            print(
                f"{job.name:14} {way[:34]:34} {times[0] * 1e3:9.1f} {times[1] * 1e3:9.1f}  {ratios} {note}", flush=True
            )

        for device, is_gpu in drivers:
            if is_gpu or not options.skip_slow:
                with PlainProgram(plain[device], job.source) as program:
                    run = program.bind(name, job.over, job.args, job.inputs, [job.output])
                    show(f"OpenCL, {device}", first_and_later(job, device, run), f"{job.items} items")
        if has_cupy():
            show("CuPy", first_and_later(job, "CuPy", bind_cupy(job)))
        for selector, device, is_gpu in devices:
            show(f"Yoke, {device}", yoke_times(job, selector))
            if is_gpu and name == "axpy":
                show(f"Yoke, page-locked, {device}", yoke_times(job, selector, locked=True))
        if len(devices) > 1:
            show("Yoke, all devices", yoke_times(job, "all"), split_of_last_launch())


def compare_sizes(options: argparse.Namespace) -> None:
    """All devices against the best single one, once learnt. The ways take turns at random, so drift hits them alike."""
    print(f"{'workload':14} {'items':>10} {'all, us':>11} {'best, us':>11}  ratio  split")
    with ExitStack() as stack:
        contexts = {way: stack.enter_context(Context(way)) for way in ["all"] + [d[0] for d in real_devices()]}
        for name in options.workloads:
            programs = {
                way: stack.enter_context(Program(c, WORKLOADS[name][0](4).source)) for way, c in contexts.items()
            }
            programs["all"].build()
            for items in (10**power for power in range(3, 9) if 10**power <= WORKLOADS[name][1] // options.divide):
                job = WORKLOADS[name][0](items)
                runs = {way: program.bind(name, job.over, job.args) for way, program in programs.items()}
                medians = medians_in_turn(job, runs)
                together, best = medians.pop("all"), min(medians.values())
                job.clear()
                runs["all"]()
                job.check("all")
                verdict = "" if together <= max(1.05 * best, best + 2e-6) else "  slower"
                figures = f"{together * 1e6:11.1f} {best * 1e6:11.1f}  {together / best:5.3f}"
                print(f"{name:14} {job.items:10} {figures}  {split_of_last_launch()}{verdict}", flush=True)
                programs = {w: p for w, p in programs.items() if best < 1e-3 or medians.get(w, 0) < HOPELESS * best}


def medians_in_turn(job: Job, runs: dict[str, Run]) -> dict[str, float]:
    job.clear()
    for way, run in runs.items():
        for _ in range(20 if way == "all" else 2):
            once(job, run)
    times: dict[str, list[float]] = {way: [] for way in runs}
    start = time.perf_counter()
    while len(times["all"]) < 15 or time.perf_counter() - start < 0.4:
        for way, run in random.sample(list(runs.items()), len(runs)):
            times[way] += [once(job, run) for _ in range(6)][2:]
    return {way: statistics.median(each) for way, each in times.items()}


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
    "sizes": compare_sizes,
    "balance": compare_balance,
    "capped": compare_capped,
    "memory": measure_memory,
    "waiting": measure_waiting,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument(
        "--divide", type=int, default=1, help="make the work this many times smaller, for a small machine"
    )
    parser.add_argument("--skip-slow", action="store_true", help="leave out plain OpenCL on the CPU")
    options = parser.parse_args()
    print("devices:", "; ".join(name for _, name, _ in real_devices()))
    for part in options.parts:
        print(f"\n== {part}: {PARTS[part].__doc__}", flush=True)
        PARTS[part](options)


if __name__ == "__main__":
    main()
