"""Many checks as one kernel, whose inputs lie in one array of bytes and whose results lie in another."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from check import Check, lanes_of, suffix
from library import Context, Program, Range, YokeError
from moves import GROUP
from values import ITEMS, Array, type_name

HEAD = f"""#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
kernel void checks(global const uchar *in, global uchar *out) {{
    local ulong8 scratch[{GROUP}];
    size_t i = get_global_id(0);
"""


def place(arrays: list[Array], array: Array) -> int:
    """Appends the array, and returns its offset in bytes."""
    arrays.append(array)
    return sum(each.nbytes for each in arrays[:-1])


def statements(check: Check, inputs: list[Array], outputs: list[Array]) -> Iterator[str]:
    """a_all points to every item's a, and so on. Code that never sets r has stored through r_all."""
    stores = []
    for name, array in zip("abc", check.inputs):
        t, n = type_name(array.dtype), suffix(lanes_of(array))
        yield f"global const {t} *{name}_all = (global const {t} *)(in + {place(inputs, array)});"
        yield f"{t}{n} {name} = " + (f"vload{n}(i, {name}_all);" if n else f"{name}_all[i];")
    for name, expected in zip("rs", check.outputs):
        array = np.zeros(expected.value.shape, expected.dtype)
        t, n = type_name(array.dtype), suffix(lanes_of(array))
        yield f"global {t} *{name}_all = (global {t} *)(out + {place(outputs, array)});"
        if re.search(rf"\b{name} =|&{name}\b", check.code):
            yield f"{t}{n} {name};"
            stores.append(f"vstore{n}({name}, i, {name}_all);" if n else f"{name}_all[i] = {name};")
    yield check.text() + ";"
    yield from stores


def joined(arrays: Sequence[Array]) -> Array:
    return np.frombuffer(bytearray().join(each.tobytes() for each in arrays), np.uint8)


def wrong_results(context: Context, checks: Sequence[Check]) -> Iterator[str]:
    inputs: list[Array] = []
    outputs: list[Array] = []
    blocks = ["    {\n        " + "\n        ".join(statements(each, inputs, outputs)) + "\n    }\n" for each in checks]
    out = joined(outputs)
    with Program(context, HEAD + "".join(blocks) + "}\n") as program:
        program.bind("checks", Range([ITEMS], [GROUP]), [joined(inputs), out])()
    pieces: Any = np.split(out, np.cumsum([each.nbytes for each in outputs])[:-1])
    results = (piece.view(like.dtype).reshape(like.shape) for piece, like in zip(pieces, outputs))
    for check in checks:
        if fault := check.fault([next(results) for _ in check.outputs]):
            yield fault


def faults(context: Context, checks: Sequence[Check]) -> list[str]:
    """A kernel that does not build or run is halved until the check to blame stands alone."""
    try:
        return list(wrong_results(context, checks))
    except YokeError as error:
        half = len(checks) // 2
        return faults(context, checks[:half]) + faults(context, checks[half:]) if half else [f"{checks[0]}: {error}"]
