"""Runs the front end and clang on one file, with the same extensions."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from packages import BUILD

EXTENSIONS = [
    f"cl_khr_{name}"
    for name in (
        "fp64", "fp16", "byte_addressable_store", "global_int32_base_atomics", "global_int32_extended_atomics",
        "local_int32_base_atomics", "local_int32_extended_atomics", "int64_base_atomics", "int64_extended_atomics",
        "3d_image_writes",
    )
]  # fmt: skip
CLANG = [
    os.environ.get("CLANG", "clang"), "-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-w",
    "-D__OPENCL_VERSION__=120", "-Xclang", "-cl-ext=-all,+" + ",+".join(EXTENSIONS),
]  # fmt: skip
FRONT_END = BUILD / "tests/corpus/front_end"
Result = subprocess.CompletedProcess


def run(command: Sequence[str | Path], text: str = "") -> Result:
    return subprocess.run(command, input=text, capture_output=True, text=True, errors="replace", timeout=300)


def clang(*args: str | Path, text: str = "") -> Result:
    return run([*CLANG, *args], text)


def front_end(mode: str, path: Path, options: Sequence[str]) -> Result:
    words = [*(f"-D{name}" for name in EXTENSIONS), *options]
    return run([FRONT_END, mode, path, shlex.join(words).replace("'", '"')])


def complaint(result: Result) -> str:
    lines = result.stderr.splitlines()
    return next((line for line in lines if "error" in line.lower()), f"exit {result.returncode} {result.stderr[:200]}")
