#!/usr/bin/env python3
"""Times chains, and single launches that move much, from the caller's arrays to the caller's arrays.

It works as programs.py does, and takes its options. Every way of running a job must give the same checksum."""

from __future__ import annotations

from collections.abc import Iterator

import programs
from programs import Bench, Kind, Row, in_c

MIB = 1 << 20
SPEED = "of its speed"


def capped(bench: Bench, arrays_mib: int, part: float) -> str:
    return f"{bench.options.card}:mem={int(arrays_mib * 1024 * part / bench.options.divide**2)}K"


def picture_rows(bench: Bench) -> Iterator[Row]:
    card, job = bench.options.card, "host-picture"
    ours = bench.yoke(job, card)
    yield Row("grey, blur and edges", ours.later, "step by step", bench.yoke(job, card, "--step-by-step").later, SPEED)
    yield Row("the same, first run", ours.first, "a later one", ours.later, "of its time")
    small = bench.yoke(job, capped(bench, 1024, 1 / 8))
    yield Row("the same, capped at an eighth", small.later, "uncapped", ours.later, SPEED, ("at least", 0.9))
    once = 1024 * MIB / bench.options.divide**2
    yield Row("its bytes moved", small.moved, "each byte once", once, "times as many", ("at most", 1.05), "MB")
    theirs = bench.cupy(job, is_tuned=True).later
    yield Row("grey, blur and edges", ours.later, "CuPy, page-locked graph", theirs, SPEED, ("at least", 1.15))


def cpu_rows(bench: Bench, job: str) -> Iterator[Row]:
    ours, theirs = bench.yoke(job, "cpu"), bench.yoke(job, "cpu", "--step-by-step")
    target = ("at least", 2.0) if job.startswith("light") else None
    yield Row(f"{job} on the CPU", ours.later, "step by step", theirs.later, SPEED, target)
    yield Row("the same, first run", ours.first, "step by step", theirs.first, SPEED)


def stencil_rows(bench: Bench) -> Iterator[Row]:
    small = capped(bench, 512, 1 / 4)
    ours, theirs = bench.yoke("stencil", small), bench.yoke("stencil", small, "--step-by-step")
    yield Row("100 steps, capped at a quarter", ours.later, "step by step", theirs.later, SPEED, ("at least", 5))
    yield Row("its bytes moved", ours.moved, "step by step", theirs.moved, "times as many", unit="MB")


def move_rows(bench: Bench, job: str) -> Iterator[Row]:
    ours, every = bench.yoke(job, bench.options.card), bench.yoke(job, bench.options.all)
    yield Row(f"{job}, all devices", every.later, "the card", ours.later, SPEED)
    yield Row("the same, first run", every.first, "the card", ours.first, SPEED)
    theirs, target = bench.cupy(job, is_tuned=True).later, 0.8 if job == "transpose" else 0.65
    yield Row(job, ours.later, "CuPy, page-locked", theirs, SPEED, ("at least", target))


def together_rows(bench: Bench, job: str) -> Iterator[Row]:
    """Side by side, each has its own arrays, and nothing to wait for. The page-locked figure bounds both kinds."""
    card = bench.options.card
    for memory, more in (("malloc", []), ("page-locked", ["--locked"])):
        best, name = min((bench.yoke(job, on, *more).later, on) for on in (card, "cpu"))
        target = None if more else ("at least", 1.25)
        yield Row(f"{job}, {memory}, together", bench.yoke(job, f"{card},cpu", *more).later, name, best, SPEED, target)
        args = [job, *more, f"--devices={card}", "--beside=cpu", f"--divide={bench.options.divide}"]
        printed = in_c(*args, seconds=20 + 8 * bench.options.limit)
        bound = 1 / sum(1 / float(printed[side][0]) for side in ("later", "beside"))
        yield Row("the two side by side", bound, name, best, SPEED)


KINDS: list[Kind] = [
    ("picture", picture_rows, []),
    ("cached", cpu_rows, ["light", "light-in-place", "host-picture"]),
    ("trips", stencil_rows, []),
    ("moves", move_rows, ["transpose", "scatter"]),
    ("together", together_rows, ["sum", "histogram", "sparse"]),
]

if __name__ == "__main__":
    programs.main(KINDS, __doc__)
