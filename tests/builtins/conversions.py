"""Checks of every convert_ function, and of halves in memory."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from check import Check, Expected, call, exactly, suffix
from values import INTEGERS, ITEMS, REALS, TYPES, Array, Values, Wide, edges, wrapped

ROUNDINGS = {"": np.trunc, "_rte": np.rint, "_rtz": np.trunc, "_rtp": np.ceil, "_rtn": np.floor}


def to_real(x: Array, dtype: Any, mode: str) -> Array:
    """Rounds once: NumPy may take a long double to a half by way of a float."""
    info, x = np.finfo(dtype), x.astype(Wide)
    unit = np.ldexp(Wide(1), np.maximum(np.frexp(x)[1] - 1, info.minexp) - info.nmant)
    rounded = ROUNDINGS[mode or "_rte"](x / unit) * unit
    inwards = {"_rtz": True, "_rtp": x < 0, "_rtn": x > 0}.get(mode, False)
    return np.where(inwards & np.isfinite(x), np.clip(rounded, info.min, info.max), rounded).astype(dtype)


def to_integer(x: Array, dtype: Any, mode: str, saturates: bool) -> Expected:
    is_real, info = x.dtype.kind == "f", np.iinfo(dtype)
    if not is_real and not saturates:
        return exactly(x.astype(dtype))
    whole = ROUNDINGS[mode](x.astype(Wide))
    limited = np.clip(np.where(np.isnan(whole), 0, whole), dtype(info.min).astype(Wide), dtype(info.max).astype(Wide))
    return exactly(limited.astype(dtype), applies=saturates | (limited == whole))


def sources(values: Values, t: Any) -> Array:
    """Crowded around each type's limits, and where a float or a half has a tie."""
    limits = [sign * 2**power for power in (0, 7, 8, 15, 16, 24, 25, 31, 32, 53, 54, 63, 64) for sign in (1, -1)]
    if np.issubdtype(t, np.integer):
        near = wrapped([limit + step for limit in limits for step in range(-3, 4)], t)
        return np.concatenate([edges(t), near, values.random(t)])[:ITEMS]
    halves = values.bits(np.float16)[:300]
    floats = values.random(np.float32)[:200]
    ties = [each.astype(Wide) + np.spacing(each).astype(Wide) / 2 for each in (halves, floats)]
    marks = [limit + step / 2 for limit in limits for step in range(-3, 4)]
    marks += [sign * size for size in (65504, 65520, 2**-14, 2**-24, 2**-25, 2**-150, 2.0**128) for sign in (1, -1)]
    centres = np.concatenate([marks, *ties]).astype(t)
    near = [centres, np.nextafter(centres, t(np.inf)), np.nextafter(centres, t(-np.inf))]
    return np.concatenate([edges(t), *near, values.random(t)])[:ITEMS]


def checks(values: Values) -> Iterator[Check]:
    for t in TYPES.values():
        x = sources(values, t)
        for (name, result), mode in product(REALS.items(), ROUNDINGS):
            yield call(f"convert_{name}#{mode}", [x], exactly(to_real(x, result, mode)))
        for (name, result), sat in product(INTEGERS.items(), ("", "_sat")):
            # Between integers a mode changes nothing, so one will do.
            for mode in ROUNDINGS if x.dtype.kind == "f" else [values.rng.choice(list(ROUNDINGS))]:
                yield call(f"convert_{name}#{sat}{mode}", [x], to_integer(x, result, mode, bool(sat)))


def half_checks(values: Values) -> Iterator[Check]:
    """The aligned forms step over four halves where there are three."""
    every_half = np.arange(2**16, dtype=np.uint16).reshape(ITEMS, 16)
    for form, lanes in [*product([""], (1, 2, 3, 4, 8, 16)), *product("a", (2, 3, 4, 8, 16))]:
        step = 4 if form and lanes == 3 else lanes
        bits = values.rng.permutation(every_half.ravel())[: ITEMS * step].reshape(ITEMS, step)
        code = f"r = vload{form}_half{suffix(lanes)}(i, (global const half *)a_all)"
        yield Check(code, [bits], [exactly(bits[:, :lanes].view(np.float16).astype(np.float32))])
        for t, mode in product(REALS.values(), ROUNDINGS):
            if lanes > 1 and values.rng.random() > 0.2:
                continue
            x = np.stack([np.roll(sources(values, t), lane) for lane in range(lanes)], axis=1)
            stored = np.pad(to_real(x, np.float16, mode), [(0, 0), (0, step - lanes)])
            # Any NaN will do, so fold them all to one.
            code = (
                f"vstore{form}_half{suffix(lanes)}{mode}(a, i, (global half *)r_all);\n"
                f"for (int k = 0; k < {lanes}; k++) if ((r_all[{step} * i + k] & 0x7fff) > 0x7c00) "
                f"r_all[{step} * i + k] = 0x7fff"
            )
            bits = np.where(np.isnan(stored), np.uint16(0x7FFF), stored.view(np.uint16))
            yield Check(code, [x], [exactly(bits, applies=np.arange(step) < lanes)])
