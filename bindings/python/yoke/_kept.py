"""Arrays that stay on the devices between launches."""

from __future__ import annotations

import math
import operator
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import ArgumentError
from ._events import complete
from ._foreign import plain_array
from ._layouts import element_of
from ._native import Handle, Owner, library


class KeptArray(Owner):
    """An array that stays on the devices. `numpy.asarray` gives a copy of its elements. Calls on the elements first
    wait for the launches that must come before."""

    def __init__(self, handle: Handle, shape: tuple[int, ...], dtype: np.dtype[Any], is_adopted: bool = False) -> None:
        self._handle, self._shape, self._dtype, self._is_adopted = handle, shape, dtype, is_adopted
        self._type, self._element_size = element_of(dtype)
        self._count = self.size * dtype.itemsize // self._element_size

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    def __len__(self) -> int:
        return self._shape[0]

    def __repr__(self) -> str:
        return f"KeptArray(shape={self._shape}, dtype={self._dtype})"

    def __enter__(self) -> KeptArray:
        return self

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a kept array's elements can only be copied")
        return self.read() if dtype is None else self.read().astype(dtype, copy=False)

    def read(self, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Copies the elements into `out`, or into a new array."""
        out = np.empty(self._shape, self._dtype) if out is None else out
        if out.dtype != self._dtype or out.size != self.size or not (out.flags.c_contiguous and out.flags.writeable):
            raise ArgumentError(f"'out' must be writable and contiguous, with {self.size} elements of {self._dtype}")
        handle = self._open
        complete(library.yoke_start_read(handle.address, 0, self._count, out.ctypes.data))
        return out

    def write(self, elements: ArrayLike) -> None:
        """Stores them, converted and broadcast as by NumPy's assignment."""
        given = plain_array(elements, self._dtype)
        if given.size == 1:
            return self.fill(given)
        own, handle = np.ascontiguousarray(np.broadcast_to(given, self._shape)), self._open
        complete(library.yoke_start_write(handle.address, 0, self._count, own.ctypes.data))

    def fill(self, value: ArrayLike) -> None:
        """Sets every element."""
        element, handle = np.asarray(value, self._dtype).reshape(1), self._open
        if self._element_size != self._dtype.itemsize:
            handle = Handle(library.yoke_array_as(handle.address, self._type, element.nbytes), handle.release, handle)
        complete(library.yoke_start_fill(handle.address, 0, self.size, element.ctypes.data))

    def copy_to(self, other: KeptArray) -> None:
        """Copies the elements into a kept array of the same size and type, on the device."""
        if (other.size, other.dtype) != (self.size, self._dtype):
            raise ArgumentError(f"{self} cannot be copied to {other}")
        source, target = self._open, other._open
        complete(library.yoke_start_copy(target.address, 0, source.address, 0, self._count))

    @overload
    def __getitem__(self, index: slice) -> KeptArray: ...

    @overload
    def __getitem__(self, index: int) -> Any: ...

    def __getitem__(self, index: int | slice) -> Any:
        """A slice is a kept array of the same elements. An index reads an element or a row."""
        return self._rows(index) if isinstance(index, slice) else self._rows(index).read()[0]

    def __setitem__(self, index: int | slice, elements: ArrayLike) -> None:
        self._rows(index).write(elements)

    def close(self) -> None:
        """Adopted memory is brought up to date first."""
        handle, self._handle = self._handle, None
        if handle and self._is_adopted:
            complete(library.yoke_start_view(handle.address, 0, self._count, 1, None))

    def _rows(self, index: int | slice) -> KeptArray:
        every = range(len(self))
        rows = every[index] if isinstance(index, slice) else every[every[operator.index(index)] :][:1]
        if rows.step != 1:
            raise ArgumentError("a slice of a kept array cannot have a step")
        each, whole = self._count // max(len(self), 1), self._open
        handle = Handle(
            library.yoke_array_slice(whole.address, rows.start * each, len(rows) * each), whole.release, whole
        )
        return KeptArray(handle, (len(rows), *self._shape[1:]), self._dtype, self._is_adopted)
