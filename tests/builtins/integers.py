"""Checks of the integer functions, against Python's integers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from check import Check, call, exactly
from values import INTEGERS, Values, integer_like, wrapped


def checks_of(values: Values, t: Any) -> Iterator[Check]:
    info, unsigned = np.iinfo(t), integer_like(t, signed=False)
    inputs = values.arguments(t, t, t)
    x, y, z = (each.astype(object) for each in inputs)
    bits, turn = x % 2**info.bits, y % info.bits

    def check(name: str, count: int, value: Any, result: Any = t) -> Check:
        return call(name, inputs[:count], exactly(wrapped(value, result)))

    yield check("abs", 1, abs(x), unsigned)
    yield check("abs_diff", 2, abs(x - y), unsigned)
    yield check("clz", 1, [info.bits - each.bit_length() for each in bits])
    yield check("popcount", 1, [bin(each).count("1") for each in bits])
    yield check("min", 2, np.minimum(x, y))
    yield check("max", 2, np.maximum(x, y))
    yield check("hadd", 2, (x + y) >> 1)
    yield check("rhadd", 2, (x + y + 1) >> 1)
    yield check("rotate", 2, bits << turn | bits >> (info.bits - turn))
    yield check("mul_hi", 2, x * y >> info.bits)
    yield check("mad_hi", 3, (x * y >> info.bits) + z)
    for name, count, value in ("add_sat", 2, x + y), ("sub_sat", 2, x - y), ("mad_sat", 3, x * y + z):
        yield check(name, count, [min(max(each, info.min), info.max) for each in value])

    low, high = np.minimum(*inputs[1:]), np.maximum(*inputs[1:])
    yield call("clamp", [inputs[0], low, high], exactly(np.clip(inputs[0], low, high)))
    if info.bits < 64:
        joined = wrapped(x << info.bits | y % 2**info.bits, integer_like(t, info.min < 0, scale=2))
        yield call("upsample", [inputs[0], inputs[1].view(unsigned)], exactly(joined))
    if info.bits == 32:
        a, b = inputs[0] >> 8, inputs[1] >> 8
        yield call("mul24", [a, b], exactly(a * b))
        yield call("mad24", [a, b, inputs[2]], exactly(a * b + inputs[2]))


def checks(values: Values) -> Iterator[Check]:
    for t in INTEGERS.values():
        yield from checks_of(values, t)
