"""Reads piglit's program tests: a [config] section and [test] sections, in a file of their own or in a comment."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

LANE_TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "long": "i8", "ulong": "u8",
    "half": "f2", "float": "f4", "double": "f8",
}  # fmt: skip
ARGUMENT = re.compile(r"(\d+) (buffer )?([a-z]+)(\d*)(?:\[(\d+)\])? (repeat )?(.*?)(?: tolerance (\S+)( ulp)?)?")


@dataclass
class Value:
    index: int
    is_buffer: bool
    is_null: bool
    lanes: int
    data: np.ndarray  # a row for each element; a vector of three has four columns
    tolerance: float
    in_ulps: bool

    def mismatch(self, memory: np.ndarray) -> str | None:
        got = memory.view(self.data.dtype).reshape(self.data.shape)[:, : self.lanes].ravel()
        wanted = self.data[:, : self.lanes].ravel()
        if wanted.dtype.kind != "f":
            close = abs(got.astype(object) - wanted.astype(object)) <= self.tolerance
        else:
            with np.errstate(all="ignore"):
                unit = abs(np.spacing(wanted)).astype("f8") if self.in_ulps else 1
                close = abs(got.astype("f8") - wanted) <= self.tolerance * unit
            close |= (got == wanted) | (np.isnan(got) & np.isnan(wanted))
        at = np.argmin(close)
        return None if close[at] else f"argument {self.index} has {got[at]} at {at}, not {wanted[at]}"


def read_number(text: str, dtype: np.dtype) -> float:
    is_hex = "x" in text.lower()
    if dtype.kind == "f":
        return float.fromhex(text) if is_hex else float(text)
    return int(text, 16 if is_hex else 8 if re.fullmatch(r"-?0[0-7]+", text) else 10) % 2**64


def read_value(text: str) -> Value:
    index, buffer, lane, lanes, count, _, words, tolerance, ulps = ARGUMENT.fullmatch(" ".join(text.split())).groups()
    dtype, lanes, count = np.dtype(LANE_TYPES[lane]), int(lanes or 1), int(count or 1)
    data = np.zeros((count, 4 if lanes == 3 else lanes), dtype)
    if words.lower() == "random":
        data[:] = np.random.default_rng(1).integers(0, 100, data.shape)
    elif words.lower() != "null":
        numbers = np.array([read_number(word, dtype) for word in words.split()], "f8" if dtype.kind == "f" else "u8")
        with np.errstate(over="ignore"):
            data[:, :lanes] = np.resize(numbers.astype(dtype), (count, lanes))
    return Value(int(index), bool(buffer), words.lower() == "null", lanes, data, float(tolerance or 0), bool(ulps))


@dataclass
class Section:
    settings: dict[str, str] = field(default_factory=dict)
    arg_in: list[str] = field(default_factory=list)
    arg_out: list[str] = field(default_factory=list)

    def sizes(self, key: str, default: str = "") -> list[int]:
        words = self.settings.get(key, default).lower().replace("null", "").split()
        return [int(word) for word in words[: int(self.settings.get("dimensions", 1))]]

    @property
    def uses_images(self) -> bool:
        return any(text.split()[1] in ("image", "sampler") for text in self.arg_in + self.arg_out)


@dataclass
class ProgramTest:
    source: str
    options: list[str]
    tests: list[Section]


def read_sections(text: str) -> tuple[Section, list[Section]]:
    config, tests = Section(), []
    section = config
    for line in re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text)).splitlines():
        key, _, value = (part.strip() for part in line.partition(":"))
        if key == "[test]":
            tests.append(section := Section(dict(config.settings)))
        elif key in ("arg_in", "arg_out"):
            getattr(section, key).append(value)
        elif value:
            section.settings[key] = value
    return config, tests


def read_program_test(path: Path) -> ProgramTest:
    source = path.read_text(errors="replace")
    if path.suffix == ".cl":
        comment = re.search(r"/\*!(.*?)!\*/", source, re.S)
        config, tests = read_sections(comment[1] if comment else "")
    else:
        head, _, source = source.partition("\n[program source]")
        config, tests = read_sections(head)
        if "program_source_file" in config.settings:
            source = (path.parent / config.settings["program_source_file"]).read_text(errors="replace")
    options = [*shlex.split(config.settings.get("build_options", "")), "-I", str(path.parent)]
    return ProgramTest(source, options, tests)


def find_program_tests(piglit: Path) -> list[Path]:
    """Without the templates and the format's own description, which lie at the top of tests/cl."""
    paths = [*piglit.glob("tests/cl/program/**/*"), *piglit.glob("generated_tests/cl/**/*")]
    return [path for path in sorted(paths, reverse=True) if path.suffix in (".cl", ".program_test")]
