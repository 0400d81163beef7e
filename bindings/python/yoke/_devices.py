"""Devices that launches share."""

from __future__ import annotations

import ctypes
import math
import operator
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Callable, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native as c
from ._algorithm import Algorithm
from ._errors import ArgumentError
from ._events import Event, await_started, complete, forget_ended, track
from ._foreign import plain_array
from ._kept import KeptArray
from ._launch import check_options
from ._layouts import element_of
from ._program import KernelProgram
from ._shorthand import Algorithms

if TYPE_CHECKING:
    from typing_extensions import Unpack

_KINDS = ["", "gpu", "cpu", "accelerator", "sim"]
_MATH_MODES = ["default", "strict", "fast"]


@dataclass(frozen=True)
class Device:
    """`id` is a selector term that picks it. `kind` is "gpu", "cpu", "accelerator" or "sim", and `memory` in bytes."""

    id: str
    name: str
    vendor: str
    driver: str
    kind: str
    memory: int
    units: int
    has_doubles: bool
    shares_host_memory: bool


class CompileOptions(TypedDict, total=False):
    """`name` is what messages call the source, and `opencl_options` are as for clBuildProgram."""

    math: Literal["default", "strict", "fast"]
    name: str
    defines: Mapping[str, object]
    include_directories: Iterable[str | os.PathLike[str]]
    opencl_options: str


def _device(info: c.yoke_device_info) -> Device:
    own_id, name, vendor, driver = (c.text(raw or b"") for raw in (info.id, info.name, info.vendor, info.driver))
    flags = bool(info.fp64), bool(info.shares_host_memory)
    return Device(own_id, name, vendor, driver, _KINDS[info.kind], info.memory, info.units, *flags)


def _texts(texts: Iterable[str]) -> Any:
    encoded = [*map(c.c_text, texts), None]
    return (ctypes.c_char_p * len(encoded))(*encoded)


def _element(dtype: np.dtype[Any]) -> tuple[int, int]:
    try:
        return element_of(dtype)
    except ValueError as why:
        raise ArgumentError(f"the array {why}") from None


class Devices(Algorithms, c.Owner):
    """Devices that launches share, as `yoke.open` gives them. Any thread may use them."""

    def __init__(self, selector: str | None = None) -> None:
        self._handle = handle = c.Handle(c.library.yoke_open(c.c_text(selector)), c.library.yoke_close)
        count = c.library.yoke_device_count(handle.address)
        self._all = [_device(c.library.yoke_device_at(handle.address, i)[0]) for i in range(count)]
        self._expression_types = {}

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, index: int) -> Device:
        return self._all[index]

    def __iter__(self) -> Iterator[Device]:
        return iter(self._all)

    def __repr__(self) -> str:
        return f"Devices({', '.join(f'{device.id} ({device.name})' for device in self._all)})"

    def __enter__(self) -> Devices:
        return self

    def compile(self, source: str | bytes, **options: Unpack[CompileOptions]) -> KernelProgram:
        """Reads and checks OpenCL C. Bytes may also be SPIR-V or a CUBIN."""
        if not isinstance(source, (str, bytes)):
            raise TypeError("the source must be text or bytes. For a path, use compile_file")
        code = source.encode(errors="surrogateescape") if isinstance(source, str) else source
        return self._compile(lambda context, own: c.library.yoke_compile_bytes(context, code, len(code), own), options)

    def compile_file(self, path: str | os.PathLike[str], **options: Unpack[CompileOptions]) -> KernelProgram:
        """The same for a file, which may also be PTX or CUDA C."""
        name = c.c_text(os.fspath(path))
        return self._compile(lambda context, own: c.library.yoke_compile_file(context, name, own), options)

    def create_array(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> KeptArray:
        """An array of zeros that stays on the devices between launches."""
        own, context = np.dtype(dtype), self._open
        sizes = tuple(map(operator.index, shape if isinstance(shape, (tuple, list)) else [shape])) or (1,)
        if min(sizes) < 0 or math.prod(sizes) >= 2**56:
            raise ArgumentError(f"an array cannot have the shape {shape}")
        kind, size = _element(own)
        forget_ended()
        address = c.library.yoke_array_create(context.address, math.prod(sizes) * own.itemsize // size, kind, size)
        return KeptArray(c.Handle(address, c.library.yoke_array_release, context), sizes, own)

    def keep(self, elements: ArrayLike) -> KeptArray:
        """The same with a copy of these elements."""
        array = plain_array(elements)
        kept = self.create_array(array.shape, array.dtype)
        kept.write(array)
        return kept

    def adopt(self, array: NDArray[Any]) -> KeptArray:
        """The same around your own array. Leave that alone until the kept one is closed, which updates it."""
        if not (isinstance(array, np.ndarray) and array.flags.c_contiguous and array.flags.writeable):
            raise ArgumentError("only a writable, contiguous NumPy array can be adopted")
        (kind, size), context = _element(plain_array(array).dtype), self._open
        address = c.library.yoke_array_adopt(context.address, array.ctypes.data, array.nbytes // size, kind, size)
        handle = c.Handle(address, c.library.yoke_array_release, context, array)
        return KeptArray(handle, array.shape or (1,), array.dtype, is_adopted=True)

    def run(self, algorithm: Algorithm) -> None:
        """Runs an algorithm, and waits."""
        held: list[Any] = []
        context = self._open
        complete(c.library.yoke_algorithm_start(context.address, ctypes.addressof(algorithm._describe(held))))

    def run_async(self, algorithm: Algorithm) -> Event:
        """Starts an algorithm, like a launch."""
        held: list[Any] = []
        context = self._open
        return track(
            c.library.yoke_algorithm_start(context.address, ctypes.addressof(algorithm._describe(held))),
            context,
            held,
            [],
        )

    def finish(self) -> None:
        """Waits for all that has been started, and raises the first failure that nobody has waited for."""
        context = self._open
        await_started(context)
        if c.library.yoke_finish(context.address):
            raise c.failure()

    def _compile(self, call: Callable[[int, int], int | None], options: CompileOptions) -> KernelProgram:
        check_options(options, CompileOptions.__annotations__)
        mode, context = options.get("math", "default"), self._open
        if mode not in _MATH_MODES:
            raise ArgumentError(f"'math' is one of {_MATH_MODES}, but is {mode!r}")
        defines = [f"{name}={int(v) if isinstance(v, bool) else v}" for name, v in options.get("defines", {}).items()]
        folders = options.get("include_directories", ())
        native = c.yoke_compile_options(
            ctypes.sizeof(c.yoke_compile_options),
            _MATH_MODES.index(mode),
            c.c_text(options.get("name")),
            _texts(defines),
            _texts(os.fspath(one) for one in ([folders] if isinstance(folders, (str, os.PathLike)) else folders)),
            c.c_text(options.get("opencl_options")),
        )
        address = call(context.address, ctypes.addressof(native))
        return KernelProgram(c.Handle(address, c.library.yoke_program_release, context))
