"""Ways to time a job, each of which checks its result."""

from __future__ import annotations

import random
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np
from library import Context, Program, last_report
from workloads import Job

Run = Callable[[], None]
GPU = 1

# Enough for Yoke to have tried its line-ups and local sizes.
LEARNING_LAUNCHES = 32


def real_devices() -> list[tuple[str, str, bool]]:
    """Each one's selector and name, and whether it is a GPU."""
    with Context() as context:
        return [(d.id.decode(), d.name.decode(), d.kind == GPU) for d in context.devices]


def once(job: Job, run: Run) -> float:
    if job.start is not None:
        job.clear()
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def let_learn(job: Job, run: Run, most_seconds: float) -> None:
    start = time.perf_counter()
    for _ in range(LEARNING_LAUNCHES):
        if time.perf_counter() - start < most_seconds:
            once(job, run)


def first_and_later(job: Job, who: str, run: Run, learning_seconds: float = 0) -> tuple[float, float]:
    job.clear()
    first = once(job, run)
    job.check(who)
    if first > 1:
        return first, first
    let_learn(job, run, learning_seconds)
    later = [once(job, run) for _ in range(4 if first < 0.2 else 2)]
    job.clear()
    later.append(once(job, run))
    job.check(who)
    return first, statistics.median(later)


def split_of_last_launch() -> str:
    report = last_report()
    items = [report.devices[i].contents.items for i in range(report.device_count)]
    return "/".join(f"{100 * part / sum(items):.0f}" for part in items) + "%"


def yoke_times(job: Job, selector: str, locked: bool = False) -> tuple[float, float]:
    """A fresh context, so nothing is learnt yet."""
    with Context(selector) as context, Program(context, job.source) as program, ExitStack() as stack:
        program.build()
        if locked:
            stack.callback(setattr, job, "args", job.args)
            job.args = [context.locked_copy(a) if isinstance(a, np.ndarray) else a for a in job.args]
        run = program.bind(job.name, job.over, job.args)
        return first_and_later(job, selector, run, 1.5 if len(context.devices) > 1 else 0.6)


def medians_in_turn(job: Job, runs: dict[str, Run], seconds: float = 1) -> dict[str, float]:
    """Once learnt. The ways take turns at random, so drift hits them alike."""
    job.clear()
    longest = max(once(job, run) for run in runs.values())
    for way, run in runs.items():
        let_learn(job, run, 3 if way == "all" else 1)
    # A device that has idled is slow for a short launch or two.
    skipped, burst, least = (2, 4, 48) if longest < 0.01 else (0, 1, 41 if longest < 0.1 else 7 if longest < 1 else 1)
    times: dict[str, list[float]] = {way: [] for way in runs}
    start = time.perf_counter()
    while min(map(len, times.values())) < least or time.perf_counter() - start < seconds:
        for way, run in random.sample(list(runs.items()), len(runs)):
            times[way] += [once(job, run) for _ in range(skipped + burst)][skipped:]
    return {way: statistics.median(each) for way, each in times.items()}
