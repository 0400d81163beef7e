#!/usr/bin/env python3
"""Times whole programs on Yoke and on CuPy, from malloc memory to malloc memory, and prints a table in Markdown.

Each of Yoke's measurements is a fresh process of bench_programs, so LD_LIBRARY_PATH can pick another libyoke. The exit
status is 1 if a measurement fails or two results differ. A missed target only shows in the table."""

from __future__ import annotations

import argparse
import json
import math
import operator
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import programs_cupy
from library import BUILD
from programs_cupy import Times
from programs_data import Checksum, agree
from with_cupy import has_cupy

LOOPS = ["axpy", "picture", "jacobi", "small-jacobi", "elimination", "bitonic", "solver"]
LAUNCH_BOUND = ["small-jacobi", "elimination", "bitonic"]
JOBS = [*LOOPS, "merged"]

EXIT_OVER_LIMIT = 3

# The CPU alone is stopped once a run has lasted this many times the GPU's first, because it is then not the best.
HOPELESS, LEAST_LIMIT_SECONDS = 2, 0.3

UNITS = {"ms": 1e3, "us": 1e6, "MB": 1e-6}
BOUNDS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}

# Each makes a row's figure from Yoke's seconds and the peer's.
FIGURES: dict[str, Callable[[float, float], float]] = {
    "of its speed": lambda ours, theirs: theirs / ours,
    "of its time": lambda ours, theirs: ours / theirs,
    "times as many": lambda ours, theirs: ours / theirs,
    "us more": lambda ours, theirs: 1e6 * (ours - theirs),
}


@dataclass
class Row:
    what: str
    seconds: float
    peer: str
    peer_seconds: float
    comparison: str
    target: tuple[str, float] | None = None
    unit: str = "ms"

    @property
    def figure(self) -> float:
        """Not a number if either side was stopped."""
        is_known = math.isfinite(self.seconds + self.peer_seconds)
        return FIGURES[self.comparison](self.seconds, self.peer_seconds) if is_known and self.peer_seconds else math.nan

    @property
    def is_met(self) -> bool | None:
        return BOUNDS[self.target[0]](self.figure, self.target[1]) if self.target else None

    def shown(self, seconds: float) -> str:
        value = seconds * UNITS[self.unit]
        return "stopped" if math.isinf(value) else f"{value:,.{2 if value < 10 else 1}f} {self.unit}"

    def cells(self) -> list[str]:
        figure = "" if math.isnan(self.figure) else f"{self.figure:.2f} {self.comparison}"
        verdict = [f"{self.target[0]} {self.target[1]:g}", "yes" if self.is_met else "**no**"] if self.target else []
        return [self.what, self.shown(self.seconds), self.peer, self.shown(self.peer_seconds), figure, *verdict]


HEADINGS = ["what", "Yoke", "against", "its time", "Yoke has", "target", "met"]


def print_cells(cells: list[str]) -> None:
    print("|", " | ".join(cells + [""] * (len(HEADINGS) - len(cells))), "|", flush=True)


def in_c(*args: str, seconds: float) -> dict[str, list[str]]:
    """The values that bench_programs prints, by their names."""
    done = subprocess.run([BUILD / "bench_programs", *args], capture_output=True, text=True, timeout=seconds)
    if done.returncode not in (0, EXIT_OVER_LIMIT):
        raise RuntimeError(f"bench_programs ended with {done.returncode}: {done.stderr}")
    printed = defaultdict(list)
    for line in done.stdout.splitlines():
        name, _, value = line.partition(" ")
        printed[name].append(value)
    return printed


class Unmeasured(Exception):
    """A measurement that a row needs has failed, and that has been told."""


