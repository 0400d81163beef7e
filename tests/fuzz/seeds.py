"""Writes a target's first inputs, taken from the other tests: seeds.py TARGET FOLDER."""

from __future__ import annotations

import io
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
sys.path += [str(TESTS / "generated"), str(TESTS / "lanes"), str(ROOT / "bench")]


def test_texts() -> Iterator[str]:
    return (path.read_text() for path in sorted(TESTS.rglob("test_*")) if path.suffix in (".c", ".py"))


def functions_after(start: str) -> Iterator[str]:
    for text in test_texts():
        for found in re.finditer(start + r"[^;{]*\{", text):
            end, depth = found.end(), 1
            while depth and end < len(text):
                depth += (text[end] == "{") - (text[end] == "}")
                end += 1
            yield text[found.start() : end]


def source() -> Iterator[str]:
    from case import program_of
    from kernels import generate
    from programs import Program
    from regressions import REGRESSIONS

    for path in sorted((TESTS / "corpus/cases").glob("*.txt")):
        yield from re.split(r"^//// .*\n", path.read_text(), flags=re.M)[1:]
    for line in (TESTS / "corpus/cases/constants.txt").read_text().splitlines():
        yield f"kernel void k(global long *a) {{ a[get_global_id(0) + (long)({line})] = 1; }}"
    yield from (path.read_text() for folder in ("bench", "examples", "tests") for path in (ROOT / folder).rglob("*.cl"))
    yield from functions_after("kernel void")
    yield from (program_of([case]) for case in [*REGRESSIONS, *(generate(seed, 1) for seed in range(60))])
    yield from (Program(seed).source for seed in range(10))


def spirv() -> Iterator[bytes]:
    translator = shutil.which("llvm-spirv-14")
    if not translator:
        return print("Without llvm-spirv-14, SPIR-V has only the seeds in inputs/.")
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted((ROOT / "bench/kernels").glob("*.cl")):
            flags = ["-c", "-target", "spir64", "-emit-llvm", "-O0", "-fno-discard-value-names"]
            subprocess.run(["clang-14", *flags, path, "-o", f"{scratch}/k.bc"], check=True)
            subprocess.run([translator, f"{scratch}/k.bc"], check=True)
            yield Path(scratch, "k.spv").read_bytes()


def built() -> Iterator[str | bytes]:
    yield from spirv()
    for text in functions_after(r"(__global__|\.entry)"):
        count = text.partition("{")[0].count(",") + 1
        yield re.sub(r"\w+(?=\s*\()", f"k{count}", text, count=1)


def selector() -> Iterator[str]:
    for text in test_texts():
        yield from re.findall(r'"(-?(?:all|sim|cpu|gpu|cuda|opencl|D|I|cl-)[^"\n]*)"', text)


def npy() -> Iterator[bytes]:
    arrays = [np.arange(6).astype(code) for code in ("u1", "?", "i2", ">i4", "u8", "f2", "f4", "c16", "U2", "i4,f4")]
    arrays.append(np.zeros(2, np.dtype([("a", "S3"), ("b", [("x", ">f4", 3), ("y", "?")], 2)], align=True)))
    for array in [*arrays, np.zeros((2, 3), order="F"), np.zeros((0, 3)), np.array(1.0)]:
        for version in (1, 0), (2, 0), (3, 0):
            file = io.BytesIO()
            np.lib.format.write_array(file, array, version)
            yield file.getvalue()


if __name__ == "__main__":
    target, folder = sys.argv[1:]
    for number, seed in enumerate({"source": source, "built": built, "selector": selector, "npy": npy}[target]()):
        Path(folder, f"seed-{number}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
