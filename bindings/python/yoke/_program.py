"""Compiled source."""

from __future__ import annotations

import ctypes
import struct
from ctypes import addressof
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy import ndarray

from . import _native as c
from ._arguments import ARG_BYTES, Parameter, pack_bits, pack_int, pack_real
from ._errors import ArgumentError
from ._events import Event, check, complete, forget_ended, track
from ._kept import KeptArray
from ._launch import Callbacks, Extent, Kernel, Launch, LaunchOptions, describe
from ._native import ARG_HOST, ARG_INT, ARG_KEPT, ARG_REAL
from ._sequence import Sequence, run_sequence

if TYPE_CHECKING:
    from typing import TypeGuard

    from typing_extensions import Unpack

_start, _buffer_of = c.library.yoke_start, ctypes.c_char.from_buffer
_pack_items = struct.Struct("Q").pack_into
_ITEMS_AT = c.yoke_launch.global_.offset


def _blank_launch(kernel: Kernel) -> tuple[c.yoke_launch, Any, int, list[tuple[Parameter, int]]]:
    args = ctypes.create_string_buffer(ARG_BYTES * len(kernel.params))
    native = c.yoke_launch(
        ctypes.sizeof(c.yoke_launch), 1, kernel.c_name, args=addressof(args), arg_count=len(kernel.params)
    )
    return native, args, addressof(native), [(param, i * ARG_BYTES) for i, param in enumerate(kernel.params)]


def _is_plain(items: object, kernel: Kernel, args: tuple[Any, ...]) -> TypeGuard[int]:
    return type(items) is int and 0 <= items < 2**63 and not kernel.may_print and len(args) == len(kernel.params)


def _start_plainly(program: c.Handle, kernel: Kernel, items: int, given: tuple[Any, ...], held: list[Any]) -> Any:
    """The usual arguments of a launch with no options, in as few steps as Python allows. The library copies the
    description as it starts, so the next launch can use it again."""
    try:
        spare = kernel.spare.pop()
    except IndexError:
        spare = _blank_launch(kernel)
    native, args, address, places = spare
    _pack_items(native, _ITEMS_AT, items)
    for (param, at), value in zip(places, given):
        kind = type(value)
        try:
            if kind is ndarray:
                own, size = param.known[value.dtype]
                pack_bits(args, at, ARG_HOST, own, value.nbytes // size, size, addressof(_buffer_of(value)))
                held.append(value)
                continue
            if kind is float and param.takes_numbers:
                pack_real(args, at, ARG_REAL, 0, 0, 0, value)
                continue
            if kind is int and param.takes_numbers:
                pack_int(args, at, ARG_INT, 0, 0, 0, value)
                continue
            if kind is KeptArray and value._dtype in param.known and (handle := value._handle):
                pack_bits(args, at, ARG_KEPT, value._type, value._count, value._element_size, handle.address)
                held.append(handle)
                continue
        except (KeyError, TypeError, ValueError, struct.error):
            pass
        param.pack(value, args, at, held)
    event = _start(program.address, address)
    kernel.spare.append(spare)
    return event


class KernelProgram(c.Owner):
    """Compiled source, whose kernels run on all its devices at once. Any thread may launch them."""

    def __init__(self, handle: c.Handle) -> None:
        self._handle = handle
        self._kernels: dict[str, Kernel] = {}
        if odd := c.library.yoke_program_warnings(handle.address):
            c.warn(c.text(odd))

    def __enter__(self) -> KernelProgram:
        return self

    def build(self) -> None:
        """Starts every device and builds there now, so that the first launch finds them all ready."""
        handle = self._open
        if c.library.yoke_program_build(handle.address):
            raise c.failure()

    def dtype(self, kernel: str, parameter: str) -> np.dtype[Any]:
        """Of a parameter, or of its elements. A struct's has the kernel's own offsets, and a vector's is one lane's."""
        found = self._find(kernel)
        dtype = found.params[found.names.index(parameter)].dtype if parameter in found.names else None
        if dtype is None:
            raise ArgumentError(f"kernel '{kernel}' has no parameter '{parameter}' of numbers or structs")
        return dtype

    @overload
    def run(self, kernel: Sequence, /) -> int: ...

    @overload
    def run(self, kernel: str, items: Extent, /, *args: Any, **options: Unpack[LaunchOptions]) -> None: ...

    def run(self, kernel: str | Sequence, items: Any = None, /, *args: Any, **options: Any) -> int | None:
        """Runs a kernel on so many work-items, and waits. `items` is a number, or a tuple with x first. Given a
        sequence instead, it runs that and returns the rounds done. Ctrl+C cancels either."""
        handle = self._open
        if isinstance(kernel, Sequence):
            if items is not None or options:
                raise TypeError("a sequence takes no further arguments. Give options to its launches")
            return run_sequence(kernel, handle, self._find)
        found = self._kernels.get(kernel) or self._find(kernel)
        held: list[Any] = []
        if not options and _is_plain(items, found, args):
            complete(_start_plainly(handle, found, items, args, held))
        else:
            with Callbacks() as callbacks:
                native = describe(found, Launch(kernel, items, *args, **options), held, callbacks)
                if native.verify:
                    check(c.library.yoke_run(handle.address, addressof(native)))
                else:
                    complete(_start(handle.address, addressof(native)), callbacks.thrown)
        forget_ended()
        return None

    def run_async(self, kernel: str, items: Extent, /, *args: Any, **options: Unpack[LaunchOptions]) -> Event:
        """Starts a kernel, after earlier work on the same memory. Leave its arrays alone until it ends."""
        handle = self._open
        found = self._kernels.get(kernel) or self._find(kernel)
        held: list[Any] = []
        if not options and _is_plain(items, found, args):
            return track(_start_plainly(handle, found, items, args, held), handle.needs[0], held, [])
        callbacks = Callbacks()
        native = describe(found, Launch(kernel, items, *args, **options), held, callbacks)
        return track(_start(handle.address, addressof(native)), handle.needs[0], held, callbacks.thrown)

    def _find(self, name: str) -> Kernel:
        if name not in self._kernels:
            self._kernels[name] = Kernel(self._open, name)
        return self._kernels[name]