class Bench:
    """Makes each measurement when a row first needs it, and checks its results against those of the same job."""

    def __init__(self, options: argparse.Namespace, jobs: list[str]) -> None:
        self.options = options
        self.jobs = [job for job in jobs if job in options.only] or jobs
        self.measured: dict[str, Times | None] = {}
        self.references: dict[str, tuple[str, Checksum]] = {}
        self.failures: list[str] = []

    def fail(self, what: str, why: str) -> None:
        self.failures.append(f"{what}: {why}")
        print_cells([what, "**failed**: " + " ".join(why.replace("|", "/").split())[:500]])

    def measure(self, job: str, way: str, take: Callable[[], Times]) -> Times:
        name = f"{job}, {way}"
        if name not in self.measured:
            self.measured[name] = None
            try:
                samples = [take() for _ in range(self.options.repeat)]
            except Exception as error:
                self.fail(name, f"{type(error).__name__}: {error}")
            else:
                self.measured[name] = self.checked(job, way, samples)
        times = self.measured[name]
        if not times:
            raise Unmeasured
        return times

    def checked(self, job: str, way: str, samples: list[Times]) -> Times:
        checksums = [value for sample in samples for value in sample.checksums]
        for value in checksums:
            other, expected = self.references.setdefault(job, (way, value))
            if not agree(value, expected):
                self.fail(f"{job}, {way}", f"the result's checksum is {value}, against {expected} ({other})")
                break
        first, later = statistics.median(s.first for s in samples), statistics.median(s.later for s in samples)
        return Times(first, later, checksums, samples[0].moved)

    def yoke(self, job: str, devices: str, *more: str, limit: float = math.inf) -> Times:
        limit = min(limit, self.options.limit)
        args = [job, *more, f"--devices={devices}", f"--divide={self.options.divide}", f"--limit={limit}"]

        def take() -> Times:
            printed = in_c(*args, seconds=20 + 4 * limit)
            if printed["class"] not in ([], ["merged"]):
                raise RuntimeError(f"the output's class is {printed['class'][0]}, not merged")
            first, later = (float(printed[name][0]) if printed[name] else math.inf for name in ("first", "later"))
            checksums = [*map(int, printed["exact"]), *map(float, printed["rounded"])]
            return Times(first, later, checksums, int(printed["moved"][0]) if printed["moved"] else 0)

        return self.measure(job, " ".join([f"on {devices}", *more]), take)

    def cupy(self, job: str, is_tuned: bool = False) -> Times:
        take = partial(programs_cupy.time_job, job, is_tuned, self.options.divide)
        return self.measure(job, "CuPy tuned" if is_tuned else "CuPy", take)


def loop_rows(bench: Bench, job: str) -> Iterator[Row]:
    ours = bench.yoke(job, bench.options.all).later
    yield Row(f"{job}, as a loop", ours, "CuPy", bench.cupy(job).later, "of its speed", ("at least", 1))
    tuned = "CuPy, page-locked" if job == "solver" else "CuPy, page-locked graph"
    yield Row(f"{job}, as a loop", ours, tuned, bench.cupy(job, is_tuned=True).later, "of its speed")


def mean_rows(bench: Bench) -> Iterator[Row]:
    jobs = [job for job in LOOPS if job in bench.jobs]
    if len(jobs) > 1:
        ours = statistics.geometric_mean(bench.yoke(job, bench.options.all).later for job in jobs)
        theirs = statistics.geometric_mean(bench.cupy(job).later for job in jobs)
        target = ("at least", 1.8) if jobs == LOOPS else None
        yield Row(f"geometric mean of {len(jobs)} loops", ours, "CuPy", theirs, "of its speed", target)


def first_rows(bench: Bench, job: str) -> Iterator[Row]:
    ours = bench.yoke(job, bench.options.all)
    yield Row(f"{job}, first run", ours.first, "a later one", ours.later, "of its time", ("at most", 1.25))


def sequence_rows(bench: Bench, job: str) -> Iterator[Row]:
    ours, theirs = bench.yoke(job, bench.options.all, "--sequence").later, bench.cupy(job, is_tuned=True).later
    yield Row(f"{job}, as a sequence", ours, "CuPy, page-locked graph", theirs, "of its speed", ("at least", 0.9))


def transfer_rows(bench: Bench, job: str) -> Iterator[Row]:
    ours, theirs = bench.yoke(job, bench.options.all).later, bench.cupy(job).later
    yield Row(f"{job}, written and read", ours, "CuPy", theirs, "of its speed", ("at least", 4))


def scalar_rows(bench: Bench) -> Iterator[Row]:
    ours, theirs = bench.yoke("scalar", bench.options.gpu).later, bench.yoke("driver", "cuda:0").later
    yield Row("a launch whose scalar changes", ours, "cuLaunchKernel", theirs, "us more", ("at most", 1.5), "us")


def wait_rows(bench: Bench) -> Iterator[Row]:
    ours = bench.yoke("blocking", bench.options.gpu).later
    theirs = bench.measure("blocking", "CuPy", partial(programs_cupy.time_blocking, bench.options.divide)).later
    yield Row("launch and wait", ours, "CuPy", theirs, "of its time", ("under", 1), "us")


def against_best(what: str, ours: Times, singles: dict[str, Times]) -> Iterator[Row]:
    for run in ("first", "later"):
        best, name = min((getattr(times, run), name) for name, times in singles.items())
        yield Row(f"{what}, {run}", getattr(ours, run), name, best, "of its time", ("at most", 1.05))


def choice_rows(bench: Bench, job: str) -> Iterator[Row]:
    gpu = bench.yoke(job, bench.options.gpu)
    cpu = bench.yoke(job, "cpu", limit=max(HOPELESS * gpu.first, LEAST_LIMIT_SECONDS))
    yield from against_best(f"{job}, all devices", bench.yoke(job, bench.options.all), {"the GPU": gpu, "the CPU": cpu})
    if has_cupy():
        bench.cupy(job)  # for its result


