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
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from programs import Program

MOST_SECONDS, SKIPPED = 300, 77

# The processor that the CPU device builds for, the lanes that its C has, and the features that it needs.
AVX2, AVX512 = {"avx2", "fma", "bmi2"}, {"avx512f", "avx512vl", "avx512bw", "avx512dq", "avx512cd"}
IS_X86 = platform.machine() == "x86_64"
INSTRUCTION_SETS = {
    "native": ("native", None, set()),
    "avx512": ("skylake-avx512", 16, AVX512),
    "avx2": ("haswell", 8, AVX2),
    "portable": ("x86-64" if IS_X86 else "native", 4, set()),
    "avx512_gathers": ("sapphirerapids", 16, AVX512),
    "avx2_gathers": ("alderlake", 8, AVX2),
}


def choose_build(build: str) -> int | None:
    """Yoke's own machine code, unless the build names a compiler. Returns the lanes that it must give."""
    instructions, _, compiler = build.partition(":")
    model, lanes, _ = INSTRUCTION_SETS[instructions]
    if not compiler:
        os.environ["YOKE_MARCH"] = model
        return 1 if model == "x86-64" else lanes
    os.environ.update(YOKE_CC=compiler, YOKE_CFLAGS=f"{os.environ.get('YOKE_CFLAGS', '')} -march={model}")
    return lanes


def is_usable(build: str) -> bool:
    instructions, _, compiler = build.partition(":")
    if missing := INSTRUCTION_SETS[instructions][2] - set(Path("/proc/cpuinfo").read_text().split()):
        print(f"Skipping {build}: this processor lacks {', '.join(sorted(missing))}")
    elif missing := compiler and not shutil.which(compiler):
        print(f"Skipping {build}: {compiler} is not installed")
    return not missing


@cache
def comparer(build: str):
    """Yoke reads its variables once in a process, so each build has a child of its own."""
    from compare import Comparer, lanes_of_cpu

    lanes = choose_build(build)
    assert not lanes or lanes_of_cpu() == lanes
    return Comparer(options.devices, options.reference)


def fault_in_child(build: str, seed: int) -> str | None:
    from library import YokeError

    signal.alarm(MOST_SECONDS)
    try:
        return comparer(build).fault(seed, options.launches)
    except YokeError as error:
        return str(error)


def run_build(build: str, seeds: range, tally: Counter[str]) -> None:
    """A crash fails only one kernel."""
    child = ProcessPoolExecutor(1, get_context("fork"))
    for done, seed in enumerate(seeds, 1):
        try:
            fault = child.submit(fault_in_child, build, seed).result()
        except BrokenProcessPool:
            fault, child = "the process died or hung", ProcessPoolExecutor(1, get_context("fork"))
        tally["failed" if fault else "passed"] += 1
        if fault:
            print(f"FAILED seed {seed} on {build}: {fault}", flush=True)
        if done % 25 == 0:
            print(f"{build}, up to seed {seed}: {tally['failed']} failed", flush=True)
    child.shutdown()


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
    if not (builds := list(filter(is_usable, options.builds.split(",")))):
        sys.exit(SKIPPED)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(YOKE_CACHE="off", POCL_CACHE_DIR=scratch)
        os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")  # or it compiles again for each local size
        os.environ.setdefault("POCL_WORK_GROUP_METHOD", "loops")
        seeds, tally = range(options.first, options.first + options.count), Counter()
        for turn, name in enumerate(builds):
            run_build(name, seeds[turn :: len(builds)] if options.in_turn else seeds, tally)
    print(f"{tally['passed']} passed, {tally['failed']} failed")
    sys.exit(1 if tally["failed"] else 0)
