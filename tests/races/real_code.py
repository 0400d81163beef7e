"""`yoke check` finds no race in real code."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from packages import BUILD
from sources import corpus

kernels, warnings = 0, []
with tempfile.TemporaryDirectory() as scratch:
    for source in corpus():
        if source.name.startswith("piglit/") and not re.search("get_(local|group)_id", source.text):
            continue
        command = [BUILD / "yoke", "check", "--devices", "cpu", source.save(Path(scratch)), *source.options]
        lines = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout.splitlines()
        kernels += sum(line.startswith("kernel ") for line in lines)
        warnings += [f"{source.name}: {line}" for line in lines if "has a race" in line]
print(*warnings, f"{kernels} kernels, {len(warnings)} warnings", sep="\n")
sys.exit(1 if warnings or kernels < 500 else 0)
