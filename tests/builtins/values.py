"""OpenCL's scalar types, and inputs for them: edge values in every pairing, then random ones."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Wide = np.longdouble  # holds every 64-bit integer, and has 11 bits or more beyond a double

ITEMS = 4096
INTEGERS = {
    "char": np.int8, "uchar": np.uint8, "short": np.int16, "ushort": np.uint16,
    "int": np.int32, "uint": np.uint32, "long": np.int64, "ulong": np.uint64,
}  # fmt: skip
REALS = {"float": np.float32, "double": np.float64}
TYPES = {**INTEGERS, **REALS}


def type_name(dtype: Any) -> str:
    return next(name for name, each in {**TYPES, "half": np.float16}.items() if each == dtype)


def integer_like(dtype: Any, signed: bool, scale: int = 1) -> Any:
    return np.dtype(f"{'i' if signed else 'u'}{scale * np.dtype(dtype).itemsize}").type


def wrapped(numbers: Any, dtype: Any) -> Array:
    """The low bits of Python integers."""
    return (np.array(numbers, object) % 2**64).astype(np.uint64).astype(dtype)


def edges(dtype: Any) -> Array:
    if np.issubdtype(dtype, np.integer):
        bits = np.iinfo(dtype).bits
        powers = [0, 2, 8, bits, 2 ** (bits // 2), 2 ** (bits - 2), 2 ** (bits - 1)]
        return np.unique(wrapped([sign * p + step for p in powers for sign in (1, -1) for step in (-1, 0, 1)], dtype))
    info = np.finfo(dtype)
    whole, eps = 2.0**info.nmant, float(info.eps)
    sizes = [0, info.smallest_subnormal, info.tiny * (1 - eps), info.tiny, eps, 0.25, 0.5 - eps / 4, 0.5, 1 - eps / 2]
    sizes += [1, 1 + eps, 1.5, 2, 2.5, 3, 100, whole - 0.5, whole + 1, 2 * whole, info.max, np.inf]
    sizes += [0.749993563, 0.333638519]  # hard for log10 and log1p of floats
    return np.array([*sizes, *(-size for size in sizes), np.nan], dtype)


class Values:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def bits(self, dtype: Any) -> Array:
        return np.frombuffer(self.rng.bytes(ITEMS * np.dtype(dtype).itemsize), dtype)

    def between(self, dtype: Any, low: float, high: float) -> Array:
        return self.rng.uniform(low, high, ITEMS).astype(dtype)

    def mixed(self, *sources: Array) -> Array:
        return np.stack(sources)[self.rng.integers(len(sources), size=ITEMS), np.arange(ITEMS)]

    def random(self, dtype: Any) -> Array:
        bits, rng = self.bits(dtype), self.rng
        if np.issubdtype(dtype, np.integer):
            return self.mixed(bits, bits >> rng.integers(8 * bits.itemsize, size=ITEMS).astype(dtype))
        quiet = np.where(np.isnan(bits), dtype(np.nan), bits)  # OpenCL has no signalling NaN
        near_one = (1 + rng.normal(size=ITEMS) * 2 ** rng.uniform(-np.finfo(dtype).nmant, 0, ITEMS)).astype(dtype)
        scaled = (rng.normal(size=ITEMS) * 2 ** rng.uniform(-12, 12, ITEMS)).astype(dtype)
        quarters = (rng.integers(-200, 200, ITEMS) / 4).astype(dtype)
        return self.mixed(quiet, near_one, scaled, quarters, self.between(dtype, -1, 1), self.between(dtype, -10, 10))

    def arguments(self, *dtypes: Any) -> list[Array]:
        """A third argument takes its edge values at random."""
        grids = np.meshgrid(*map(edges, dtypes[:2]))
        grids = [*grids, *(self.rng.choice(edges(dtype), grids[0].size) for dtype in dtypes[2:])]
        return [np.concatenate([grid.ravel(), self.random(grid.dtype.type)])[:ITEMS] for grid in grids]
