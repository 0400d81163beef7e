"""Plain OpenCL on one device: copy, run, copy."""

from __future__ import annotations

import ctypes as c
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import numpy as np
from library import Argument, Array, Local, Range

cl = c.CDLL("libOpenCL.so.1")
ALL_TYPES, DEVICE_NAME, BUILD_LOG, USE_HOST_PTR = c.c_uint64(0xFFFFFFFF), 0x102B, 0x1183, 8

# What Yoke asks of a driver by default.
DEFAULT_OPTIONS = "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt"


class OpenCLError(Exception):
    pass


def call(name: str, *args: Any) -> None:
    if code := getattr(cl, name)(*args):
        raise OpenCLError(f"{name} returned {code}")


def create(name: str, *args: Any) -> c.c_void_p:
    function, code = getattr(cl, name), c.c_int()
    function.restype = c.c_void_p
    made = function(*args, c.byref(code))
    if code.value:
        raise OpenCLError(f"{name} returned {code.value}")
    return c.c_void_p(made)


def sizes(values: Sequence[int]) -> Any:
    return (c.c_size_t * len(values))(*values) if values else None


def find_device(name: str) -> c.c_void_p:
    platforms, devices, count = (c.c_void_p * 16)(), (c.c_void_p * 64)(), c.c_uint()
    call("clGetPlatformIDs", 16, platforms, c.byref(count))
    for platform in platforms[: count.value]:
        if cl.clGetDeviceIDs(c.c_void_p(platform), ALL_TYPES, 64, devices, c.byref(count)):
            continue
        for device in map(c.c_void_p, devices[: count.value]):
            text = c.create_string_buffer(256)
            call("clGetDeviceInfo", device, DEVICE_NAME, c.c_size_t(256), text, None)
            if text.value.decode().strip().startswith(name):
                return device
    raise OpenCLError(f"no device is called '{name}'")


class PlainDevice:
    def __init__(self, name: str = "") -> None:
        self.device = find_device(name)
        self.context = create("clCreateContext", None, 1, c.byref(self.device), None, None)
        self.queue = create("clCreateCommandQueue", self.context, self.device, c.c_uint64(0))


class PlainProgram:
    def __init__(self, on: PlainDevice, source: str, options: str = DEFAULT_OPTIONS, in_place: bool = False) -> None:
        self.on, self.in_place = on, in_place
        self.made: list[tuple[str, c.c_void_p]] = []
        self.handle = create("clCreateProgramWithSource", on.context, 1, c.byref(c.c_char_p(source.encode())), None)
        if cl.clBuildProgram(self.handle, 0, None, f"-w {options}".encode(), None, None):
            log = c.create_string_buffer(1 << 20)
            cl.clGetProgramBuildInfo(self.handle, on.device, BUILD_LOG, c.c_size_t(len(log)), log, None)
            self.__exit__()
            raise OpenCLError(log.value.decode(errors="replace"))

    def __enter__(self) -> PlainProgram:
        return self

    def __exit__(self, *_: object) -> None:
        for release, made in [*self.made, ("clReleaseProgram", self.handle)]:
            call(release, made)

    def set_argument(self, kernel: c.c_void_p, index: int, value: Argument) -> c.c_void_p:
        buffer = c.c_void_p()
        data: Any = c.byref(buffer)
        size = c.sizeof(buffer)
        if isinstance(value, np.ndarray):
            flags, host = (USE_HOST_PTR, c.c_void_p(value.ctypes.data)) if self.in_place else (0, None)
            buffer.value = create(
                "clCreateBuffer", self.on.context, c.c_uint64(flags), c.c_size_t(value.nbytes), host
            ).value
            self.made.append(("clReleaseMemObject", buffer))
        elif isinstance(value, Local):
            size, data = value.count * value.element_size, None
        elif isinstance(value, (bytes, np.generic)):
            data = value if isinstance(value, bytes) else value.tobytes()
            size = len(data)
        call("clSetKernelArg", kernel, index, c.c_size_t(size), data)
        return buffer

    def bind(
        self, name: str, over: Range, args: Sequence[Argument], up: Collection[int] | None = None,
        down: Collection[int] | None = None,
    ) -> Callable[[], None]:  # fmt: skip
        """Buffers are made here, once. A run copies the arrays at the positions `up` and `down`; by default all."""
        kernel = create("clCreateKernel", self.handle, name.encode())
        self.made.append(("clReleaseKernel", kernel))
        buffers = [self.set_argument(kernel, i, value) for i, value in enumerate(args)]
        self.arrays = {i: (buffers[i], array) for i, array in enumerate(args) if isinstance(array, np.ndarray)}
        ins, outs = ([pair for i, pair in self.arrays.items() if which is None or i in which] for which in (up, down))
        shape = len(over.size), sizes(over.offset), sizes(over.size), sizes(over.local)

        def run() -> None:
            self.copy("clEnqueueWriteBuffer", ins)
            call("clEnqueueNDRangeKernel", self.on.queue, kernel, *shape, 0, None, None)
            self.copy("clEnqueueReadBuffer", outs)
            call("clFinish", self.on.queue)

        return run

    def copy(self, function: str, pairs: Iterable[tuple[c.c_void_p, Array]], blocks: bool = False) -> None:
        for buffer, array in pairs:
            length, address = c.c_size_t(array.nbytes), c.c_void_p(array.ctypes.data)
            call(function, self.on.queue, buffer, int(blocks), c.c_size_t(0), length, address, 0, None, None)

    def upload(self) -> None:
        """All arrays of the latest binding."""
        self.copy("clEnqueueWriteBuffer", self.arrays.values(), True)
        call("clFinish", self.on.queue)

    def download(self) -> None:
        self.copy("clEnqueueReadBuffer", self.arrays.values(), True)
