"""CuPy's side of programs.py: the jobs of programs/jobs.c, with the same arrays in the same order.

Whatever can be made beforehand is left out of CuPy's time: kernels, arrays on the card, page-locked memory, each
launch's arguments, and the graph."""

from __future__ import annotations

import re
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from library import Array
from programs_data import Checksum, checksum, cleared, copied, random_floats, random_words, unordered_checksum, zeros
from with_cupy import AS_CUDA
from workloads import malloc

# As in programs/timing.c and programs/programs.h.
LATER_SECONDS, MOST_LATER_RUNS, TINY_ITEMS, TINY_LAUNCHES = 0.4, 11, 256, 10000

GROUPS_AS_CUDA = """
#define uchar unsigned char
#define get_local_id(d) (d ? threadIdx.y : threadIdx.x)
#define get_group_id(d) (d ? blockIdx.y : blockIdx.x)
#define barrier(fence) __syncthreads()
#define atomic_add atomicAdd
#define atomic_inc(at) atomicAdd(at, 1)
"""

# A kernel, its grid, its block and its arguments.
Launch = tuple[Any, tuple[int, ...], tuple[int, ...], tuple[Any, ...]]


@dataclass
class Times:
    """Seconds. They are infinite if the run was stopped at its limit."""

    first: float
    later: float
    checksums: list[Checksum] = field(default_factory=list)
    moved: int = 0  # bytes over Yoke's links in the first run, where the job tells


@cache
def cupy() -> Any:
    return import_module("cupy")


def cuda_source() -> str:
    text = (Path(__file__).parent / "programs" / "kernels.cl").read_text()
    text = re.sub(r"\blocal (?=\w+ \w+\[)", "__shared__ ", text)
    return AS_CUDA + GROUPS_AS_CUDA + re.sub(r"\b(global|local) ", "", text)


@cache
def kernel(name: str) -> Any:
    compiled = cupy().RawKernel(cuda_source(), name, ("-default-device",))
    compiled.compile()
    return compiled


