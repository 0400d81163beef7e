"""Checks of the operators, functions and conversions of halves."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import conversions
import geometry
import moves
import numpy as np
import reals
from check import Check, call, exactly
from values import INTEGERS, REALS, TYPES, Values

HALF = np.float16


def checks(values: Values) -> Iterator[Check]:
    for family in reals.tabled, reals.with_integers, reals.with_two_results, reals.arithmetic:
        yield from family(values, HALF)
    x, y = values.arguments(HALF, HALF)
    for sign, function in ("+", np.add), ("-", np.subtract), ("*", np.multiply):
        yield Check(f"r = a {sign} b", [x, y], [exactly(function(x, y))])
    for t, mode in product(TYPES.values(), conversions.ROUNDINGS):
        source = conversions.sources(values, t)
        yield call(f"convert_half#{mode}", [source], exactly(conversions.to_real(source, HALF, mode)))
    for name, t in REALS.items():
        yield call(f"convert_{name}#", [x], exactly(x.astype(t)))
    for (name, t), sat, mode in product(INTEGERS.items(), ("", "_sat"), conversions.ROUNDINGS):
        yield call(f"convert_{name}#{sat}{mode}", [x], conversions.to_integer(x, t, mode, bool(sat)))


def vector_checks(values: Values) -> Iterator[Check]:
    for lanes in 1, 2, 3, 4:
        yield from geometry.checks_of(values, HALF, lanes)
    yield from moves.lane_checks(values, HALF)
    yield from moves.copy_checks(values, HALF)
