"""The benchmark's jobs: their arrays, and how to tell that a result is right."""

from __future__ import annotations

import ctypes as c
import math
import os
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from library import Argument, Array, Local, Range

T = TypeVar("T")
PART = 1 << 22
libc = c.CDLL(None)
libc.malloc.restype = c.c_void_p


def malloc(count: int, dtype: Any) -> Array:
    """NumPy asks for huge pages, which an ordinary C program does not."""
    size = count * np.dtype(dtype).itemsize
    address = libc.malloc(c.c_size_t(size))
    if not address:
        raise MemoryError
    memory = (c.c_char * size).from_address(address)
    weakref.finalize(memory, libc.free, c.c_void_p(address))
    return np.frombuffer(memory, dtype)


def in_parts(array: Array, work: Callable[[Array], T]) -> list[T]:
    """On all cores: one would take seconds over each of the larger arrays."""
    if array.size <= PART:
        return [work(array)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        return list(threads.map(work, (array[at : at + PART] for at in range(0, array.size, PART))))


def uniform(count: int, seed: int, low: float = 0.0) -> Array:
    array = malloc(count, np.float32)

    def fill(part: Array) -> None:
        np.random.default_rng([seed, part.ctypes.data - array.ctypes.data]).random(dtype=np.float32, out=part)
        part += np.float32(low)

    in_parts(array, fill)
    return array


@dataclass
class Job:
    name: str
    over: Range
    args: list[Argument]
    inputs: tuple[int, ...]
    output: int
    expected: Callable[[Array], Array]  # the right elements at these indices, worked out by NumPy
    tolerance: float = 1e-5
    chaotic_share: float = 0.0  # of the elements, which rounding may change altogether
    start: Array | None = None  # what the output holds before a launch, if the kernel reads it

    @property
    def source(self) -> str:
        return (Path(__file__).parent / "kernels" / f"{self.name}.cl").read_text()

    @property
    def items(self) -> int:
        return math.prod(self.over.size)

    @property
    def result(self) -> Array:
        array = self.args[self.output]
        assert isinstance(array, np.ndarray)
        return array

    def clear(self) -> None:
        if self.start is None:
            in_parts(self.result, lambda part: part.fill(-7))
        else:
            self.result[:] = self.start

    def check(self, who: str) -> None:
        """Every element must have been written, and a sample across the range must have the right value."""
        at = np.unique(np.linspace(0, self.result.size - 1, 499).astype(np.int64))
        wrong = ~np.isclose(self.result[at], self.expected(at), rtol=self.tolerance, atol=self.tolerance)
        has_gaps = self.start is None and any(in_parts(self.result, lambda part: bool((part == -7).any())))
        if wrong.mean() > self.chaotic_share or has_gaps:
            raise SystemExit(f"{self.name}, {self.items} items: {who} gave a wrong result")


def axpy(n: int) -> Job:
    x, y = uniform(n, 1), uniform(n, 2)
    return Job("axpy", Range([n]), [x, y, malloc(n, np.float32), np.float32(3)], (0, 1), 2, lambda i: 3 * x[i] + y[i])


def multiply_adds(n: int) -> Job:
    x, y, a = uniform(n, 1), uniform(n, 2), 0.96875
    args: list[Argument] = [x, y, malloc(n, np.float32), np.float32(a)]
    return Job("multiply_adds", Range([n]), args, (0, 1), 2, lambda i: x[i] * a**64 + y[i] * (1 - a**64) / (1 - a))


def black_scholes(n: int) -> Job:
    spot, years = uniform(n, 1, 0.5), uniform(n, 2, 0.25)
    normal = np.vectorize(lambda d: 0.5 * math.erfc(-d / math.sqrt(2)))

    def expected(i: Array) -> Any:
        spread = 0.3 * np.sqrt(years[i])
        d = (np.log(spot[i]) + (0.02 + 0.045) * years[i]) / spread
        return spot[i] * normal(d) - np.exp(-0.02 * years[i]) * normal(d - spread)

    args: list[Argument] = [spot, years, malloc(n, np.float32), np.float32(0.02), np.float32(0.3)]
    return Job("black_scholes", Range([n]), args, (0, 1), 2, expected)


def blur(n: int) -> Job:
    side = math.isqrt(n)
    src = uniform(side * side, 1)

    def expected(i: Array) -> Any:
        near = [(i // side + dy, i % side + dx) for dy in range(-2, 3) for dx in range(-2, 3)]
        return sum(src[y.clip(0, side - 1) * side + x.clip(0, side - 1)] for y, x in near) / 25

    args: list[Argument] = [src, malloc(src.size, np.float32), np.int32(side), np.int32(side)]
    return Job("blur", Range([side, side]), args, (0,), 1, expected)


def mandelbrot(n: int, most: int = 1000) -> Job:
    side = math.isqrt(n)

    def expected(i: Array) -> Any:
        point = 3.0 * (i % side) / side - 2.1 + 1j * (2.4 * (i // side) / side - 1.2)
        z, steps = np.zeros_like(point), np.zeros(i.size)
        for _ in range(most):
            inside = abs(z) < 2
            z[inside] = z[inside] ** 2 + point[inside]
            steps += inside
        return steps

    args: list[Argument] = [malloc(side * side, np.int32), np.int32(side), np.int32(side), np.int32(most)]
    return Job("mandelbrot", Range([side, side]), args, (), 0, expected, chaotic_share=0.03)


def nbody(n: int) -> Job:
    flat = uniform(4 * n, 1)
    flat[3::4] /= n
    bodies = flat.reshape(n, 4)
    known: dict[int, float] = {}

    def component(i: int) -> float:
        if i not in known:
            apart = bodies[:, :3] - bodies[i // 4, :3]
            pull = bodies[:, 3] * (np.einsum("ij,ij->i", apart, apart) + 0.01) ** -1.5
            known[i] = float(flat[i] if i % 4 == 3 else (pull * apart[:, i % 4]).sum(dtype=np.float64))
        return known[i]

    args: list[Argument] = [flat, malloc(4 * n, np.float32), np.int32(n)]
    return Job("nbody", Range([n]), args, (0,), 1, np.vectorize(component), tolerance=2e-3)


def primes(n: int) -> Job:
    is_prime = np.ones(n, bool)
    is_prime[:2] = False
    for d in range(2, math.isqrt(n) + 1):
        if is_prime[d]:
            is_prime[d * d :: d] = False
    job = Job(
        "primes", Range([n]), [malloc(n, np.uint32)], (0,), 0, lambda i: i, 0, start=np.arange(n, dtype=np.uint32)
    )
    # The sample would miss most primes, so any difference anywhere spoils it.
    job.expected = lambda i: i * is_prime[i] + (not np.array_equal(job.result != 0, is_prime))
    return job


def matmul(n: int) -> Job:
    side = max(math.isqrt(n) // 16, 1) * 16
    a, b = uniform(side * side, 1), uniform(side * side, 2)

    def expected(i: Array) -> Any:
        return (a.reshape(side, side)[i // side] * b.reshape(side, side).T[i % side]).sum(1, np.float64)

    args: list[Argument] = [a, b, malloc(side * side, np.float32), np.int32(side)]
    return Job("matmul", Range([side, side], [16, 16]), args, (0, 1), 2, expected, tolerance=1e-4)


def reduction(n: int) -> Job:
    groups = max(n // 256, 1)
    x = uniform(groups * 256, 1)
    args: list[Argument] = [x, malloc(groups, np.float32), Local(256, 4)]
    return Job("reduction", Range([x.size], [256]), args, (0,), 1, lambda i: x.reshape(groups, 256)[i].sum(1))


# Each workload with its full size in work-items.
WORKLOADS: dict[str, tuple[Callable[[int], Job], int]] = {
    "axpy": (axpy, 1 << 28),
    "black_scholes": (black_scholes, 1 << 28),
    "blur": (blur, 1 << 28),
    "mandelbrot": (mandelbrot, 1 << 26),
    "nbody": (nbody, 1 << 18),
    "primes": (primes, 10**8),
}
GROUP_WORKLOADS: dict[str, tuple[Callable[[int], Job], int]] = {
    "matmul": (matmul, 1 << 24),
    "reduction": (reduction, 1 << 28),
}
ALL_WORKLOADS = {**WORKLOADS, **GROUP_WORKLOADS, "multiply_adds": (multiply_adds, 1 << 28)}

# Their work grows faster than their items: each further power of ten takes 30 or 100 times as long.
MOST_ITEMS = {"nbody": 10**6, "matmul": 10**8}
