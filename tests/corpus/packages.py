"""Real OpenCL C, from Debian's packages. They are unpacked, never installed."""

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
}


def fetch(package: str) -> Path:
    """The folder with the package's kernels."""
    if not any(ROOT.glob(FOLDERS[package])):
        ROOT.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=ROOT) as scratch:
            subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
            subprocess.run(["dpkg", "-x", *Path(scratch).glob("*.deb"), scratch], check=True)
            # Moved into place last, so that an interrupted run leaves nothing that looks complete.
            [unpacked] = Path(scratch).glob(FOLDERS[package])
            target = ROOT / unpacked.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            unpacked.rename(target)
    return next(ROOT.glob(FOLDERS[package])).resolve()
