"""Real OpenCL C and a second driver, from Debian's packages. They are unpacked, never installed."""

from __future__ import annotations

import os
import subprocess
import tempfile
from pathlib import Path

BUILD = Path(os.environ.get("YOKE_BUILD", Path(__file__).parents[2] / "build"))
ROOT = Path(os.environ.get("YOKE_CORPUS", BUILD / "corpus"))
FOLDERS = {
    "piglit": "usr/lib/*/piglit",
    "darktable": "usr/share/darktable/kernels",
    "python3-pyfai": "usr/lib/python3/dist-packages/pyFAI/resources/openCL",
    "python3-silx": "usr/lib/python3/dist-packages/silx/resources/opencl",
    "python-pyopencl-doc": "usr/share/doc/python-pyopencl-doc/examples",
    "mesa-opencl-icd": "usr/lib/*/libRusticlOpenCL.so.1.*",
}


def download(package: str, folder: Path) -> None:
    if not subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, capture_output=True).returncode:
        return
    # A new machine has no package lists, or stale ones. Lists of our own need no root.
    (folder / "lists/partial").mkdir(parents=True)
    apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={folder / 'lists'}", "-o", f"Dir::Cache={folder / 'cache'}"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "download", package], cwd=folder, check=True)


def fetch(package: str) -> Path:
    """The folder with the package's kernels."""
    if not any(ROOT.glob(FOLDERS[package])):
        ROOT.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=ROOT) as scratch:
            download(package, Path(scratch).resolve())
            subprocess.run(["dpkg", "-x", *Path(scratch).glob("*.deb"), scratch], check=True)
            # Moved into place last, so that an interrupted run leaves nothing that looks complete.
            [unpacked] = Path(scratch).glob(FOLDERS[package])
            target = ROOT / unpacked.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            unpacked.rename(target)
    return next(ROOT.glob(FOLDERS[package])).resolve()


if __name__ == "__main__":
    for name in FOLDERS:
        print(fetch(name))
