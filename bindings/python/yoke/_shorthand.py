"""Algorithms that wait, and make their own outputs as NumPy would."""

from __future__ import annotations

import abc
import math
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._algorithm import Algorithm, Operation, inspect
from ._errors import ArgumentError, CompileError
from ._kept import KeptArray
from ._layouts import TYPES
from ._program import KernelProgram

_OPENCL_TYPES = ["", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "float", "double"]


def _input(name: str, given: Any) -> Any:
    array = inspect(name, given)
    return np.asarray(given) if array is None else array


def _widened(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype({"b": "i8", "i": "i8", "u": "u8"}.get(dtype.kind, dtype))


class Algorithms(abc.ABC):
    """Arrays count as flat. An `expression` is OpenCL C for the value that stands for element `i`. It calls the array
    `x`, and further arrays and numbers by their keywords. `out` takes the result in place of a new array or number."""

    _expression_types: dict[str, np.dtype[Any]]

    @abc.abstractmethod
    def run(self, algorithm: Algorithm) -> None: ...

    @abc.abstractmethod
    def create_array(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> KeptArray: ...

    @abc.abstractmethod
    def compile(self, source: str | bytes) -> KernelProgram: ...

    def sum(
        self, x: Any, expression: str | None = None, *, dtype: DTypeLike | None = None, out: Any = None, **inputs: Any
    ) -> Any:
        """Integers are added in 64 bits. A sum of reals has the same bits on every device."""
        return self._fold(Operation.SUM, x, expression, inputs, dtype, out)

    def dot(self, x: Any, y: Any, *, dtype: DTypeLike | None = None, out: Any = None) -> Any:
        """The sum of the products."""
        x, y = _input("x", x), _input("y", y)
        result = np.zeros((), dtype or _widened(np.result_type(x.dtype, y.dtype))) if out is None else out
        self.run(Algorithm(Operation.DOT, x, y, result))
        return result[()] if out is None else out

    def min(self, x: Any, expression: str | None = None, *, out: Any = None, **inputs: Any) -> Any:
        """NaN if there is one."""
        return self._fold(Operation.MIN, x, expression, inputs, None, out)

    def max(self, x: Any, expression: str | None = None, *, out: Any = None, **inputs: Any) -> Any:
        """NaN if there is one."""
        return self._fold(Operation.MAX, x, expression, inputs, None, out)

    def min_index(self, x: Any, *, out: Any = None) -> Any:
        """Of the first least element, or the first NaN, as numpy.argmin."""
        return self._fold(Operation.MIN_INDEX, x, None, {}, np.int64, out)

    def max_index(self, x: Any, *, out: Any = None) -> Any:
        """Of the first greatest element, or the first NaN, as numpy.argmax."""
        return self._fold(Operation.MAX_INDEX, x, None, {}, np.int64, out)

    def reduce(
        self,
        x: Any,
        combine: str,
        identity: str,
        expression: str | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Any = None,
        **inputs: Any,
    ) -> Any:
        """By OpenCL C such as "a * b" and "1", in the values' type or `dtype`, combined in any order."""
        return self._fold(Operation.REDUCE, x, expression, inputs, dtype, out, combine=combine, identity=identity)

    def scan(
        self,
        x: Any,
        expression: str | None = None,
        *,
        exclusive: bool = False,
        dtype: DTypeLike | None = None,
        out: Any = None,
        **inputs: Any,
    ) -> Any:
        """Running sums, as numpy.cumsum. They are a kept array unless `x` is in the host's memory."""
        operation = Operation.EXCLUSIVE_SCAN if exclusive else Operation.INCLUSIVE_SCAN
        x = _input("x", x)
        if out is None:
            out = self._new_like(x, dtype or _widened(self._type_of(x, expression, inputs)))
        self._apply(operation, x, expression, inputs, [out])
        return out

    def select(self, x: Any, condition: str, **inputs: Any) -> Any:
        """The elements for which OpenCL C such as "x > limit" holds, in order."""
        x, count = _input("x", x), np.zeros((), np.int64)
        selected = self._new_like(x, x.dtype)
        self._apply(Operation.SELECT, x, condition, inputs, [selected, count])
        return selected[: int(count)]

    def histogram(
        self, x: Any, bins: int = 10, range: tuple[float, float] | None = None
    ) -> tuple[NDArray[np.int64], NDArray[Any]]:
        """The counts in equal bins, and their edges. The counts are numpy.histogram's for those edges."""
        x, counts = _input("x", x), np.zeros(operator.index(bins), np.int64)
        least, greatest = range if range is not None else (self.min(x).item(), self.max(x).item()) if x.size else (0, 1)
        low, high = float(least), float(greatest)
        if range is None and (low > least or high < greatest):  # integers that no double equals
            low, high = math.nextafter(low, -math.inf), math.nextafter(high, math.inf)
        if low == high:
            low, high = low - 0.5, high + 0.5
        self.run(Algorithm(Operation.HISTOGRAM, x, counts, low=low, high=high))
        edges = np.linspace(low, high, bins + 1)
        return counts, edges.astype(np.float32) if x.dtype in (np.float16, np.float32) else edges

    def sort(self, keys: Any, values: Any = None) -> None:
        """In place, rising and stable, with NaN last. The elements or rows of `values` move with their keys."""
        self.run(Algorithm(Operation.SORT, keys, *([] if values is None else [values])))

    def _new_like(self, x: Any, dtype: DTypeLike) -> Any:
        return np.empty(x.size, dtype) if isinstance(x, np.ndarray) else self.create_array(x.size, dtype)

    def _apply(
        self,
        operation: Operation,
        x: Any,
        expression: str | None,
        inputs: Mapping[str, Any],
        outputs: list[Any],
        **options: Any,
    ) -> None:
        if inputs and expression is None:
            raise TypeError(f"'{next(iter(inputs))}' is not an option, and there is no expression that could use it")
        names = ", ".join(["x", *inputs])
        self.run(Algorithm(operation, x, *inputs.values(), *outputs, expression=expression, names=names, **options))

    def _fold(
        self,
        operation: Operation,
        x: Any,
        expression: str | None,
        inputs: Mapping[str, Any],
        dtype: DTypeLike | None,
        out: Any,
        **options: Any,
    ) -> Any:
        x, result = _input("x", x), out
        if out is None:
            own = np.dtype(dtype) if dtype else self._type_of(x, expression, inputs)
            result = np.zeros((), _widened(own) if operation == Operation.SUM and not dtype else own)
        self._apply(operation, x, expression, inputs, [result], **options)
        return result[()] if out is None else out

    def _type_of(self, x: Any, expression: str | None, inputs: Mapping[str, Any]) -> np.dtype[Any]:
        """The compiler knows an expression's type. If it is wrong, the algorithm will say why."""
        dtype: np.dtype[Any] = x.dtype
        if expression is None:
            return dtype
        arrays = {"x": x} | {name: inspect(name, value) for name, value in inputs.items()}
        reals = [own.dtype.itemsize for own in arrays.values() if own is not None and own.dtype.kind == "f"]
        real = "float" if reals and max(reals) < 8 else "double"

        def type_of(name: str, own: Any) -> str:
            if own is not None:
                return _OPENCL_TYPES[TYPES.get(own.dtype, 0)]
            if isinstance(inputs[name], (float, np.floating)):
                return real
            return "ulong" if inputs[name] >= 2**63 else "long"

        params = [f"{type_of(name, own)} {name}" for name, own in arrays.items()]
        source = f"kernel void probe({', '.join(params)}, long i, __typeof__((\n{expression}\n) + 0) yoke_value) {{}}"
        if source not in self._expression_types:
            if len(self._expression_types) > 1000:
                self._expression_types.clear()
            try:
                dtype = self.compile(source).dtype("probe", "yoke_value")
            except (CompileError, ArgumentError):
                self._apply(Operation.SUM, x, expression, inputs, [np.zeros((), dtype if dtype in TYPES else float)])
                raise ArgumentError("the expression's type cannot be told. Give `dtype` or `out`") from None
            self._expression_types[source] = dtype
        return self._expression_types.get(source, dtype)
