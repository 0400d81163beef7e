"""The inputs and checksums of programs.py. programs/data.c has the same formulas."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Union

import numpy as np
from library import Array
from workloads import malloc

# An integer must match exactly, and a real within ROUNDING.
Checksum = Union[int, float]
ROUNDING = 1e-8
PART = 1 << 18


def agree(a: Checksum, b: Checksum) -> bool:
    return a == b if isinstance(a, int) else math.isclose(a, b, rel_tol=ROUNDING)


def over_parts(array: Array, work: Callable[[Array, int], Any]) -> list[Any]:
    """On all cores. `work` gets a part, and the index of its first element."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        return list(threads.map(lambda first: work(array[first : first + PART], first), range(0, array.size, PART)))


def mix(words: Array) -> Array:
    words = (words ^ (words >> 16)) * np.uint32(0x7FEB352D)
    words = (words ^ (words >> 15)) * np.uint32(0x846CA68B)
    mixed: Array = words ^ (words >> 16)
    return mixed


def random_part(first: int, count: int, seed: int) -> Array:
    return mix(np.arange(first, first + count, dtype=np.uint32) + np.uint32(seed << 28))


def random_words(count: int, seed: int) -> Array:
    array = malloc(count, np.uint32)
    over_parts(array, lambda part, first: np.copyto(part, random_part(first, part.size, seed)))
    return array


def random_floats(count: int, seed: int) -> Array:
    """From 0 up to 1."""

    def fill(part: Array, first: int) -> None:
        part[:] = random_part(first, part.size, seed) >> 8
        part *= np.float32(2**-24)

    array = malloc(count, np.float32)
    over_parts(array, fill)
    return array


def cleared(array: Array) -> Array:
    over_parts(array, lambda part, _: part.fill(0))
    return array


def zeros(count: int, dtype: Any) -> Array:
    """With every page touched."""
    return cleared(malloc(count, dtype))


def copied(source: Array, into: Array) -> Array:
    over_parts(into, lambda part, first: np.copyto(part, source[first : first + part.size]))
    return into


def checksum(array: Array) -> Checksum:
    """Of the bits in their order; for doubles, which depend on rounding, of the values."""

    def weigh(part: Array, first: int) -> int:
        return int((part * np.arange(2 * first + 1, 2 * (first + part.size), 2, dtype=np.uint64)).sum())

    if array.dtype == np.float64:
        return float((array * (1 + np.arange(array.size) % 7)).sum())
    return int(sum(over_parts(array.view(np.uint32), weigh)) % 2**64)


def unordered_checksum(array: Array) -> Checksum:
    return int(sum(over_parts(array.view(np.uint32), lambda part, _: int(mix(part).sum(dtype=np.uint64)))))
