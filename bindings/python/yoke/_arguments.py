"""From Python's values to the library's arguments."""

from __future__ import annotations

import ctypes
import enum
import operator
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native as c
from ._errors import ArgumentError
from ._events import await_started
from ._foreign import CudaArray, as_array
from ._kept import KeptArray
from ._layouts import NUMBERS, dtype_of, element_of, lie_alike

ARG_BYTES = 32
pack_int, pack_bits, pack_real = (struct.Struct("IIQQ" + last).pack_into for last in "qQd")


@dataclass(frozen=True)
class Local:
    """Group-local memory, for so many of the parameter's elements."""

    count: int


class ChannelOrder(enum.IntEnum):
    """What the channels of a pixel are, as they lie in memory."""

    RGBA = 0
    BGRA = 1
    ARGB = 2
    RA = 3
    A = 4
    INTENSITY = 5
    LUMINANCE = 6


@dataclass(frozen=True, eq=False)
class Image:
    """An array of shape (height, width) or (height, width, channels) as an image. The parameter's type says how many
    dimensions it has, and an axis after those is the channels. `normalized` integers are reals of up to 1."""

    pixels: Any
    normalized: bool = False
    order: ChannelOrder = ChannelOrder.RGBA


class Addressing(enum.IntEnum):
    """What a sampler finds beyond an image's edge."""

    NONE = 0
    CLAMP_TO_EDGE = 1
    CLAMP = 2
    REPEAT = 3
    MIRRORED_REPEAT = 4


@dataclass(frozen=True)
class Sampler:
    """`linear` mixes the nearest pixels. `normalized` coordinates run from 0 to 1 across the image."""

    addressing: Addressing = Addressing.NONE
    linear: bool = False
    normalized: bool = False


