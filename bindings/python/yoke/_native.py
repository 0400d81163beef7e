"""The C library. Its structs keep their own names, by which a test holds them to the headers."""

from __future__ import annotations

import ctypes
import os
import sys
import warnings
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_double, c_int, c_uint32, c_uint64, c_void_p
from typing import Any, Callable, ClassVar

from ._errors import ArgumentError, CompileError, Status, YokeError, YokeWarning

_HERE = os.path.dirname(__file__)
library = ctypes.CDLL(
    os.environ.get("YOKE_LIBRARY") or os.path.join(_HERE, "yoke.dll" if sys.platform == "win32" else "libyoke.so")
)

BYTES, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64, STRUCT = range(13)
ARG_INT, ARG_UINT, ARG_REAL, ARG_VALUE, ARG_HOST, ARG_HOST_CONST, ARG_LOCAL, ARG_IMAGE, ARG_SAMPLER = range(1, 10)
ARG_DEVICE, ARG_KEPT = range(10, 12)
PARAM_VALUE, PARAM_GLOBAL, PARAM_CONSTANT, PARAM_LOCAL, PARAM_IMAGE, PARAM_SAMPLER, PARAM_ANY = range(1, 8)

progress_fn = CFUNCTYPE(None, c_void_p, c_uint64, c_uint64)
print_fn = CFUNCTYPE(None, c_void_p, c_void_p, c_uint64)


def _fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


class yoke_device_info(Structure):
    _fields_ = _fields(
        (c_char_p, "id name vendor driver"), (c_uint64, "memory"), (c_uint32, "kind units fp64 shares_host_memory")
    )


class yoke_compile_options(Structure):
    _fields_ = _fields(
        (c_uint32, "size math"),
        (c_char_p, "name"),
        (POINTER(c_char_p), "defines include_dirs"),
        (c_char_p, "opencl_options"),
    )


class yoke_struct_info(Structure):
    pass


class yoke_member_info(Structure):
    _fields_ = _fields(
        (c_char_p, "name"), (c_uint64, "offset bytes count"), (c_uint32, "type"), (POINTER(yoke_struct_info), "layout")
    )


yoke_struct_info._fields_ = _fields(
    (POINTER(POINTER(yoke_member_info)), "members"), (c_uint32, "member_count is_union")
)


class yoke_param_info(Structure):
    _fields_ = _fields(
        (c_char_p, "name type_name"),
        (c_uint64, "element_size"),
        (c_uint32, "kind type lanes is_const is_volatile is_restrict"),
        (c_char_p, "spelling"),
        (POINTER(yoke_struct_info), "layout"),
        (c_uint32, "is_read_write"),
    )


class yoke_kernel_info(Structure):
    _fields_ = _fields(
        (c_char_p, "name"),
        (POINTER(POINTER(yoke_param_info)), "params"),
        (c_uint32, "param_count observes_groups"),
        (c_uint64 * 3, "required_local"),
        (c_char_p, "attributes"),
        (c_uint32, "may_print"),
    )


class yoke_image(Structure):
    _fields_ = _fields(
        (c_uint32, "size type channels normalized"),
        (c_uint64, "width height depth"),
        (c_void_p, "pixels array"),
        (c_uint64, "row_pitch slice_pitch"),
        (c_uint32, "order reserved"),
    )


class yoke_algorithm(Structure):
    _fields_ = _fields(
        (c_uint32, "size operation"),
        (c_void_p, "args"),
        (c_uint32, "arg_count chunks"),
        (c_char_p, "expression names combine identity"),
        (c_double, "low high"),
        (c_char_p, "devices"),
        (POINTER(c_double), "shares"),
        (c_uint64, "share_count"),
    )


class yoke_launch(Structure):
    _fields_ = _fields(
        (c_uint32, "size dimensions"),
        (c_char_p, "kernel"),
        (c_uint64 * 3, "global_ local offset"),
        (c_void_p, "args"),
        (c_uint32, "arg_count chunks"),
        (c_char_p, "devices"),
        (POINTER(c_double), "shares"),
        (c_uint32, "share_count verify"),
        (progress_fn, "progress"),
        (c_void_p, "chunk_done"),
        (print_fn, "print"),
        (c_void_p, "user declarations"),
        (c_uint64, "declaration_count shared_bytes"),
        (c_double, "time_limit"),
        (c_void_p, "in_order"),
        (POINTER(yoke_algorithm), "algorithm"),
    )


class yoke_sequence(Structure):
    _fields_ = _fields(
        (c_uint32, "size step_count"),
        (POINTER(yoke_launch), "steps"),
        (c_uint64, "rounds"),
        (POINTER(c_void_p), "swaps"),
        (c_uint32, "swap_count reserved"),
        (c_void_p, "after_round user"),
        (POINTER(c_void_p), "scratch"),
        (c_uint32, "scratch_count step_by_step"),
        (POINTER(c_uint32), "cancel"),
    )


