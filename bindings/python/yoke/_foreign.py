"""Other libraries' arrays, by DLPack, CUDA's array interface or the buffer protocol. None is copied."""

from __future__ import annotations

import ctypes
import math
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import ArgumentError


@dataclass(frozen=True)
class CudaArray:
    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    is_read_only: bool
    owner: object

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class _Tensor(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    ]


_tensor_in = ctypes.PYFUNCTYPE(POINTER(_Tensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED = 1, 2, 3, 13
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_DEFAULT_STREAM = 1


def _on_card(interface: dict[str, Any], owner: object) -> CudaArray:
    dtype = np.dtype(interface["descr"] if interface["typestr"][1] == "V" else interface["typestr"])
    shape, step = tuple(interface["shape"]), dtype.itemsize
    for length, stride in zip(shape[::-1], (interface.get("strides") or ())[::-1]):
        if length > 1 and stride != step:
            raise ValueError("is on a GPU, and not contiguous in C's order")
        step *= length
    if interface.get("stream") not in (None, 1, 2):
        raise ValueError("is in use on a CUDA stream other than the default one")
    return CudaArray(interface["data"][0], shape, dtype, interface["data"][1], owner)


def _from_dlpack(given: Any) -> NDArray[Any] | CudaArray:
    device = given.__dlpack_device__()[0]
    if device not in (_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED):
        raise ValueError("is in the memory of a device that is neither the CPU nor a CUDA card")
    is_on_card = device in (_CUDA, _CUDA_MANAGED)
    try:
        # The capsule is never marked as used, so it frees the tensor when it goes.
        capsule = given.__dlpack__(stream=_DEFAULT_STREAM) if is_on_card else given.__dlpack__()
    except (BufferError, RuntimeError) as refusal:
        raise ValueError(f"cannot be shared: {refusal}") from refusal
    t = _tensor_in(capsule, b"dltensor")[0]
    if t.code not in _KINDS or t.lanes != 1:
        raise ValueError("has elements of a type that OpenCL lacks")
    interface = {
        "version": 3,
        "data": ((t.data or 0) + t.byte_offset, False),
        "typestr": f"<{_KINDS[t.code]}{t.bits // 8}",
        "shape": tuple(t.shape[: t.ndim]),
        "strides": tuple(stride * t.bits // 8 for stride in t.strides[: t.ndim]) if t.strides else None,
    }
    if is_on_card:
        return _on_card(interface, capsule)
    if not t.data:
        return np.empty(t.shape[: t.ndim], str(interface["typestr"]))
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=capsule))


def unmasked(given: Any) -> Any:
    if hasattr(given, "_mask"):
        raise ValueError("is a masked array, whose mask would be ignored. Use x.filled() or x.compressed()")
    return given


def plain_array(given: Any, dtype: np.dtype[Any] | None = None) -> NDArray[Any]:
    try:
        unmasked(given)
    except ValueError as why:
        raise ArgumentError(f"the array {why}") from None
    return np.asarray(given, dtype)


def as_array(given: Any) -> NDArray[Any] | CudaArray | None:
    """None if it is no array."""
    if isinstance(given, CudaArray) or type(given) is np.ndarray:
        return given
    if isinstance(given, np.ndarray):
        return np.asarray(unmasked(given))
    if isinstance(given, np.generic):
        return None
    if hasattr(given, "__dlpack__"):
        return _from_dlpack(given)
    if hasattr(given, "__cuda_array_interface__"):
        return _on_card(given.__cuda_array_interface__, given)
    try:
        return np.asarray(memoryview(given))
    except TypeError:
        return None
