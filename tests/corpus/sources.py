"""The sources that the front end is held to: our own small cases, and the corpus."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packages import fetch
from piglit_format import find_program_tests, read_program_test

CASES = Path(__file__).parent / "cases"

# pyFAI and silx join their files in Python, and drop this header, which only serves an editor.
EDITOR_HEADER = re.compile(r'#include "for_eclipse.h"')
JOINED_AFTER = {
    "ocl_azim_CSR": ["preprocess", "memset"],
    "ocl_azim_LUT": ["preprocess", "memset"],
    "ocl_histo": ["preprocess"],
    "peak_finder": ["preprocess", "memset", "ocl_azim_CSR"],
    "peakfinder8": ["preprocess", "memset", "ocl_azim_CSR", "peak_finder"],
    "separate": ["bitonic"],
    "sigma_clip": ["bitonic", "separate"],
    "medfilt": ["bitonic"],
}
SIZES = "NBINS=1000 BINS=1000 NIMAGE=65536 WORKGROUP_SIZE=64 NLUT=32 ON_CPU=0 EPS=1e-6f POS_SIZE=8192 SIZE=1024 NN=64"
SIZES += " IMAGE_DIMS=2 FILTER_DIMS=1 IMAGE_WIDTH=512 DTYPE=float IDX_DTYPE=int"


@dataclass
class Source:
    name: str
    text: str
    options: list[str] = field(default_factory=list)

    def save(self, folder: Path) -> Path:
        path = folder / "source.cl"
        path.write_bytes(self.text.encode())
        return path


def own_cases(name: str) -> Iterator[Source]:
    """Each starts with a line `//// its name`."""
    _, *parts = re.split(r"^//// (.*)\n", (CASES / name).read_text(), flags=re.M)
    for title, text in zip(parts[::2], parts[1::2]):
        yield Source(title, text, ["-I", str(CASES / "include"), "-I", str(CASES / "include/second")])


def joined_sources(folder: Path, double_word: Path) -> Iterator[Source]:
    for path in sorted(folder.rglob("*.cl")):
        parts = [double_word, *(folder / f"{stem}.cl" for stem in JOINED_AFTER.get(path.stem, [])), path]
        text = EDITOR_HEADER.sub("", "\n".join(part.read_text() for part in dict.fromkeys(parts)))
        yield Source(f"{folder.parents[1].name}/{path.name}", text, [f"-D{size}" for size in SIZES.split()])


def corpus() -> Iterator[Source]:
    darktable, silx = fetch("darktable"), fetch("python3-silx")
    for path in sorted(darktable.glob("*.cl")):
        yield Source(f"darktable/{path.name}", path.read_text(), ["-I", str(darktable)])
    for folder in (fetch("python3-pyfai"), silx):
        yield from joined_sources(folder, silx / "doubleword.cl")
    for path in find_program_tests(fetch("piglit")):
        test = read_program_test(path)
        yield Source(f"piglit/{path.name}", test.source, test.options)
