#!/usr/bin/env python3
"""Times the CPU device of yoke.exe, under Wine, beside Linux's, and checks results (docs/benchmarks.md)."""

from __future__ import annotations

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from cpu import SIZES
from library import BUILD, Local
from workloads import GROUP_WORKLOADS, WORKLOADS, Job

ROOT = Path(__file__).resolve().parent.parent
WINDOWS_BUILD = Path(os.environ.setdefault("YOKE_WINDOWS_BUILD", str(ROOT / "build-windows")))
COMMANDS = {"Linux": [BUILD.resolve() / "yoke"], "Windows": [ROOT / "tests/windows/wine", WINDOWS_BUILD / "yoke.exe"]}


def write_call(job: Job, folder: Path) -> list[str]:
    """Leaves the job's files in the folder, and gives the arguments that run it there."""
    (folder / "k.cl").write_text(job.source)
    params = re.findall(rf"void {job.name}\((.*?)\)\s*{{", job.source, re.DOTALL)[0].split(",")
    names = [re.findall(r"\w+", param)[-1] for param in params]
    call = ["run", "k.cl", job.name, "--devices", "cpu", "--report", "r.json", "--global"]
    call += [",".join(map(str, job.over.size))]
    call += ["--local", ",".join(map(str, job.over.local))] if job.over.local else []
    job.clear()
    for name, arg in zip(names, job.args):
        if isinstance(arg, np.ndarray):
            arg.tofile(folder / f"{name}.bin")
            call.append(f"{name}=raw:{name}.bin")
        else:
            call.append(f"{name}=local:{arg.count}" if isinstance(arg, Local) else f"{name}={arg!s}")
    for system, command in COMMANDS.items():
        run([*command, *call, "--save", f"{names[job.output]}=out.bin"], folder)
        job.result[:] = np.fromfile(folder / "out.bin", job.result.dtype)
        job.check(system)
    return call


def run(command: list[str | Path], folder: Path) -> float:
    """The last launch's seconds."""
    subprocess.run(command, cwd=folder, check=True, stderr=subprocess.DEVNULL, timeout=600)
    return float(json.loads((folder / "r.json").read_text())["seconds"])


def compare(label: str, job: Job, launches: int, rounds: int) -> list[float]:
    """Linux's time over Windows', for the first launch and for a later one."""
    ratios = []
    with tempfile.TemporaryDirectory() as name:
        call = write_call(job, Path(name))
        print(f"{label:16}", end="")
        for repeat in (1, launches):
            times = [
                [run([*command, *call, "--repeat", str(repeat)], Path(name)) for command in COMMANDS.values()]
                for _ in range(rounds)
            ]
            linux, windows = (statistics.median(each) for each in zip(*times))
            ratios.append(linux / windows)
            print(f"{linux * 1e3:10.3f} {windows * 1e3:10.3f} {ratios[-1]:6.2f}", end="")
    print(flush=True)
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    makers = {name: each[0] for name, each in {**WORKLOADS, **GROUP_WORKLOADS}.items()}
    print(f"{'ms':16}{'first: Linux':>10} {'Windows':>8} {'speed':>6}{'later: Linux':>13} {'Windows':>7} {'speed':>6}")
    ratios = [compare(name, makers[name](items), 4, rounds) for name, items in SIZES.items()]
    first, later = (statistics.geometric_mean(each) for each in zip(*ratios))
    print(f"geometric mean: {first:.2f} first, {later:.2f} later")
    for items in (1 << 10, 1 << 18):
        compare(f"axpy, {items}", makers["axpy"](items), 1000, rounds)


if __name__ == "__main__":
    main()
