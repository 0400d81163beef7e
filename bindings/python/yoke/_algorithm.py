"""The description of an algorithm."""

from __future__ import annotations

import ctypes
import enum
import functools
import math
from typing import TYPE_CHECKING, Any

from . import _native as c
from ._arguments import ARG_BYTES, Parameter, pack_all
from ._errors import ArgumentError
from ._foreign import as_array
from ._kept import KeptArray
from ._launch import SplitOptions, check_options, describe_split

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Operation(enum.IntEnum):
    """What an algorithm does. docs/algorithms.md lists the arguments of each."""

    SUM = 1
    DOT = 2
    MIN = 3
    MAX = 4
    MIN_INDEX = 5
    MAX_INDEX = 6
    REDUCE = 7
    INCLUSIVE_SCAN = 8
    EXCLUSIVE_SCAN = 9
    SELECT = 10
    HISTOGRAM = 11
    SORT = 12


def inspect(name: str, given: Any) -> Any:
    """An array of any kind, with its shape and dtype; or None."""
    try:
        return given if isinstance(given, KeptArray) else as_array(given)
    except ValueError as why:
        raise ArgumentError(f"'{name}' {why}") from None


_ADDING = Operation.SUM, Operation.DOT, Operation.INCLUSIVE_SCAN, Operation.EXCLUSIVE_SCAN
_OUTPUTS = {Operation.SORT: ["keys", "values"], Operation.SELECT: ["out", "count"]}


@functools.lru_cache
def _parameters(operation: Operation, input_names: str | None, count: int) -> tuple[list[str], list[Parameter]]:
    outputs = _OUTPUTS.get(operation, ["out"])
    inputs = 0 if operation == Operation.SORT else max(count - len(outputs), 0)
    names = [name.strip() for name in (input_names or "x, y, z").split(",")] + ["an input"] * inputs
    names = (names[:inputs] + outputs + ["an output"] * count)[:count]
    return names, [Parameter(f"'{name}'", i < inputs) for i, name in enumerate(names)]


class Algorithm:
    """An algorithm with its inputs and then its outputs, to start or as a step of a sequence. `names` are those that
    the expression has for the inputs, with commas between."""

    def __init__(
        self,
        operation: Operation,
        *args: Any,
        expression: str | None = None,
        names: str | None = None,
        combine: str | None = None,
        identity: str | None = None,
        low: float = 0,
        high: float = 0,
        **options: Unpack[SplitOptions],
    ) -> None:
        check_options(options, SplitOptions.__annotations__)
        self.operation, self.args, self.options = Operation(operation), list(args), options
        self.expression, self.names, self.combine, self.identity = expression, names, combine, identity
        self.low, self.high = low, high

    def _describe(self, held: list[Any], may_copy: bool = True) -> c.yoke_algorithm:
        is_sort = self.operation == Operation.SORT
        names, params = _parameters(self.operation, self.names, len(self.args))
        arrays = [inspect(name, arg) for name, arg in zip(names, self.args)]
        for name, array in zip(names, arrays):
            if array is not None and array.dtype.kind == "c" and name != "values":
                raise ArgumentError(f"'{name}' is complex. Algorithms take integers and reals")
        if arrays and arrays[-1] is not None and arrays[-1].dtype.kind == "b" and self.operation in _ADDING:
            raise ArgumentError("'out' cannot be of bool, which would wrap like a byte")
        if is_sort and arrays and arrays[0] is not None and len(arrays[0].shape) != 1:
            raise ArgumentError(f"'keys' must have one axis, but has the shape {arrays[0].shape}")
        args = pack_all(params, [arg if a is None else a for a, arg in zip(arrays, self.args)], held, may_copy)
        if is_sort and len(arrays) == 2 and arrays[1] is not None:
            _take_rows(args + ARG_BYTES, arrays[1], held)
        texts = map(c.c_text, (self.expression, self.names, self.combine, self.identity))
        native = c.yoke_algorithm(ctypes.sizeof(c.yoke_algorithm), self.operation, args, len(params), 0, *texts)
        native.low, native.high = self.low, self.high
        describe_split(native, self.options)
        held.append(native)
        return native


def _take_rows(address: int, values: Any, held: list[Any]) -> None:
    """Each row of a sort's values is one element."""
    arg = (ctypes.c_uint64 * 4).from_address(address)
    size = values.dtype.itemsize * math.prod(values.shape[1:])
    if size == arg[2] or not size:
        return
    arg[1], arg[2] = values.shape[0], size
    if isinstance(values, KeptArray):
        whole = values._open
        held.append(c.Handle(c.library.yoke_array_as(whole.address, values._type, size), whole.release, whole))
        arg[3] = held[-1].address