def halves_rows(bench: Bench, job: str) -> Iterator[Row]:
    half = bench.options.half
    yield from against_best(
        f"{job}, two halves", bench.yoke(job, f"{half},{half}"), {"one half": bench.yoke(job, half)}
    )
    if has_cupy():
        bench.cupy(job)  # for its result


def append_rows(bench: Bench) -> Iterator[Row]:
    for job, room, target in (("append", "an eighth", ("at least", 4)), ("roomy-append", "all", None)):
        ours = bench.yoke(job, bench.options.all).later
        theirs = bench.measure(job, "CuPy", partial(programs_cupy.time_append, job != "append", bench.options.divide))
        yield Row(f"atomic append, with room for {room}", ours, "CuPy", theirs.later, "of its speed", target)


def started_rows(bench: Bench) -> Iterator[Row]:
    ours, theirs = bench.yoke("started", "cpu").later, bench.yoke("blocking", "cpu").later
    yield Row("a started launch on the CPU", ours, "a blocking one", theirs, "of its time", ("at most", 1.05), "us")


# A kind of row, and the jobs that it is made for.
Kind = tuple[str, Callable[..., Iterator[Row]], list[str]]

KINDS: list[Kind] = [
    ("loops", loop_rows, LOOPS),
    ("loops", mean_rows, []),
    ("first", first_rows, LOOPS),
    ("sequences", sequence_rows, LAUNCH_BOUND),
    ("transfers", transfer_rows, ["axpy"]),
    ("scalar", scalar_rows, []),
    ("wait", wait_rows, []),
    ("append", append_rows, []),
    ("started", started_rows, []),
    ("choice", choice_rows, JOBS),
    ("halves", halves_rows, JOBS),
]


def chosen_rows(bench: Bench, kinds: list[Kind]) -> Iterator[Iterator[Row]]:
    """In groups, each of which may fail alone."""
    only = bench.options.only
    named = [name for name, _, _ in kinds if name in only]
    for name, make, jobs in kinds:
        if name in named or not (named or (only and not jobs)):
            yield from (make(bench, job) for job in jobs if job in bench.jobs) if jobs else [make(bench)]


def save(path: Path, about: dict[str, list[str]], rows: list[Row], bench: Bench) -> None:
    """A run that was stopped, and a figure made from one, is null."""
    record: dict[str, Any] = {
        **about,
        "divide": bench.options.divide,
        "rows": [{**asdict(row), "figure": row.figure, "is_met": row.is_met} for row in rows],
        "measurements": {name: times and asdict(times) for name, times in bench.measured.items()},
        "failures": bench.failures,
    }
    path.write_text(json.dumps(json.loads(json.dumps(record), parse_constant=lambda _: None), indent=1) + "\n")


def read_options(names: list[str], about: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--only", nargs="+", choices=names, default=[], metavar="NAME", help=f"kinds of row, jobs, or both: {names}")
    add("--save", type=Path, help="write the rows and all measurements there, as JSON")
    add("--repeat", type=int, default=1, help="make each measurement this often, and take the medians")
    add("--limit", type=float, default=3, help="stop a run of Yoke's after this many seconds")
    add("--divide", type=int, default=1, choices=[1, 2, 4, 8, 16], help="shrink each side of the arrays, and the steps")
    add("--all", default="all", help="the selector for all devices")
    add("--gpu", default="gpu", help="the selector for the GPU alone")
    add("--card", default="cuda:0", help="one term for the card, which takes :mem=")
    add("--half", default="cuda:0:units=64", help="the selector for half of the card")
    options = parser.parse_args()
    if options.repeat < 1 or not options.limit > 0:
        parser.error("--repeat and --limit must be above 0")
    return options


def main(kinds: list[Kind], description: str) -> None:
    jobs = list(dict.fromkeys(job for _, _, own in kinds for job in own))
    names = list(dict.fromkeys(name for name, _, _ in kinds))
    start, bench = time.perf_counter(), Bench(read_options(names + jobs, description), jobs)
    about = in_c("about", f"--devices={bench.options.all}", seconds=120)
    print(f"{', '.join(about['library'])} on {'; '.join(about['device'])}\n")
    print_cells(HEADINGS)
    print_cells(["---"] * len(HEADINGS))
    rows: list[Row] = []
    for group in chosen_rows(bench, kinds):
        try:
            for row in group:
                rows.append(row)
                print_cells(row.cells())
        except Unmeasured:
            pass
        if bench.options.save:
            save(bench.options.save, about, rows, bench)
    verdicts = [row.is_met for row in rows if row.target]
    print(
        f"\n{verdicts.count(True)} of {len(verdicts)} targets met, and {len(bench.failures)} failures, in",
        f"{time.perf_counter() - start:.0f} s. A run is stopped after {bench.options.limit:g} s.",
    )
    sys.exit(1 if bench.failures else 0)


if __name__ == "__main__":
    main(KINDS, __doc__)
