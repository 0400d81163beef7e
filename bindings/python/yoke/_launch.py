"""A kernel's signature, and the description of a launch."""

from __future__ import annotations

import codecs
import ctypes
import operator
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Callable, TypedDict, Union

from . import _native as c
from ._arguments import Parameter, pack_all
from ._errors import ArgumentError
from ._progress import Bar

if TYPE_CHECKING:
    from typing_extensions import Unpack

Extent = Union[int, Sequence[int]]


class SplitOptions(TypedDict, total=False):
    """`devices` is a selector. `chunks` deals equal chunks to the devices in turn, and `shares` fixes their weights."""

    devices: str
    chunks: int
    shares: Sequence[float]


class LaunchOptions(SplitOptions, total=False):
    """`local` and `offset` are as in OpenCL. `progress` is True for a bar, or is called with a fraction, and `print`
    with the kernel's printf; both on any thread. `verify` checks each access, slowly. `time_limit` is in seconds."""

    local: Extent
    offset: Extent
    verify: bool
    time_limit: float
    progress: bool | Callable[[float], object]
    print: Callable[[str], object]


class Launch:
    """A kernel with its work-items, arguments and options, as a step of a sequence. A callback may change them."""

    def __init__(self, kernel: str, items: Extent, *args: Any, **options: Unpack[LaunchOptions]) -> None:
        self.kernel, self.items, self.args, self.options = kernel, items, list(args), options


class Kernel:
    def __init__(self, program: c.Handle, name: str) -> None:
        self.name, self.c_name = name, c.c_text(name)
        found = c.library.yoke_kernel_find(program.address, self.c_name)
        if not found:
            raise c.failure()
        infos = [param[0] for param in found[0].params[: found[0].param_count]]
        self.names = [c.text(info.name) for info in infos]
        self.params = [
            Parameter(f"parameter '{own}' of kernel '{name}'", info.is_const or info.kind == c.PARAM_CONSTANT, info)
            for own, info in zip(self.names, infos)
        ]
        self.may_print = bool(found[0].may_print)
        self.spare: list[Any] = []  # descriptions that a plain launch can fill in


class Callbacks:
    """The first exception from a callback waits here until the launch has ended."""

    def __init__(self) -> None:
        self.thrown: list[BaseException] = []
        self.bars: list[Bar] = []

    def guard(self, function: Callable[[Any], object], value: object) -> None:
        try:
            if not self.thrown:
                function(value)
        except BaseException as exception:
            self.thrown.append(exception)

    def __enter__(self) -> Callbacks:
        return self

    def __exit__(self, *exception: object) -> None:
        for bar in self.bars:
            bar.clear()
        if self.thrown:
            raise self.thrown[0]


def check_options(options: Iterable[str], known: Iterable[str]) -> None:
    for name in set(options) - set(known):
        raise TypeError(f"'{name}' is not an option. The options are: {', '.join(sorted(known))}")


def describe_split(native: c.yoke_launch | c.yoke_algorithm, options: SplitOptions) -> None:
    shares, chunks = options.get("shares", ()), operator.index(options.get("chunks", 0))
    if not 0 <= chunks < 2**32:
        raise ArgumentError(f"'chunks' cannot be {chunks}")
    native.devices, native.chunks = c.c_text(options.get("devices")), chunks
    if len(shares):
        native.shares, native.share_count = (ctypes.c_double * len(shares))(*shares), len(shares)


def _extent(name: str, given: Any) -> tuple[int, ...]:
    try:
        sizes = tuple(map(operator.index, given if isinstance(given, (tuple, list)) else [given]))
    except TypeError:
        sizes = ()
    if not 1 <= len(sizes) <= 3 or not all(0 <= size < 2**64 for size in sizes):
        raise ArgumentError(f"'{name}' must be one to three whole numbers, none negative, but is {given!r:.80}")
    return sizes


def _describe_callbacks(native: c.yoke_launch, kernel: Kernel, options: LaunchOptions, callbacks: Callbacks) -> None:
    progress = options.get("progress", False)
    if progress is True:
        callbacks.bars.append(Bar(kernel.name))
        progress = callbacks.bars[-1]
    if callable(progress):
        tell = progress
        native.progress = c.progress_fn(lambda _, done, items: callbacks.guard(tell, done / items))
    if kernel.may_print:  # C's own output would pass a notebook by
        write = options.get("print") or (lambda text: print(text, end="", file=sys.stdout))
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        native.print = c.print_fn(lambda _, at, size: callbacks.guard(write, decode(ctypes.string_at(at, size))))


def describe(
    kernel: Kernel, launch: Launch, held: list[Any], callbacks: Callbacks, may_copy: bool = True
) -> c.yoke_launch:
    """Adds itself to `held`, with all that it points to."""
    options, count = launch.options, len(kernel.params)
    check_options(options, LaunchOptions.__annotations__)
    if len(launch.args) != count:
        takes = f"{count} argument{'s' * (count != 1)} ({', '.join(kernel.names)})"
        raise ArgumentError(
            f"kernel '{kernel.name}' takes {takes} after the work-items, but is given {len(launch.args)}"
        )
    items = _extent("items", launch.items)
    native = c.yoke_launch(ctypes.sizeof(c.yoke_launch), len(items), kernel.c_name, items, arg_count=count)
    held.append(native)
    native.args = pack_all(kernel.params, launch.args, held, may_copy)
    if options:
        native.local, native.offset = (
            _extent("local", options.get("local", 0)),
            _extent("offset", options.get("offset", 0)),
        )
        native.verify, native.time_limit = options.get("verify", False), options.get("time_limit", 0)
        describe_split(native, options)
    _describe_callbacks(native, kernel, options, callbacks)
    return native
