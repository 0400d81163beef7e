"""Runs OpenCL C kernels, sums, scans and sorts on all of a machine's GPUs and its CPU at once.

devices = yoke.open()
devices.compile(source).run("saxpy", len(x), 2.0, x, y)
total = devices.sum(y)
"""

from __future__ import annotations

from ._algorithm import Algorithm, Operation
from ._arguments import Addressing, ChannelOrder, Image, Local, Sampler
from ._devices import CompileOptions, Device, Devices
from ._errors import ArgumentError, CompileError, Status, YokeError, YokeWarning
from ._events import Event
from ._kept import KeptArray
from ._launch import Launch, LaunchOptions
from ._native import library as _library
from ._program import KernelProgram
from ._report import DeviceReport, Report
from ._sequence import Sequence

__all__ = [
    "Addressing",
    "Algorithm",
    "ArgumentError",
    "ChannelOrder",
    "CompileError",
    "CompileOptions",
    "Device",
    "DeviceReport",
    "Devices",
    "Event",
    "Image",
    "KeptArray",
    "KernelProgram",
    "Launch",
    "LaunchOptions",
    "Local",
    "Operation",
    "Report",
    "Sampler",
    "Sequence",
    "Status",
    "YokeError",
    "YokeWarning",
    "open",
]
__version__: str = _library.yoke_version().decode()


def open(selector: str | None = None) -> Devices:
    """Opens what a selector names, such as "gpu" or "cpu,sim". None means $YOKE_DEVICES, or else all."""
    return Devices(selector)
