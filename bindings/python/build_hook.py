"""Puts the C library into the wheel. It builds one, unless $YOKE_WHEEL_LIBRARY names a libyoke.so or a yoke.dll."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NEEDS = "cmake make gcc g++ opencl-c-headers libxxhash-dev libjansson-dev libxbyak-dev"


def build_library(folder: Path) -> Path:
    if sys.platform != "linux":
        sys.exit("pyyoke builds only on Linux. For Windows, install the wheel that bindings/python/pack makes there.")
    try:
        subprocess.run(
            [
                "cmake",
                "-S",
                Path(__file__).parent,
                "-B",
                folder,
                "-DCMAKE_C_FLAGS=-O2 -DNDEBUG",
                "-DCMAKE_CXX_FLAGS=-O2 -DNDEBUG",
            ],
            check=True,
        )
        subprocess.run(["cmake", "--build", folder, "--target", "yoke_library", "-j", str(os.cpu_count())], check=True)
    except (OSError, subprocess.CalledProcessError) as failure:
        sys.exit(f"{failure}\nYoke's library could not be built. On Debian or Ubuntu: sudo apt install {NEEDS}")
    return folder / "yoke/libyoke.so"


class Hook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.folder = Path(tempfile.mkdtemp())
        library = Path(os.environ.get("YOKE_WHEEL_LIBRARY") or build_library(self.folder))
        files = {library.resolve(): library.name}
        if library.suffix == ".dll":
            system = "win_amd64"
            files |= {path: f"licences/{path.name}" for path in library.parent.glob("libraries/licences/*")}
        else:  # It needs only the C library, so it runs wherever that is as new as here.
            name, release = platform.libc_ver()
            system = f"manylinux_{release.replace('.', '_')}" if name == "glibc" else "linux"
            system += f"_{platform.machine()}"
        build_data["force_include"] |= {str(path): f"yoke/{name}" for path, name in files.items()}
        build_data["pure_python"], build_data["tag"] = False, f"py3-none-{system}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.folder)
