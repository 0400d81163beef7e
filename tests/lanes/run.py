"""Holds the lowering to plain OpenCL's answers, on generated kernels that diverge, wait and use every kind of memory.

    PYTHONPATH=bench YOKE_BUILD=build python3 tests/lanes/run.py --count 500 --builds avx512,avx2:clang

A seed always gives the same kernel and launches. --print shows the kernel.
"""

from __future__ import annotations

import argparse
import os
import platform
import shutil
import signal
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from programs import Program

MOST_SECONDS, SKIPPED = 300, 77

# The flags for the CPU device's compiler, and the features that the processor then needs.
INSTRUCTION_SETS = {
    "native": ("", set()),
    "avx512": ("-march=skylake-avx512", {"avx512f", "avx512vl", "avx512bw", "avx512dq", "avx512cd"}),
    "avx2": ("-march=haswell", {"avx2", "fma", "bmi2"}),
    "portable": ("-march=x86-64" if platform.machine() == "x86_64" else "", set()),
}


def usable_builds(names: str) -> dict[str, dict[str, str]]:
    features, builds = set(Path("/proc/cpuinfo").read_text().split()), {}
    for name in names.split(","):
        instructions, _, compiler = name.partition(":")
        flags, needs = INSTRUCTION_SETS[instructions]
        if missing := needs - features:
            print(f"Skipping {name}: this processor lacks {', '.join(sorted(missing))}")
        elif compiler and not shutil.which(compiler):
            print(f"Skipping {name}: {compiler} is not installed")
        else:
            builds[name] = {
                "YOKE_CC": compiler or os.environ.get("YOKE_CC", ""),
                "YOKE_CFLAGS": f"{os.environ.get('YOKE_CFLAGS', '')} {flags}",
            }
    return builds


@cache
def comparer():
    from compare import Comparer  # loads the drivers, which only the child may do

    return Comparer(options.devices, options.reference, builds)


def faults(seed: int) -> list[str]:
    signal.alarm(MOST_SECONDS)
    names = list(builds)
    return comparer().faults(seed, options.launches, [names[seed % len(names)]] if options.in_turn else names)


def count_failures(seeds: range) -> int:
    """In a child process, so that a crash fails only one kernel."""
    failed, child = 0, ProcessPoolExecutor(1, get_context("fork"))
    for seed in seeds:
        try:
            found = child.submit(faults, seed).result()
        except BrokenProcessPool:
            found, child = ["the process died or hung"], ProcessPoolExecutor(1, get_context("fork"))
        for fault in found:
            print(f"FAILED seed {seed}: {fault}", flush=True)
        failed += bool(found)
        if (seed + 1) % 25 == 0:
            print(f"Up to seed {seed}: {failed} failed", flush=True)
    child.shutdown()
    return failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--devices", default="cpu", metavar="SELECTOR")
    parser.add_argument("--reference", default="", help="the start of the name of the device for plain OpenCL")
    parser.add_argument("--builds", default="native", help=f"of {', '.join(INSTRUCTION_SETS)}; each may add :COMPILER")
    parser.add_argument("--in-turn", action="store_true", help="each kernel gets only one of the builds")
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--launches", type=int, default=6, help="of each kernel, with other sizes and data")
    parser.add_argument("--print", type=int, metavar="SEED")
    options = parser.parse_args()
    if options.print is not None:
        sys.exit(print(Program(options.print).source))
    if not (builds := usable_builds(options.builds)):
        sys.exit(SKIPPED)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(YOKE_CACHE="off", POCL_CACHE_DIR=scratch)
        os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")  # or it compiles again for each local size
        os.environ.setdefault("POCL_WORK_GROUP_METHOD", "loops")
        failures = count_failures(range(options.first, options.first + options.count))
    print(f"{options.count - failures} passed, {failures} failed")
    sys.exit(1 if failures else 0)