class Parameter:
    """Of a kernel or an algorithm. `label` starts each refusal."""

    def __init__(self, label: str, is_const: bool, info: c.yoke_param_info | None = None) -> None:
        self.label, self.is_const = label, is_const
        self.kind: int = info.kind if info else c.PARAM_ANY
        self.lanes: int = info.lanes if info else 1
        self.type_name = c.text(info.type_name or b"") if info else ""
        self.is_half = bool(info and info.type == c.F16)
        self.dtype: np.dtype[Any] | None = None
        if info and info.layout:
            self.dtype = dtype_of(info.layout[0], info.element_size)
        elif info and info.type in NUMBERS:
            self.dtype = NUMBERS[info.type]
        self.is_union = bool(info and info.layout and _has_union(info.layout[0]))
        self.takes_numbers = self.kind != c.PARAM_VALUE or not self.is_half
        self.known: dict[np.dtype[Any], tuple[int, int]] = {}  # which need no further check

    def pack(self, given: Any, args: Any, at: int, held: list[Any], may_copy: bool = True) -> None:
        """Stores the argument at that byte, and adds what it points to to `held`."""
        try:
            self._pack(given, args, at, held, may_copy)
        except (ValueError, OverflowError, struct.error) as why:
            reason = str(why) if type(why) is ValueError else f"cannot be {given!r}: {why}"
            raise ArgumentError(f"{self.label} {reason}") from None

    def _pack(self, given: Any, args: Any, at: int, held: list[Any], may_copy: bool) -> None:
        if isinstance(given, np.ndarray) and not given.ndim and self.kind == c.PARAM_VALUE:
            given = given[()]
        if isinstance(given, (float, np.floating)) and self.takes_numbers:
            pack_real(args, at, c.ARG_REAL, 0, 0, 0, given)
        elif isinstance(given, (int, np.integer, np.bool_)) and self.takes_numbers:
            number = int(given)
            (pack_int if number < 2**63 else pack_bits)(args, at, c.ARG_INT + (number >= 2**63), 0, 0, 0, number)
        elif isinstance(given, KeptArray):
            self._element(given.dtype, given.shape)
            held.append(given._open)
            pack_bits(args, at, c.ARG_KEPT, given._type, given._count, given._element_size, held[-1].address)
        elif isinstance(given, Local):
            pack_bits(args, at, c.ARG_LOCAL, 0, operator.index(given.count), 0, 0)
        elif isinstance(given, Sampler):
            pack_bits(args, at, c.ARG_SAMPLER, 0, 0, 0, given.addressing + 8 * given.linear + 16 * given.normalized)
        elif self.kind == c.PARAM_IMAGE:
            image = self._image(given if isinstance(given, Image) else Image(given), held, may_copy)
            held.append(image)
            pack_bits(args, at, c.ARG_IMAGE, 0, 0, 0, ctypes.addressof(image))
        elif self.kind == c.PARAM_VALUE or isinstance(given, np.void):
            held.append(self._value(given))
            pack_bits(args, at, c.ARG_VALUE, 0, 1, held[-1].nbytes, held[-1].ctypes.data)
        else:
            array, kind, address = self._memory(given, held, may_copy)
            own_type, size = self._element(array.dtype, array.shape)
            pack_bits(args, at, kind, own_type, array.size * array.dtype.itemsize // size, size, address)

    def _memory(self, given: Any, held: list[Any], may_copy: bool) -> tuple[Any, int, int]:
        array = as_array(given)
        if array is None:
            raise ValueError(f"takes an array, but is given a {type(given).__name__}")
        if isinstance(array, CudaArray):
            if array.is_read_only and not self.is_const:
                raise ValueError("is read-only, but may be written")
            held.append(array)
            return array, c.ARG_DEVICE, array.address
        if not array.flags.c_contiguous:
            if not (self.is_const and may_copy):
                use = "is part of a sequence" if self.is_const else "may be written"
                raise ValueError(f"{use}, so it must be contiguous in C's order. Use numpy.ascontiguousarray")
            await_started()  # which may be writing it
            array = np.ascontiguousarray(array)
            array.flags.writeable = False
        held.append(array)
        return array, c.ARG_HOST if array.flags.writeable else c.ARG_HOST_CONST, array.ctypes.data

    def _element(self, dtype: np.dtype[Any], shape: tuple[int, ...]) -> tuple[int, int]:
        if dtype in self.known:
            return self.known[dtype]
        element = element_of(dtype)
        if self.lanes == 3 and not dtype.names and len(shape) > 1 and shape[-1] == 3:
            raise ValueError(f"points to {self.type_name}, which is as large as four numbers. Give it a fourth column")
        if dtype.names and self.dtype is not None and not self.is_union:
            is_vector = self.lanes > 1
            wanted = np.dtype([("", self.dtype, self.lanes + (self.lanes == 3))]) if is_vector else self.dtype
            if (is_vector or wanted.names) and not lie_alike(dtype, wanted):
                raise ValueError(f"has the type {self.type_name}, whose dtype is {wanted}, but is given {dtype}")
        if self.lanes != 3 and self.kind in (c.PARAM_GLOBAL, c.PARAM_CONSTANT):
            self.known[dtype] = element
        return element

    def _value(self, given: Any) -> Any:
        if isinstance(given, np.void):
            self._element(given.dtype, ())
            return np.array(given)
        if isinstance(given, (complex, np.complexfloating)):
            given = given.real, given.imag
        try:
            value = np.array(given, self.dtype)
        except (TypeError, ValueError):
            value = None
        is_inexact = value is not None and value.dtype.kind in "iu" and not np.array_equal(value, given)
        if (
            self.dtype is None
            or value is None
            or value.size != self.lanes
            or is_inexact
            or isinstance(given, (str, type(None)))
        ):
            raise ValueError(f"takes one {self.type_name}, but is given {given!r:.80}")
        return value

    def _image(self, given: Image, held: list[Any], may_copy: bool) -> c.yoke_image:
        image = c.yoke_image(ctypes.sizeof(c.yoke_image), normalized=given.normalized, order=given.order)
        pixels = given.pixels
        if isinstance(pixels, KeptArray):
            held.append(pixels._open)
            image.array = held[-1].address
        else:
            pixels, kind, image.pixels = self._memory(pixels, held, may_copy)
            if kind == c.ARG_DEVICE:
                raise ValueError("is an image, whose pixels cannot be in CUDA's memory")
            if kind == c.ARG_HOST_CONST and not self.is_const:
                raise ValueError("is read-only, but may be written")
        axes = int(self.type_name[len("image")]) + ("array" in self.type_name)
        if len(pixels.shape) not in (axes, axes + 1):
            raise ValueError(f"is an {self.type_name}, so it has {axes} axes and perhaps channels, not {pixels.shape}")
        image.type = element_of(pixels.dtype)[0]
        image.channels = pixels.size and pixels.size // int(np.prod(pixels.shape[:axes])) * (
            1 + (pixels.dtype.kind == "c")
        )
        image.width, image.height, image.depth = (*pixels.shape[:axes][::-1], 0, 0)[:3]
        return image


def _has_union(layout: c.yoke_struct_info) -> bool:
    inner = (member[0].layout for member in layout.members[: layout.member_count])
    return bool(layout.is_union) or any(own and _has_union(own[0]) for own in inner)


def pack_all(params: list[Parameter], given: tuple[Any, ...] | list[Any], held: list[Any], may_copy: bool) -> int:
    """Gives the address of the arguments."""
    args = ctypes.create_string_buffer(ARG_BYTES * len(given))
    held.append(args)
    for i, (param, value) in enumerate(zip(params, given)):
        param.pack(value, args, ARG_BYTES * i, held, may_copy)
    return ctypes.addressof(args)
