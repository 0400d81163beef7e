"""Launches that repeat."""

from __future__ import annotations

import copy
import ctypes
import operator
import threading
from collections.abc import Iterable
from typing import Any, Callable

from . import _native as c
from ._algorithm import Algorithm, Operation
from ._arguments import Image
from ._errors import ArgumentError
from ._events import await_started
from ._kept import KeptArray
from ._launch import Callbacks, Kernel, Launch, describe
from ._report import Report


class Sequence:
    """Launches and algorithms that repeat for a number of rounds.

    In every second round, each array of a pair in `swaps` stands for the other. `scratch` arrays only pass values
    between steps. `after_round` gets the number of rounds done, may read arrays and change the steps, and stops the
    sequence by returning False. After a run, `report` describes the last step."""

    def __init__(
        self,
        rounds: int,
        *steps: Launch | Algorithm,
        swaps: Iterable[tuple[KeptArray, KeptArray]] = (),
        scratch: Iterable[KeptArray] = (),
        after_round: Callable[[int], object] | None = None,
        step_by_step: bool = False,
    ) -> None:
        self.rounds, self.steps, self.swaps, self.scratch = rounds, list(steps), list(swaps), list(scratch)
        self.after_round, self.step_by_step = after_round, step_by_step
        self.report: Report | None = None


def _handles(arrays: list[KeptArray], held: list[Any]) -> Any:
    if not all(isinstance(array, KeptArray) for array in arrays):
        raise ArgumentError("a sequence's swaps and scratch arrays must be kept arrays")
    handles = [array._open for array in arrays]
    held += handles
    return (ctypes.c_void_p * len(arrays))(*(handle.address for handle in handles))


def _swapped(s: Sequence) -> list[Launch | Algorithm]:
    others = {id(own): other for a, b in s.swaps[::-1] for own, other in ((b, a), (a, b))}

    def swap(arg: Any) -> Any:
        return (
            Image(swap(arg.pixels), arg.normalized, arg.order) if isinstance(arg, Image) else others.get(id(arg), arg)
        )

    steps = [copy.copy(step) for step in s.steps]
    for step in steps:
        step.args = [swap(arg) for arg in step.args]
    return steps


class _Run:
    """One call of the library."""

    def __init__(
        self, s: Sequence, steps: list[Launch | Algorithm], find: Callable[[str], Kernel], rounds: int
    ) -> None:
        self.held: list[Any] = []
        self.callbacks = Callbacks()
        self.done, self.cancel = ctypes.c_uint64(), ctypes.c_uint32()
        self.report: Report | None = None
        natives = (c.yoke_launch * len(steps))()
        for i, step in enumerate(steps):
            if isinstance(step, Algorithm):
                natives[i].size = ctypes.sizeof(c.yoke_launch)
                natives[i].algorithm = ctypes.pointer(step._describe(self.held, may_copy=False))
            else:
                natives[i] = describe(find(step.kernel), step, self.held, self.callbacks, may_copy=False)
        swaps = _handles([array for pair in s.swaps for array in pair], self.held)
        self.native = c.yoke_sequence(ctypes.sizeof(c.yoke_sequence), len(steps), natives, rounds, swaps, len(s.swaps))
        self.native.scratch, self.native.scratch_count = _handles(s.scratch, self.held), len(s.scratch)
        self.native.step_by_step, self.native.cancel = s.step_by_step, ctypes.pointer(self.cancel)

    def call(self, program: c.Handle) -> None:
        if c.library.yoke_sequence_run(program.address, ctypes.byref(self.native), ctypes.byref(self.done)):
            self.callbacks.thrown.append(c.failure())
        self.report = Report.last()

    def call_aside(self, program: c.Handle) -> None:
        """This thread stays free for Ctrl+C, and the other holds the arrays for as long as it runs."""
        ended = threading.Event()

        def work() -> None:
            try:
                self.call(program)
            finally:
                ended.set()

        threading.Thread(target=work, name="yoke sequence").start()
        try:
            while not ended.wait(0.1):
                pass
        except BaseException:
            self.cancel.value = 1
            ended.wait()
            self.callbacks.thrown.clear()
            raise


def _run_rounds(s: Sequence, program: c.Handle, run: _Run) -> int:
    with run.callbacks:
        (run.call if run.native.rounds <= 1 else run.call_aside)(program)
    s.report = run.report
    if s.report and s.report.warning:
        c.warn(s.report.warning)
    return run.done.value


def _check_swapped_values(s: Sequence) -> None:
    """Rows reach the library as another array, which it would not swap."""
    sorts = [step for step in s.steps if isinstance(step, Algorithm) and step.operation == Operation.SORT]
    for values in (own for pair in s.swaps for own in pair if any(own is sort.args[-1] for sort in sorts)):
        if len(values.shape) > 1 or values.dtype.kind == "c":
            raise ArgumentError("'values' that swap must be one axis of real numbers or records")


def run_sequence(s: Sequence, program: c.Handle, find: Callable[[str], Kernel]) -> int:
    """With a callback, the library would return after each round anyway, so the rounds are counted here."""
    rounds = operator.index(s.rounds)
    if not 0 <= rounds < 2**64:
        raise ArgumentError(f"a sequence cannot have {rounds} rounds")
    await_started(program.needs[0])
    _check_swapped_values(s)
    if not s.after_round:
        if s.swaps and rounds > 1:
            _Run(s, _swapped(s), find, 0)  # which checks that each array suits the other's parameters
        return _run_rounds(s, program, _Run(s, s.steps, find, rounds))
    for done in range(rounds):
        _run_rounds(s, program, _Run(s, _swapped(s) if done % 2 else s.steps, find, 1))
        goes_on = s.after_round(done + 1)
        if goes_on is not None and not goes_on:
            return done + 1
    return rounds
