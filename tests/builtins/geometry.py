"""Checks of the geometric functions. OpenCL 1.2 gives no bounds for most, so these are OpenCL 3.0's."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from check import Check, Expected, call, within
from values import ITEMS, REALS, Array, Values, Wide, edges


def length(p: Array) -> Array:
    return np.sqrt((p.astype(Wide) ** 2).sum(axis=1, keepdims=True))


def normalize(p: Array) -> Array:
    has_infinity = np.isinf(p).any(axis=1, keepdims=True)
    p = np.where(has_infinity, np.where(np.isinf(p), np.sign(p), 0 * p), p)
    return np.where(length(p) == 0, p, p / length(p))


def extreme_points(values: Values, t: Any, lanes: int) -> Array:
    """A third are edge values, a third have lanes of one size, however large or small, and the rest are anything."""
    info, rng = np.finfo(t), values.rng
    sizes = np.ldexp(Wide(1), rng.integers(info.minexp - info.nmant, info.maxexp, (ITEMS, 1)))
    alike = (rng.uniform(-1, 1, (ITEMS, lanes)) * sizes).astype(t)
    anything = np.stack([values.random(t) for _ in range(lanes)], axis=1)
    points = values.mixed(rng.choice(edges(t), (ITEMS, lanes)), alike, anything)
    points[0] = 0
    return points


def checks_of(values: Values, t: Any, lanes: int) -> Iterator[Check]:
    is_float = t == np.float32
    p, q = (extreme_points(values, t, lanes) for _ in range(2))
    yield call("length", [p], within(t, length(p), 2.75 + lanes / 2 if is_float else 5.5 + lanes))
    yield call("distance", [p, q], within(t, length(p.astype(Wide) - q), (2.5 if is_float else 5.5) + 2 * lanes))
    yield call("normalize", [p], within(t, normalize(p), (2 if is_float else 4.5) + lanes))

    p, q = (values.rng.uniform(-10, 10, (ITEMS, lanes)).astype(t) for _ in range(2))
    p[0] = 0
    unit = np.maximum(abs(p), abs(q)).max(axis=1, keepdims=True) ** 2 * np.finfo(t).eps
    dot = (p.astype(Wide) * q).sum(axis=1, keepdims=True)
    yield call("dot", [p, q], Expected(t, dot, (2 * lanes - 1) * unit, signed_zeros=False))
    if lanes >= 3:
        cross = np.pad(np.cross(p[:, :3].astype(Wide), q[:, :3]), [(0, 0), (0, lanes - 3)])
        yield call("cross", [p, q], Expected(t, cross, 3 * unit, signed_zeros=False))
    if is_float:
        yield call("fast_length", [p], within(t, length(p), 8192))
        yield call("fast_distance", [p, q], within(t, length(p.astype(Wide) - q), 8192))
        yield call("fast_normalize", [p], within(t, normalize(p), 8192))


def checks(values: Values) -> Iterator[Check]:
    for t, lanes in product(REALS.values(), (1, 2, 3, 4)):
        yield from checks_of(values, t, lanes)
