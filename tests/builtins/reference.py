"""Real functions in long double, with the edge cases of OpenCL 1.2, section 7.5."""

from __future__ import annotations

import ctypes
import ctypes.util
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from values import Array, Wide

PI = 4 * np.arctan(Wide(1))
libm = ctypes.CDLL(ctypes.util.find_library("m"))


class LongDouble(ctypes.c_longdouble):
    """ctypes would round a plain one to a Python float."""


def from_libm(name: str) -> Callable[..., Array]:
    function = getattr(libm, name + "l")
    function.restype = LongDouble

    def apply(*arrays: Array) -> Array:
        rows = zip(*(x.astype(float).tolist() for x in arrays))
        return np.frombuffer(b"".join(bytes(function(*map(LongDouble, row))) for row in rows), Wide)

    return apply


def fma(a: Array, b: Array, c: Array) -> Array:
    """In the arguments' own type, as long double would round twice."""
    if a.dtype == np.float16:  # the sum is exact, or too far from a tie for that to matter
        return (a.astype(float) * b + c).astype(a.dtype)
    function = libm.fmaf if a.dtype == np.float32 else libm.fma
    function.restype = real = np.ctypeslib.as_ctypes_type(a.dtype)
    return np.array([function(*map(real, row)) for row in zip(a.tolist(), b.tolist(), c.tolist())], a.dtype)


def is_odd(x: Array) -> Array:
    return abs(np.fmod(x, 2)) == 1


def sinpi(x: Array) -> Array:
    whole = np.rint(x)
    return np.where(x - whole == 0, np.copysign(0, x), np.sin(PI * (x - whole)) * np.where(is_odd(whole), -1, 1))


def cospi(x: Array) -> Array:
    return sinpi(0.5 - np.fmod(abs(x), 2)) + 0


def powr(x: Array, y: Array) -> Array:
    return np.where(np.isnan(y * np.log(x)), np.nan, np.power(abs(x), y))


def rootn(x: Array, n: Array) -> Array:
    root = np.power(abs(x), 1 / n)
    return np.where(is_odd(n), np.copysign(root, x), np.where((n == 0) | (x < 0), np.nan, root))


def fract(x: Array) -> Array:
    """In the argument's own type."""
    rest = np.minimum(x - np.floor(x), np.nextafter(x.dtype.type(1), x.dtype.type(0)))
    return np.where((x == 0) | np.isinf(x), np.copysign(0, x), rest).astype(x.dtype)


def low_quotient(x: float, y: float) -> int:
    if not np.isfinite(x) or not np.isfinite(y) or not y:
        return 0
    quotient = round(Fraction(x) / Fraction(y))
    return abs(quotient) % 128 * (-1 if quotient < 0 else 1)


def gamma_sign(x: Array) -> Array:
    return np.where(x > 0, 1, np.where(x == np.floor(x), 0, np.where(is_odd(np.floor(x)), -1, 1)))
