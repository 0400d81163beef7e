"""One generated kernel, with plain OpenCL and through Yoke."""

from __future__ import annotations

import ctypes as c
import mmap
from math import prod
from random import Random

import later
import numpy as np
import programs
from library import Array, Context, Program, Range, YokeError, last_report, lib
from plain import DEFAULT_OPTIONS, PlainDevice, PlainProgram
from terms import BYTES, INPUT_BYTES, MOST_IN_GROUP, MOST_ITEMS

NAMES = "result", "first", "second", "sums", "totals"


def random_range(rng: Random, kernel: programs.Program) -> Range:
    while True:
        local = [rng.choice([1, 3, 7, 8, 16, 17, 32, 37, 64]), rng.randint(1, 3), rng.randint(1, 3)]
        local = local[: kernel.dimensions]
        size = [each * rng.randint(1, 4) for each in local]
        if prod(local) <= MOST_IN_GROUP and 16 < prod(size) <= MOST_ITEMS:
            return Range(size, local, [rng.choice([0, 0, 5, 2**31 - 9, 2**32 - 9]) for _ in local])


def random_arguments(rng: Random, kernel: programs.Program, items: int) -> list:
    numbers = np.random.default_rng(rng.getrandbits(32))
    outputs = [numbers.integers(0, 2**32, items, "u4")]
    for each in kernel.records:
        kind = "f" if each.lane in ("float", "double") else "u"
        outputs.append(numbers.integers(0, 200, items * each.size).astype(f"{kind}{BYTES[each.lane]}"))
    words = numbers.integers(0, 2**32, INPUT_BYTES // 4, "u4")
    words[numbers.random(words.size) < 0.1] = rng.choice([0, 2**31, 2**32 - 1])
    # Mostly in order, so that some gangs find their addresses side by side and others do not.
    order, moved = np.arange(items, dtype="i4"), numbers.choice(items, items // 16, replace=False)
    order[moved] = np.roll(order[moved], 1)
    outputs += [numbers.integers(0, 2**32, programs.SUMS, "u4"), numbers.integers(-3, 4, later.TOTALS).astype("f4")]
    return [*outputs, words, order, np.uint32(rng.getrandbits(32))]


def guarded(array: Array) -> Array:
    """A copy that ends at a page which faults."""
    end = -(-array.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    copy = np.frombuffer(mmap.mmap(-1, end + mmap.PAGESIZE), array.dtype, array.size, end - array.nbytes)
    copy[:] = array
    if c.CDLL(None).mprotect(c.c_void_p(copy.ctypes.data + array.nbytes), c.c_size_t(mmap.PAGESIZE), 0):
        raise OSError("mprotect failed")
    return copy


def copies(args: list) -> list:
    return [guarded(each) if isinstance(each, np.ndarray) else each for each in args]


def difference(right: list, got: list) -> str | None:
    for name, expected, found in zip(NAMES, right, got):
        if len(wrong := np.flatnonzero(expected != found)):
            return f"{name}[{wrong[0]}] is {found[wrong[0]]}, not {expected[wrong[0]]} ({len(wrong)} differ)"
    report = last_report()
    reasons = (report.devices[i].contents.why_stand_in for i in range(report.device_count))
    return next((f"a driver stood in: {reason.decode()}" for reason in reasons if reason), None)


def lanes_of_cpu() -> int:
    with Context("cpu") as context, Program(context, "kernel void k() {}") as program:
        limits = (c.c_uint32 * 4)(16)
        if lib.yoke_kernel_limits(program.handle, b"k", 0, limits):
            raise YokeError
        return limits[1]


class Comparer:
    def __init__(self, devices: str, reference: str) -> None:
        self.plain, self.context = PlainDevice(reference), Context(devices)

    def fault(self, seed: int, launches: int) -> str | None:
        kernel, rng = programs.Program(seed), Random(seed)
        with (
            PlainProgram(self.plain, kernel.source, f"{DEFAULT_OPTIONS} -cl-opt-disable -DREFERENCE") as plain,
            Program(self.context, kernel.source) as program,
        ):
            for _ in range(launches):
                over, chunks = random_range(rng, kernel), rng.choice([0, 1, 3])
                args = random_arguments(rng, kernel, prod(over.size))
                plain.bind("k", over, right := copies(args))()
                if not kernel.has_groups and rng.random() < 0.7:
                    over = Range(over.size, (), over.offset)
                program.bind("k", over, got := copies(args), chunks)()
                if fault := difference(right, got):
                    return f"{over}, {chunks} chunks: {fault}"
        return None
