"""libyoke from Python, as far as the benchmark and the tests need it."""

from __future__ import annotations

import ctypes as c
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Local:
    """Group-local memory: this many elements, of this many bytes each."""

    count: int
    element_size: int


@dataclass(frozen=True)
class DeviceArray:
    """In a card's memory."""

    address: int
    bytes: int


# A NumPy scalar is a number, and bytes are a struct or vector by value.
Argument = Union[Array, np.generic, bytes, Local, DeviceArray, None]
Size3 = c.c_uint64 * 3


@dataclass(frozen=True)
class Range:
    size: Sequence[int]
    local: Sequence[int] = ()
    offset: Sequence[int] = ()


def fields(**groups: Any) -> list[tuple[str, Any]]:
    return list(groups.items())


class Arg(c.Structure):
    _fields_ = fields(kind=c.c_uint32, type=c.c_uint32, count=c.c_uint64, element_size=c.c_uint64, bits=c.c_uint64)


class Options(c.Structure):
    _fields_ = fields(
        size=c.c_uint32, math=c.c_uint32, name=c.c_char_p, defines=c.c_void_p, include_dirs=c.c_void_p,
        opencl_options=c.c_char_p,
    )  # fmt: skip


class Launch(c.Structure):
    _fields_ = fields(
        size=c.c_uint32, dimensions=c.c_uint32, kernel=c.c_char_p, global_size=Size3, local=Size3, offset=Size3,
        args=c.POINTER(Arg), arg_count=c.c_uint32, chunks=c.c_uint32, devices=c.c_char_p,
    )  # fmt: skip


class DeviceInfo(c.Structure):
    _fields_ = fields(
        id=c.c_char_p, name=c.c_char_p, vendor=c.c_char_p, driver=c.c_char_p, memory=c.c_uint64, kind=c.c_uint32,
        units=c.c_uint32,
    )  # fmt: skip


class DeviceReport(c.Structure):
    _fields_ = fields(
        name=c.c_char_p, why_idle=c.c_char_p, items=c.c_uint64, chunks=c.c_uint64, bytes_up=c.c_uint64,
        bytes_down=c.c_uint64, peak_bytes=c.c_uint64, busy_seconds=c.c_double, lost=c.c_uint32, id=c.c_char_p,
        why_stand_in=c.c_char_p,
    )  # fmt: skip


class ParamReport(c.Structure):
    _fields_ = fields(name=c.c_char_p, class_name=c.c_char_p)


class Report(c.Structure):
    _fields_ = fields(
        seconds=c.c_double, why_whole=c.c_char_p, warning=c.c_char_p, devices=c.POINTER(c.POINTER(DeviceReport)),
        params=c.POINTER(c.POINTER(ParamReport)), device_count=c.c_uint32, param_count=c.c_uint32,
        split_dimension=c.c_uint32,
    )  # fmt: skip


BUILD = Path(os.environ.get("YOKE_BUILD", Path(__file__).parent.parent / "build"))
lib = c.CDLL(str(BUILD / "libyoke.so"))
for _name in ("open", "compile", "locked_alloc"):
    getattr(lib, f"yoke_{_name}").restype = c.c_void_p
for _name in ("arg_int", "arg_uint", "arg_real", "arg_value", "arg_host", "arg_device", "arg_local"):
    getattr(lib, f"yoke_{_name}").restype = Arg
lib.yoke_error.restype = c.c_char_p
lib.yoke_device_at.restype = c.POINTER(DeviceInfo)
lib.yoke_last_report.restype = c.POINTER(Report)


class YokeError(Exception):
    def __init__(self) -> None:
        super().__init__(lib.yoke_error().decode(errors="replace"))
        self.status: int = lib.yoke_error_status()


def handle(address: int | None) -> c.c_void_p:
    if not address:
        raise YokeError
    return c.c_void_p(address)


def to_arg(value: Argument) -> Any:
    if isinstance(value, Local):
        return lib.yoke_arg_local(c.c_uint64(value.count))
    if isinstance(value, DeviceArray):
        return lib.yoke_arg_device(c.c_void_p(value.address), c.c_uint64(value.bytes), 0, c.c_uint64(1))
    if isinstance(value, bytes):
        return lib.yoke_arg_value(value, c.c_uint64(len(value)))
    if isinstance(value, np.floating):
        return lib.yoke_arg_real(c.c_double(float(value)))
    if isinstance(value, np.signedinteger):
        return lib.yoke_arg_int(c.c_int64(int(value)))
    if isinstance(value, np.generic):
        return lib.yoke_arg_uint(c.c_uint64(int(value.item())))
    address, size = (None, 0) if value is None else (value.ctypes.data, value.nbytes)
    return lib.yoke_arg_host(c.c_void_p(address), c.c_uint64(size), 0, c.c_uint64(1))


def last_report() -> Report:
    """Valid until this thread's next launch."""
    report: Report = lib.yoke_last_report().contents
    return report


class Context:
    def __init__(self, selector: str = "all") -> None:
        self.handle = handle(lib.yoke_open(selector.encode()))
        count = lib.yoke_device_count(self.handle)
        self.devices: list[DeviceInfo] = [lib.yoke_device_at(self.handle, i).contents for i in range(count)]

    def __enter__(self) -> Context:
        return self

    def __exit__(self, *_: object) -> None:
        lib.yoke_close(self.handle)

    def locked_copy(self, array: Array) -> Array:
        address = handle(lib.yoke_locked_alloc(self.handle, c.c_uint64(array.nbytes))).value or 0
        memory: Any = (c.c_char * array.nbytes).from_address(address)
        copy: Array = np.frombuffer(memory, array.dtype)
        copy[:] = array
        return copy


class Program:
    def __init__(self, context: Context, source: str, options: str = "", name: str = "") -> None:
        settings = Options(size=c.sizeof(Options), name=name.encode() or None, opencl_options=options.encode())
        self.handle = handle(lib.yoke_compile(context.handle, source.encode(), c.byref(settings)))

    def __enter__(self) -> Program:
        return self

    def __exit__(self, *_: object) -> None:
        lib.yoke_program_release(self.handle)

    def build(self) -> None:
        if lib.yoke_program_build(self.handle):
            raise YokeError

    def build_on(self, device: int, kernel: str) -> None:
        """Starts one device and builds there, but makes no staging memory yet."""
        limits = (c.c_uint32 * 4)(16)
        if lib.yoke_kernel_limits(self.handle, kernel.encode(), device, limits):
            raise YokeError

    def bind(
        self, kernel: str, over: Range, args: Sequence[Argument], chunks: int = 0, devices: str = ""
    ) -> Callable[[], None]:
        """A launch with nothing left to do in Python but the call."""
        launch = Launch(
            c.sizeof(Launch), len(over.size), kernel.encode(), Size3(*over.size), Size3(*over.local),
            Size3(*over.offset), (Arg * len(args))(*map(to_arg, args)), len(args), chunks, devices.encode() or None,
        )  # fmt: skip
        pointer, call = c.byref(launch), lib.yoke_run

        def run(_alive: object = args) -> None:
            if call(self.handle, pointer):
                raise YokeError

        return run
