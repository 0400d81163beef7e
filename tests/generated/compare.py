"""Runs cases through Yoke and through one plain launch, and compares every byte."""

from __future__ import annotations

import ctypes as c
from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod

import numpy as np
from case import CONTEXT, MARK, MOST_ARRAYS, PLACES, Case, Launch, program_of, real_atomics
from library import Argument, Context, Program, Range, YokeError, last_report
from plain import PlainDevice, PlainProgram

RANDOM = np.random.default_rng(1)
DATA = RANDOM.integers(0, 8, 256, np.int32)
NOISE = RANDOM.integers(0, MARK, 1 << 22, np.uint8).view(np.uint32)


class AliasingProgram(PlainProgram):
    """An array that is passed twice gets one buffer."""

    def set_argument(self, kernel: c.c_void_p, index: int, value: Argument) -> c.c_void_p:
        if index == 0:
            self.buffers: dict[int, c.c_void_p] = {}
        if not isinstance(value, np.ndarray):
            return super().set_argument(kernel, index, value)
        if id(value) in self.buffers:
            super().set_argument(kernel, index, bytes(self.buffers[id(value)]))
        else:
            self.buffers[id(value)] = super().set_argument(kernel, index, value)
        return self.buffers[id(value)]


def places(seed: int) -> Argument:
    random, items, block = np.random.default_rng(seed), np.arange(PLACES), 1 << seed % 5
    near = np.clip(items + random.integers(-seed, seed + 1, PLACES) // 4, 0, PLACES - 1)
    starts = np.cumsum(random.integers(0, 5, PLACES) * (random.random(PLACES) < 0.7))
    permuted = random.permuted(items.reshape(-1, block), axis=1).ravel()
    padded = np.where(random.random(PLACES) < seed % 4 / 4, -1, near)
    return np.concatenate([near, starts, permuted, padded]).astype(np.int32)


def arguments(which: int, case: Case, launch: Launch, lengths: Sequence[int]) -> list[Argument]:
    arrays: list[Argument] = []
    for i, (array, length) in enumerate(zip(case.arrays, lengths)):
        own = (
            (NOISE[i : i + length] % 64).astype(np.float32).view(np.uint32) if array.is_real else NOISE[i : i + length]
        )
        arrays.append(own.copy() if array.same_as is None else arrays[array.same_as])
    arrays += [None] * (MOST_ARRAYS - len(arrays))
    p, q, s = launch.scalars
    sums = NOISE[: prod(launch.size)].copy()
    scalars = np.int32(p), np.uint32(q), np.int32(s), np.float32(0.1 + (q + s) % 40 * 0.075)
    return [np.int32(which), *arrays, sums, DATA.copy(), places(q), *scalars]


def tight_lengths(case: Case, results: Sequence[Argument]) -> list[int]:
    """A marked array ends at its last store, so that any store Yoke imagines beyond it makes a wrong refusal."""
    lengths = [array.words for array in case.arrays]
    for i, array in enumerate(case.arrays):
        if array.is_marked:
            lengths[i] = int(np.flatnonzero(results[1 + i] != NOISE[i : i + array.words]).max(initial=0)) + 1
    return lengths


class Comparer:
    def __init__(self, options: str) -> None:
        self.options = options
        self.plain = PlainDevice()
        self.context = Context(CONTEXT)
        self.tally: Counter[str] = Counter()

    def count(self, case: Case) -> int:
        """Returns the bytes that the last launch moved."""
        report = last_report()
        devices = [report.devices[i].contents for i in range(report.device_count)]
        self.tally["launches"] += 1
        self.tally["split"] += sum(device.items > 0 for device in devices) > 1
        names = {f"a{i}".encode() for i in range(len(case.arrays))}
        params = [report.params[i].contents for i in range(report.param_count)]
        self.tally.update(param.class_name.decode() for param in params if param.name in names)
        return sum(device.bytes_up + device.bytes_down for device in devices)

    def fault(self, plain: PlainProgram, program: Program, which: int, case: Case, launch: Launch) -> str | None:
        over = Range(launch.size, launch.local, launch.offset)
        wanted = arguments(which, case, launch, [array.words for array in case.arrays])
        plain.bind(case.kernel, over, wanted)()
        found = arguments(which, case, launch, tight_lengths(case, wanted))
        try:
            program.bind(case.kernel, over, found, launch.chunks, launch.devices)()
        except YokeError as error:
            return str(error)
        moved = self.count(case)
        for i, (ours, theirs) in enumerate(zip(found, wanted)):
            if isinstance(ours, np.ndarray) and len(wrong := np.flatnonzero(ours != theirs[: len(ours)])):
                at = wrong[0]
                return f"argument {i} differs in {len(wrong)} words; [{at}] is {ours[at]:#x}, not {theirs[at]:#x}"
        if case.most_bytes is not None and moved > case.most_bytes:
            return f"moved {moved} bytes, over {case.most_bytes}"
        return None

    def faults(self, cases: Sequence[Case]) -> Iterator[str | None]:
        """One for each case."""
        source = program_of(cases)
        with (
            AliasingProgram(self.plain, real_atomics(True) + source, self.options) as plain,
            Program(self.context, real_atomics(False) + source, self.options) as program,
        ):
            for which, case in enumerate(cases):
                found = ((launch, self.fault(plain, program, which, case, launch)) for launch in case.launches)
                yield next((f"{fault}\n{launch}" for launch, fault in found if fault), None)
