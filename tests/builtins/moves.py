"""Checks of the built-ins that move bits about: among lanes, and through local memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from check import Check, Expected, call, exactly, suffix
from values import ITEMS, TYPES, Array, Values, integer_like, type_name

GROUP = 64

ATOMICS = {
    "add": np.add, "sub": np.subtract, "min": np.minimum, "max": np.maximum, "xchg": lambda _, y: y,
    "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
}  # fmt: skip


def vectors(values: Values, t: Any, lanes: int) -> Array:
    return np.stack([values.random(t) for _ in range(lanes)], axis=1)


def lane_checks(values: Values, t: Any) -> Iterator[Check]:
    rng, signed, unsigned = values.rng, integer_like(t, signed=True), integer_like(t, signed=False)
    for lanes in 1, rng.choice([2, 3, 4, 8, 16]):
        x, y, z = (vectors(values, t, lanes) for _ in range(3))
        test = vectors(values, rng.choice([signed, unsigned]), lanes)
        yield call("select", [x, y, test], exactly(np.where(test.view(signed) < 0 if lanes > 1 else test != 0, y, x)))
        picked = (x.view(unsigned) & ~z.view(unsigned)) | (y.view(unsigned) & z.view(unsigned))
        yield Check(f"r = as_{type_name(unsigned)}#(bitselect(a, b, c))", [x, y, z], [exactly(picked)])
        if t == signed:
            yield call("any", [x], Expected(np.int32, (x < 0).any(axis=1)))
            yield call("all", [x], Expected(np.int32, (x < 0).all(axis=1)))
    lanes, picks = rng.choice([2, 4, 8, 16], 2)
    x, y, mask = vectors(values, t, lanes), vectors(values, t, lanes), vectors(values, unsigned, picks)
    for name, sources in ("shuffle", [x]), ("shuffle2", [x, y]):
        joined = np.hstack(sources)
        yield call(name, [*sources, mask], exactly(np.take_along_axis(joined, mask.astype(int) % joined.shape[1], 1)))


def copy_checks(values: Values, t: Any) -> Iterator[Check]:
    """Each group copies its own elements in, or out, with or without a stride."""
    lanes = values.rng.choice([1, 2, 3, 4, 8])
    x, element = vectors(values, t, 4 if lanes == 3 else lanes), type_name(t) + suffix(lanes)
    whole, groups = f"{type_name(t)}#", x.reshape(ITEMS // GROUP, GROUP, -1)
    start = f"local {element} *tile = (local {element} *)scratch; size_t k = get_local_id(0); event_t e;\n"
    finish = "; wait_group_events(1, &e)"
    for stride in 1, 2:
        name = "async_work_group_strided_copy" if stride > 1 else "async_work_group_copy"
        rest = f"{GROUP // stride}, {'2, ' if stride > 1 else ''}0){finish}"
        read = f"r = ((local {whole} *)tile)[k / {stride}]; barrier(CLK_LOCAL_MEM_FENCE)"
        code = f"{start}e = {name}(tile, (global const {element} *)a_all + i - k, {rest}; {read}"
        yield Check(code, [x], [exactly(groups[:, ::stride].repeat(stride, axis=1).reshape(x.shape))])
        write = f"((local {whole} *)tile)[k] = a; barrier(CLK_LOCAL_MEM_FENCE)"
        code = (
            f"{start}{write}; e = {name}((global {element} *)r_all + i - k, tile, {rest}; barrier(CLK_LOCAL_MEM_FENCE)"
        )
        copied = np.zeros_like(groups)
        copied[:, ::stride] = groups[:, : GROUP // stride]
        yield Check(code, [x], [exactly(copied.reshape(x.shape))])


def atomic_checks(values: Values, t: Any) -> Iterator[Check]:
    """Only each operation's arithmetic: no two items share a cell."""
    x, y, z = values.arguments(t, t, t)
    calls = {f"{name}(cell, b)": function(x, y) for name, function in ATOMICS.items()}
    calls.update({"inc(cell)": x + t(1), "dec(cell)": x - t(1), "cmpxchg(cell, b, c)": np.where(x == y, z, x)})
    name, prefix = type_name(t), "atomic" if x.itemsize == 4 else "atom"
    cells = f"local {name} *cell = (local {name} *)(scratch + get_local_id(0))", f"global {name} *cell = r_all + i"
    for text, value in calls.items():
        code = f"volatile {values.rng.choice(cells)}; *cell = a; s = {prefix}_{text}; r = *cell"
        yield Check(code, [x, y, z], [exactly(value), exactly(x)])


def checks(values: Values) -> Iterator[Check]:
    for t in TYPES.values():
        yield from lane_checks(values, t)
    for t in np.int32, np.uint32, np.int64, np.uint64:
        yield from atomic_checks(values, t)


def group_checks(values: Values) -> Iterator[Check]:
    for t in np.uint8, np.int16, np.float32, np.float64:
        yield from copy_checks(values, t)
