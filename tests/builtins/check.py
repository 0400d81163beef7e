"""One call of a built-in with what it must give, and the judging of what it gave."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from values import ITEMS, Array, Wide, integer_like, type_name


@dataclass(frozen=True)
class Expected:
    """Arrays have a row for each item, and a column for each lane if the result is a vector."""

    dtype: Any
    value: Array
    slack: Any = 0  # the largest error allowed
    applies: Any = True  # false where OpenCL leaves the result open
    signed_zeros: bool = True
    is_truth: bool = False  # 1 in a scalar, and -1 in a lane as wide as the argument's

    def misses(self, got: Array) -> Array:
        if np.issubdtype(self.dtype, np.integer):
            return (got != self.value) & self.applies
        value, beyond = self.value.astype(Wide), np.ldexp(Wide(1), np.finfo(self.dtype).maxexp)
        error = abs(np.clip(got.astype(Wide), -beyond, beyond) - np.clip(value, -beyond, beyond))
        right = np.where(np.isfinite(value), error <= self.slack, (got == value) | (np.isnan(got) & np.isnan(value)))
        if self.signed_zeros:
            right &= (value != 0) | ((got == 0) & (np.signbit(got) == np.signbit(value)))
        return ~right & self.applies

    def gathered(self, rows: Array, argument: Any) -> Expected:
        value, slack, applies = (np.broadcast_to(x, ITEMS)[rows] for x in (self.value, self.slack, self.applies))
        if self.is_truth:
            return Expected(integer_like(argument, signed=True), -value.astype(int))
        return replace(self, value=value, slack=slack, applies=applies)


def ulp(dtype: Any, value: Array) -> Array:
    info = np.finfo(dtype)
    exponent = np.frexp(np.clip(abs(value.astype(Wide)), info.tiny, info.max))[1]
    return np.ldexp(Wide(1), exponent - 1 - info.nmant)


def within(dtype: Any, value: Array, ulps: float, **more: Any) -> Expected:
    """No ulps means correctly rounded."""
    return Expected(dtype, value if ulps else value.astype(dtype), ulps * ulp(dtype, value), **more)


def exactly(value: Array, **more: Any) -> Expected:
    return Expected(value.dtype.type, value, **more)


def lanes_of(array: Array) -> int:
    return array.size // ITEMS


def suffix(lanes: int) -> str:
    return str(lanes) if lanes > 1 else ""


@dataclass(frozen=True)
class Check:
    """`code` reads a, b and c, and sets r and s. In it, # is the vector width's suffix, and i is the item."""

    code: str
    inputs: Sequence[Array]
    outputs: Sequence[Expected]

    def __str__(self) -> str:
        return f"{self.text()} for {', '.join(type_name(x.dtype) + suffix(lanes_of(x)) for x in self.inputs)}"

    def text(self) -> str:
        return self.code.replace("#", suffix(lanes_of(self.inputs[0])))

    def widened(self, rng: np.random.Generator) -> Check:
        """An element-wise check, for vectors of some width."""
        rows = rng.integers(ITEMS, size=(ITEMS, rng.choice([2, 3, 4, 8, 16], p=[0.3, 0.3, 0.3, 0.06, 0.04])))
        outputs = [each.gathered(rows, self.inputs[0].dtype) for each in self.outputs]
        return Check(self.code, [x[rows] for x in self.inputs], outputs)

    def fault(self, results: Sequence[Array]) -> str | None:
        for name, expected, got in zip("rs", self.outputs, results):
            misses = expected.misses(got).reshape(ITEMS, -1).any(axis=1)
            if misses.any():
                row = misses.argmax()
                given = ", ".join(str(x[row].tolist()) for x in self.inputs)
                wrong = f"{name} is {got[row].tolist()}, not {expected.value[row]!s}"
                return f"{self}: wrong in {misses.sum()} of {ITEMS} items. For {given}, {wrong}"
        return None


def call(name: str, inputs: Sequence[Array], *outputs: Expected) -> Check:
    """A second output is written through a pointer."""
    arguments = [*"abc"[: len(inputs)], *["&s"] * (len(outputs) - 1)]
    return Check(f"r = {name}({', '.join(arguments)})", inputs, outputs)
