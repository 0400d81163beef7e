"""The yoke command in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from library import BUILD

SAXPY = (
    "kernel void saxpy(float a, global const float *x, global float *y) { int i = get_global_id(0); y[i] += a * x[i]; }"
)


def need(is_there, what):
    """With YOKE_TEST_REQUIRE=cuda,spirv and so on, what is missing fails instead."""
    if not is_there and what in os.environ.get("YOKE_TEST_REQUIRE", "").split(","):
        raise AssertionError(f"this machine has no {what}")
    if not is_there:
        raise unittest.SkipTest(f"this machine has no {what}")


class WithCommand(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="yoke test ")
        self.addCleanup(scratch.cleanup)
        self.folder, self.env = Path(scratch.name), dict(os.environ)
        self.write("k.cl", SAXPY)

    def write(self, name, content):
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def execute(self, program, *args, status=0, **env):
        done = subprocess.run(
            [BUILD.resolve() / program, *args],
            cwd=self.folder,
            env=self.env | env,
            capture_output=True,
            text=True,
            timeout=120,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def yoke(self, *args, **options):
        return self.execute("yoke", *args, **options)

    def check_flows(self, file, *selectors):
        """Runs the file's kernel `advance` with kept arrays, and in a sequence, a pipeline and a pool."""
        for selector in selectors:
            with self.subTest(file=file, devices=selector):
                self.execute("tests/backends/whole_flows", file, selector)

    def launch(self, *args, save="y", **env):
        """Returns the saved array and the report."""
        self.yoke("run", *args, "--save", f"{save}=out.npy", "--report", "report.json", **env)
        return np.load(self.folder / "out.npy"), json.loads((self.folder / "report.json").read_text())