def along(name: str, items: int, *args: Any) -> Launch:
    return kernel(name), (items // 256,), (256,), args


def over_square(name: str, side: int, *args: Any) -> Launch:
    return kernel(name), (side // 32, side // 8), (32, 8), args


def launch_all(launches: Sequence[Launch]) -> None:
    for function, grid, block, args in launches:
        function(grid, block, args)


def pinned(count: int, dtype: Any) -> Array:
    return np.frombuffer(cupy().cuda.alloc_pinned_memory(count * np.dtype(dtype).itemsize), dtype, count)


def time_runs(run: Callable[[], object], inspect: Callable[[], Checksum] | None = None, share: float = 1) -> Times:
    """By the rule of programs/timing.c. `share` is the part of a run's time that counts."""

    def once() -> float:
        start = time.perf_counter()
        run()
        return (time.perf_counter() - start) * share

    first = once()
    checksums = [inspect()] if inspect else []
    start = time.perf_counter()
    later = [once()]
    while len(later) < MOST_LATER_RUNS and time.perf_counter() - start < (4 if len(later) < 3 else 1) * LATER_SECONDS:
        later.append(once())
    return Times(first, statistics.median(later), checksums + ([inspect()] if inspect else []))


class Work:
    """A job's arrays on the card, of which the first ends up with the result, and its launches."""

    def __init__(self) -> None:
        self.arrays: list[Any] = []
        self.inputs: list[tuple[Any, Array]] = []
        self.launches: list[Launch] = []

        # For a job whose host takes part, and which is therefore no graph. It is given a double to read into.
        self.go_on: Callable[[Array], None] | None = None

    def scratch(self, count: int, dtype: Any) -> Any:
        self.arrays.append(cupy().empty(count, dtype))
        return self.arrays[-1]

    def written(self, source: Array) -> Any:
        self.inputs.append((self.scratch(source.size, source.dtype), source))
        return self.arrays[-1]


def axpy(work: Work, side: int, _: int) -> None:
    y, x = (work.written(random_floats(side**2, seed)) for seed in (1, 2))
    work.launches = [along("axpy", side**2, np.float32(2.5), x, y)]


def picture(work: Work, side: int, _: int) -> None:
    edges = work.scratch(side**2, np.uint8)
    rgb = work.written(random_words(3 * side**2 // 4, 1).view(np.uint8))
    grey, blurred = work.scratch(side**2, np.uint8), work.scratch(side**2, np.uint8)
    work.launches = [
        along("grey", side**2, rgb, grey),
        over_square("blur", side, grey, blurred, np.int32(side)),
        over_square("edges", side, blurred, edges, np.int32(side)),
    ]


def plates(work: Work, side: int, steps: int) -> list[tuple[Any, Any]]:
    """What each step reads and writes."""
    a, b = work.written(random_floats(side**2, 1)), work.scratch(side**2, np.float32)
    return [(a, b), (b, a)] * (steps // 2)


def jacobi(work: Work, side: int, steps: int) -> None:
    work.launches = [over_square("jacobi", side, *pair, np.int32(side)) for pair in plates(work, side, steps)]


def tiled(work: Work, side: int, steps: int) -> None:
    pairs = plates(work, side, steps)
    tiles = work.written(np.arange(((side + 13) // 14) ** 2, dtype=np.int32))
    work.launches = [(kernel("tiled"), (tiles.size,), (16, 16), (tiles, *pair, np.int32(side))) for pair in pairs]


def eliminate(work: Work, side: int, steps: int) -> None:
    matrix = random_floats(side**2, 1)
    matrix[:: side + 1] += np.float32(side)
    a = work.written(matrix)
    work.launches = [over_square("eliminate", side, a, np.int32(side), np.int32(pivot)) for pivot in range(steps)]


def sort(work: Work, side: int, _: int) -> None:
    keys = work.written(random_words(side**2, 1))
    work.launches = [
        along("bitonic", side**2, keys, np.uint32(1 << run), np.uint32(1 << stride))
        for run in range(1, (side**2).bit_length())
        for stride in reversed(range(run))
    ]


def laplacian(side: int) -> list[Array]:
    """In CSR: where the rows start, the columns, and the values."""
    rows, offsets = np.arange(side**2), np.array([-side, -1, 0, 1, side])
    x, y = rows % side, rows // side
    is_inside = np.stack([y > 0, x > 0, x >= 0, x < side - 1, y < side - 1], axis=1)
    return [
        np.concatenate([[0], is_inside.sum(axis=1).cumsum()]).astype(np.int32),
        (rows[:, None] + offsets)[is_inside].astype(np.int32),
        np.broadcast_to(np.where(offsets, -1.0, 4.0), is_inside.shape)[is_inside],
    ]


def solve(work: Work, side: int, steps: int) -> None:
    count, groups = side**2, side**2 // 1024
    x = work.scratch(count, np.float64)
    system = [*laplacian(side), random_floats(count, 1).astype(np.float64)]
    *matrix, b = (work.written(copied(array, malloc(array.size, array.dtype))) for array in system)
    r, p, q, sums, dots = (work.scratch(size, np.float64) for size in (count, count, count, groups, 3))

    def dot(left: Any, right: Any, slot: int) -> list[Launch]:
        return [
            along("dot_groups", groups * 256, left, right, sums),
            along("dot_total", 256, sums, np.int32(groups), dots, np.int32(slot)),
        ]

    def step(old: int) -> list[Launch]:
        return [
            along("multiply", count, *matrix, p, q),
            *dot(p, q, 2),
            along("advance", count, dots, np.int32(old), p, q, x, r),
            *dot(r, r, 1 - old),
            along("turn", count, dots, np.int32(old), r, p),
        ]

    turns = [(step(0), dots[1:2]), (step(1), dots[0:1])] * (steps // 2)

    def iterate(residual: Array) -> None:
        for launches, latest in turns:
            launch_all(launches)
            latest.get(out=residual)
            if not residual[0] > 1e-12:
                break

    work.launches, work.go_on = [along("begin", count, b, x, r, p), *dot(r, r, 0)], iterate


def transpose(work: Work, side: int, _: int) -> None:
    out, source = work.scratch(side**2, np.float32), work.written(random_floats(side**2, 1))
    work.launches = [(kernel("transpose"), (side // 16, side // 16), (16, 16), (source, out, np.int32(side)))]


def scatter(work: Work, side: int, _: int) -> None:
    """The output does not go up: the programmer knows that the places cover it, as Yoke cannot."""
    out, source = work.scratch(side**2, np.float32), work.written(random_floats(side**2, 1))
    places = np.arange(side**2, dtype=np.uint32) * np.uint32(2654435761) & np.uint32(side**2 - 1)
    work.launches = [along("scatter", side**2, source, work.written(places), out)]


# How each is set up, the side of its arrays, and its steps.
JOBS: dict[str, tuple[Callable[[Work, int, int], None], int, int]] = {
    "axpy": (axpy, 16384, 0),
    "picture": (picture, 16384, 0),
    "jacobi": (jacobi, 8192, 200),
    "small-jacobi": (jacobi, 512, 4000),
    "elimination": (eliminate, 2048, 1024),
    "bitonic": (sort, 4096, 0),
    "solver": (solve, 1024, 300),
    "merged": (tiled, 8192, 200),
    "host-picture": (picture, 16384, 0),
    "transpose": (transpose, 16384, 0),
    "scatter": (scatter, 8192, 0),
}


def captured(launches: Sequence[Launch], stream: Any) -> Any:
    stream.begin_capture()
    try:
        launch_all(launches)
    finally:
        graph = stream.end_capture()
    graph.upload(stream)
    stream.synchronize()
    return graph


def time_work(work: Work, is_tuned: bool) -> Times:
    allocate = pinned if is_tuned else malloc
    inputs = [(to, copied(host, pinned(host.size, host.dtype)) if is_tuned else host) for to, host in work.inputs]
    output = work.arrays[0]
    result, residual = cleared(allocate(output.size, output.dtype)), allocate(1, np.float64)
    stream = cupy().cuda.Stream(non_blocking=True) if is_tuned else cupy().cuda.Stream.null

    def run() -> None:
        for to, host in inputs:
            to.set(host)
        if graph is None:
            launch_all(work.launches)
        else:
            graph.launch(stream)
        if work.go_on:
            work.go_on(residual)
        output.get(out=result)

    def inspect() -> Checksum:
        value = checksum(result)
        cleared(result)
        return value

    with stream:
        graph = captured(work.launches, stream) if is_tuned and not work.go_on else None
        return time_runs(run, inspect)


def time_job(name: str, is_tuned: bool, divide: int) -> Times:
    """Plain: pageable memory and a loop. Tuned: page-locked memory, and a CUDA graph where the job can be one."""
    set_up, side, steps = JOBS[name]
    work = Work()
    set_up(work, side // divide, steps // divide // 2 * 2)
    return time_work(work, is_tuned)


def time_append(is_roomy: bool, divide: int) -> Times:
    """Only the input goes up, and only the count and that many elements come down."""
    items = (1 << 27) // divide**2
    source, count = random_floats(items, 1), zeros(1, np.uint32)
    result = zeros(items if is_roomy else items // 8, np.float32)
    values, appended, counter = (cupy().empty(array.size, array.dtype) for array in (source, result, count))
    launches = [along("append", items, values, np.float32(0.9), appended, counter)]

    def run() -> None:
        count[0] = 0
        counter.set(count)
        values.set(source)
        launch_all(launches)
        counter.get(out=count)
        wanted = int(count[0])
        appended[:wanted].get(out=result[:wanted])

    def inspect() -> Checksum:
        value = unordered_checksum(result[: int(count[0])])
        cleared(result)
        return value

    return time_runs(run, inspect)


def time_blocking(divide: int) -> Times:
    """Of one launch and its wait."""
    y = cupy().zeros(TINY_ITEMS, np.float32)
    function, grid, block, args = along("tick", TINY_ITEMS, y)
    wait, each_run, done = cupy().cuda.Stream.null.synchronize, TINY_LAUNCHES // divide, 0

    def run() -> None:
        nonlocal done
        for _ in range(each_run):
            function(grid, block, args)
            wait()
        done += each_run

    times = time_runs(run, share=1 / each_run)
    if (y.get() != done).any():
        raise ArithmeticError("CuPy's result is wrong")
    return times
