#!/usr/bin/env python3
"""Times the CUDA back end on a card with CuPy and NVIDIA's OpenCL, and checks every result (docs/benchmarks.md)."""

from __future__ import annotations

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module

import numpy as np
from library import BUILD, Argument, Context, DeviceArray, Program
from plain import PlainDevice, PlainProgram
from timing import first_and_later, once, split_of_last_launch, yoke_times
from with_cupy import bind_cupy
from workloads import GROUP_WORKLOADS, WORKLOADS, Job, mandelbrot, nbody

cupy = import_module("cupy")
CARD = "cuda:0"


def full_size(name: str) -> Job:
    make, items = {**WORKLOADS, **GROUP_WORKLOADS}[name]
    return make(items)


def median_seconds(run: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    times: list[float] = []
    while len(times) < 3 or (len(times) < 21 and sum(times) < 0.3):
        before()
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def on_cuda(job: Job, context: Context) -> float:
    job.clear()
    held = {i: cupy.asarray(a) for i, a in enumerate(job.args) if isinstance(a, np.ndarray)}
    start = held[job.output].copy()
    args: list[Argument] = [
        DeviceArray(held[i].data.ptr, held[i].nbytes) if i in held else a for i, a in enumerate(job.args)
    ]

    def reset() -> None:
        held[job.output][:] = start
        cupy.cuda.Device().synchronize()

    with Program(context, job.source) as program:
        program.build()
        seconds = median_seconds(program.bind(job.name, job.over, args, chunks=1), reset)
    held[job.output].get(out=job.result)
    job.check("CUDA")
    return seconds


def on_opencl(job: Job, device: PlainDevice) -> float:
    job.clear()
    with PlainProgram(device, job.source) as program:
        run = program.bind(job.name, job.over, job.args, (), ())
        program.upload()
        seconds = median_seconds(run, program.upload if job.start is not None else lambda: None)
        program.download()
    job.check("OpenCL")
    return seconds


def compare_kernels() -> None:
    """Launch and wait with the arrays already on the card: Yoke through CUDA, and plain OpenCL."""
    with Context(CARD) as context:
        device = PlainDevice(context.devices[0].name.decode())
        for name in [*WORKLOADS, *GROUP_WORKLOADS]:
            job = full_size(name)
            ours, theirs = on_cuda(job, context), on_opencl(job, device)
            print(
                f"{name:14} CUDA {ours * 1e3:8.3f} ms, OpenCL {theirs * 1e3:8.3f} ms: {ours / theirs:.3f} of its time",
                flush=True,
            )


def link_seconds(bytes_up: int, down_share: float) -> float:
    """Bare copies of page-locked memory: those bytes up, and at the same time that share of them down."""
    size = 1 << 29
    host = [np.frombuffer(cupy.cuda.alloc_pinned_memory(size), np.uint8, size) for _ in range(2)]
    held, streams = cupy.empty((2, size), np.uint8), [cupy.cuda.Stream(non_blocking=True) for _ in range(2)]

    def copy() -> None:
        held[0].data.copy_from_host_async(host[0].ctypes.data, size, streams[0])
        held[1].data.copy_to_host_async(host[1].ctypes.data, int(size * down_share), streams[1])
        cupy.cuda.Device().synchronize()

    return median_seconds(copy) * bytes_up / size


def compare_transfers() -> None:
    """From host memory to host memory, on the card alone."""
    for name in ("axpy", "black_scholes"):
        job = full_size(name)
        theirs = first_and_later(job, "CuPy", bind_cupy(job))[1]
        first, later = yoke_times(job, CARD)
        locked = yoke_times(job, CARD, locked=True)[1]
        ours = f"Yoke {first * 1e3:.1f} first, {later * 1e3:.1f} later"
        print(f"{name:14} CuPy {theirs * 1e3:.1f} ms; {ours}: {theirs / later:.2f}x")
        for way, share in (("one way", 0), ("both ways", 0.5)):
            link = link_seconds(2 * job.result.nbytes, share)
            print(f"{name:14} page-locked {locked * 1e3:.1f} ms; link, {way}, {link * 1e3:.1f}: {link / locked:.2f}")


def compare_parts() -> None:
    """A first launch on parts of 32 and 100 units, against the sum of their rates alone."""
    parts = [f"{CARD}:units=32", f"{CARD}:units=100"]
    for job in (nbody(1 << 20), mandelbrot(1 << 26, 50000)):
        rates, firsts = [1 / yoke_times(job, part)[1] for part in parts], []
        for _ in range(3):
            with ExitStack() as stack:
                program = stack.enter_context(Program(stack.enter_context(Context(",".join(parts))), job.source))
                program.build()
                job.clear()
                firsts.append(once(job, program.bind(job.name, job.over, job.args)))
                job.check("two parts")
        alone, together = " and ".join(f"{1e3 / rate:.1f}" for rate in rates), statistics.median(firsts)
        print(
            f"{job.name:14} alone {alone} ms; together {together * 1e3:.1f}: {1 / together / sum(rates):.3f}",
            split_of_last_launch(),
        )


def in_c(what: str, selector: str) -> str:
    return subprocess.run([BUILD / "bench_kept", what, selector], check=True, text=True, stdout=subprocess.PIPE).stdout


def compare_kept() -> None:
    """Launch and wait on an array that stays on the card, and `heat` on parts of 32 and 100 units."""
    kernel = cupy.RawKernel('extern "C" __global__ void count(float *x) { x[threadIdx.x] += 1; }', "count")
    args, wait, batches = (cupy.zeros(256, np.float32),), cupy.cuda.Stream.null.synchronize, []
    for _ in range(5):
        start = time.perf_counter()
        for _ in range(20000):
            kernel((1,), (256,), args)
            wait()
        batches.append((time.perf_counter() - start) / 20000)
    print(f"launch and wait: CuPy {min(batches) * 1e6:.2f} us, Yoke {float(in_c('launch', CARD)):.2f} us")
    print(in_c("heat", f"{CARD}:units=32,{CARD}:units=100"), end="")


PARTS = {"kernels": compare_kernels, "transfers": compare_transfers, "parts": compare_parts, "kept": compare_kept}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    for part in parser.parse_args().parts:
        print(f"\n== {part}: {PARTS[part].__doc__}", flush=True)
        PARTS[part]()


if __name__ == "__main__":
    main()
