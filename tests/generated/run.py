"""Holds the footprint analysis to Yoke's first promise, on generated kernels: the same answer as one plain launch.

    PYTHONPATH=bench YOKE_BUILD=build python3 tests/generated/run.py --first 0 --count 10000

A seed always gives the same kernel and launches, so a run can be resumed or repeated by its range.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from multiprocessing.connection import Connection

from case import Case
from kernels import generate
from regressions import REGRESSIONS

CASES_IN_A_PROCESS = 500
MOST_SECONDS = 120  # for one case, which may wait for its program to compile


def work(cases: Sequence[Case], options: argparse.Namespace, cache: str, results: Connection) -> None:
    os.environ.update(YOKE_CACHE="off", POCL_CACHE_DIR=cache)
    os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")  # or it compiles again for each local size
    os.environ.setdefault("POCL_WORK_GROUP_METHOD", "loops")  # no time spent on vectorising
    from compare import Comparer  # loads the drivers, which must not happen before the fork

    comparer = Comparer(options.driver_options)
    for start in range(0, len(cases), options.batch):
        for fault in comparer.faults(cases[start : start + options.batch]):
            results.send((fault, comparer.tally))
            comparer.tally.clear()


def run_some(cases: Sequence[Case], options: argparse.Namespace, tally: Counter[str]) -> int:
    """In a child process, so that a crash fails only one case. Returns how many it got through."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    done = 0
    with tempfile.TemporaryDirectory() as cache:
        child = multiprocessing.get_context("fork").Process(target=work, args=(cases, options, cache, sender))
        child.start()
        sender.close()
        for case in cases:
            try:
                fault, counts = receiver.recv() if receiver.poll(MOST_SECONDS) else ("it hung", None)
            except EOFError:
                fault, counts = "the process died", None
            done += 1
            tally.update(counts)
            tally["failed" if fault else "passed"] += 1
            if fault:
                print(f"FAILED {case.name}: {fault}\n{case.arrays}\n{case.source}", flush=True)
            if counts is None:
                break
        child.kill()
        child.join()
    return done


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--launches", type=int, default=6, help="of each kernel, with other sizes, scalars and cuts")
    parser.add_argument("--batch", type=int, default=50, help="kernels in a program")
    parser.add_argument("--driver-options", default="", help="such as -cl-opt-disable, to rule out the compiler")
    parser.add_argument("--regressions", action="store_true", help="first run the kernels that once went wrong")
    options = parser.parse_args()

    tally: Counter[str] = Counter()
    pending = list(REGRESSIONS) if options.regressions else []
    seed, end = options.first, options.first + options.count
    while pending or seed < end:
        seeds = range(seed, min(seed + CASES_IN_A_PROCESS - len(pending), end))
        pending += [generate(each, options.launches) for each in seeds]
        seed = seeds.stop
        del pending[: run_some(pending, options, tally)]
        classes = ", ".join(f"{tally[name]} {name}" for name in ("window", "shared", "merged", "reduced", "whole"))
        print(
            f"Before seed {max(seed - len(pending), options.first)}: {tally['failed']} failed. "
            f"{tally['launches']} launches, {tally['split']} split. Arrays: {classes}",
            flush=True,
        )
    print(f"{tally['passed']} passed, {tally['failed']} failed")
    return 1 if tally["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