class yoke_device_report(Structure):
    _fields_ = _fields(
        (c_char_p, "name why_idle"),
        (c_uint64, "items chunks bytes_up bytes_down peak_bytes"),
        (c_double, "busy_seconds"),
        (c_uint32, "lost"),
        (c_char_p, "id why_stand_in"),
    )


class yoke_param_report(Structure):
    _fields_ = _fields((c_char_p, "name class_name"))


class yoke_report(Structure):
    _fields_ = _fields(
        (c_double, "seconds"),
        (c_char_p, "why_whole warning"),
        (POINTER(POINTER(yoke_device_report)), "devices"),
        (POINTER(POINTER(yoke_param_report)), "params"),
        (c_uint32, "device_count param_count split_dimension"),
        (c_double, "waited_seconds"),
        (c_void_p, "ranks"),
        (c_uint32, "rank_count"),
        (c_double, "analysis_seconds"),
        (c_char_p, "chains"),
    )


def _declare(names: str, result: Any, *params: Any) -> None:
    for name in names.split():
        function = getattr(library, f"yoke_{name}")
        function.restype, function.argtypes = result, params


_declare("error version", c_char_p)
_declare("error_status", c_int)
_declare("open", c_void_p, c_char_p)
_declare("close program_release event_cancel event_release", None, c_void_p)
_declare("finish device_count program_build array_release event_wait event_done", c_int, c_void_p)
_declare("device_at", POINTER(yoke_device_info), c_void_p, c_uint32)
_declare("compile_bytes", c_void_p, c_void_p, c_char_p, c_uint64, c_void_p)
_declare("compile_file", c_void_p, c_void_p, c_char_p, c_void_p)
_declare("program_warnings", c_char_p, c_void_p)
_declare("kernel_find", POINTER(yoke_kernel_info), c_void_p, c_char_p)
_declare("array_create", c_void_p, c_void_p, c_uint64, c_uint32, c_uint64)
_declare("array_adopt", c_void_p, c_void_p, c_void_p, c_uint64, c_uint32, c_uint64)
_declare("array_slice", c_void_p, c_void_p, c_uint64, c_uint64)
_declare("array_as", c_void_p, c_void_p, c_uint32, c_uint64)
_declare("start_read start_write start_fill", c_void_p, c_void_p, c_uint64, c_uint64, c_void_p)
_declare("start_view", c_void_p, c_void_p, c_uint64, c_uint64, c_uint32, c_void_p)
_declare("start_copy", c_void_p, c_void_p, c_uint64, c_void_p, c_uint64, c_uint64)
_declare("run", c_int, c_void_p, c_void_p)
_declare("start algorithm_start", c_void_p, c_void_p, c_void_p)
_declare("event_done_within", c_int, c_void_p, c_double)
_declare("sequence_run", c_int, c_void_p, c_void_p, c_void_p)
_declare("last_report", POINTER(yoke_report))


def text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def c_text(given: str | None) -> bytes | None:
    if given is not None and "\0" in given:
        raise ArgumentError(f"{given!r} has a zero character, where C would cut it")
    return None if given is None else given.encode(errors="surrogateescape")


def failure() -> YokeError:
    """The message is the thread's, so this must follow the call at once."""
    status = Status(library.yoke_error_status())
    kind = {Status.ARGUMENT: ArgumentError, Status.COMPILE: CompileError}.get(status, YokeError)
    return kind(text(library.yoke_error()), status)


def warn(message: str) -> None:
    """At the line that called into this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_HERE):
        level, frame = level + 1, frame.f_back
    warnings.warn(message.rstrip(), YokeWarning, stacklevel=level)


class Handle:
    """An object of the library's. It holds what that object needs, so handles may go in any order."""

    __slots__ = ("address", "release", "needs")

    # The collector finalizes a cycle's objects in any order. From here, what a handle needs is no part of the cycle.
    _needed: ClassVar[dict[int, object]] = {}

    def __init__(self, address: int | None, release: Callable[[int], object], *needs: Any) -> None:
        self.address, self.release, self.needs = address or 0, release, needs
        if not address:
            raise failure()
        self._needed[id(self)] = needs

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_exiting():
            address, self.address = self.address, 0
            self.release(address)
            self._needed.pop(id(self), None)

    def __reduce__(self) -> str:
        raise TypeError("Yoke's objects cannot be copied or pickled. Use numpy.asarray for a kept array's elements.")


class Owner:
    """Closing lets go of the handle. Calls and launches that use it hold it until they end."""

    _handle: Handle | None

    @property
    def _open(self) -> Handle:
        handle = self._handle
        if handle is None:
            raise ArgumentError(f"this {type(self).__name__} has been closed")
        return handle

    def close(self) -> None:
        """Frees it, once nothing that was made from it is in use. The garbage collector does the same."""
        self._handle = None

    def __exit__(self, *exception: object) -> None:
        self.close()
