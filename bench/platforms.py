#!/usr/bin/env python3
"""Times the plain OpenCL programs of bench/opencl on a driver's own platform and under `yoke exec`, and prints a table
in Markdown. Each run is a new process, and the first has empty caches. The exit status is 1 if two results differ."""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from typing import NamedTuple

from library import BUILD

PROGRAMS = ["clusters", "alignment", "search", "life", "frames", "resize", "resize_kept", "blur", "blur_kept"]
CACHES = ["YOKE_CACHE", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"]


class Run(NamedTuple):
    ms: float
    set_up_ms: float
    checksum: str


def runs_of(command: list[str], repeat: int) -> list[Run]:
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {name: f"{folder}/{name}" for name in CACHES}
        lines = [subprocess.check_output(command, env=env, text=True).split() for _ in range(1 + repeat)]
    return [Run(1e3 * float(seconds), 1e3 * float(set_up), checksum) for seconds, set_up, checksum in lines]


def agrees(one: Run, other: Run) -> bool:
    """Samples of pixels may be one apart, since a GPU's filter has weights of 8 bits."""
    pairs = list(zip(one.checksum.split(","), other.checksum.split(",")))
    return all(abs(int(a) - int(b)) <= (len(pairs) > 1) for a, b in pairs)


def figures(runs: list[Run]) -> list[float]:
    later = runs[1:]
    return [
        statistics.median(r.ms for r in later),
        statistics.median(r.ms + r.set_up_ms for r in later),
        runs[0].ms + runs[0].set_up_ms,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--peer", default="NVIDIA", help="part of the other platform's name")
    parser.add_argument("--devices", default="all", help="Yoke's selector")
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=PROGRAMS)
    parser.add_argument(
        "--repeat", type=int, choices=range(1, 100), default=3, metavar="N", help="runs after the first"
    )
    parser.add_argument("--divide", choices=["1", "2", "4", "8", "16"], default="1", help="shrink the work")
    options = parser.parse_args()
    program, prefix = str(BUILD / "bench_opencl"), [str(BUILD / "yoke"), "exec", "--devices", options.devices]
    print(f"Each cell has {options.peer}'s ms, Yoke's ms, and Yoke's speed over the other's.\n")
    print("| program | first write to last read | with the context and the build | the same, with empty caches |")
    print("|---|---|---|---|")
    agree = True
    for name in options.only:
        theirs = runs_of([program, name, options.peer, options.divide], options.repeat)
        ours = runs_of([*prefix, program, name, "Yoke", options.divide], options.repeat)
        is_same = all(agrees(run, theirs[0]) for run in theirs + ours)
        cells = [f"{a:,.0f} / {b:,.0f}: {a / b:.2f}" for a, b in zip(figures(theirs), figures(ours))]
        print(f"| {name} | {' | '.join(cells)} |{'' if is_same else ' **the results differ**'}", flush=True)
        agree &= is_same
    sys.exit(not agree)


if __name__ == "__main__":
    main()
