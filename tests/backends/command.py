"""The yoke command in a scratch folder."""

import json
import os
import subprocess
import sys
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
            errors="surrogateescape",
            timeout=120,
        )
        self.assertIn(done.returncode, np.atleast_1d(status), done.stderr)
        return done.stderr if status else done.stdout

    def yoke(self, *args, **options):
        return self.execute("yoke", *args, **options)

    def check_fault(self, device, **env):
        """Returns the message for a wild pointer there, after which the CPU has gone on."""
        message = self.execute(sys.executable, "-B", Path(__file__).resolve().with_name("fault.py"), device, **env)
        self.assertRegex(message, r"(?s)'wild'.*verify")
        return message

    def check_waiting_sleeps(self, device):
        """A spin would ask a mock millions of times. Sleeps bound the count however fast the machine is."""
        args = ["k.cl", "saxpy", "--global", "1", "a=2", "x=zeros:1", "y=zeros:1", "--devices", device]
        self.yoke("run", *args, MOCK_POLLS="polls")
        self.assertIn(int((self.folder / "polls").read_text()), range(2, 20000))

    def check_flows(self, file, *selectors):
        """Runs the file's kernel `advance` with kept arrays, and in a sequence, a pipeline and a pool."""
        for selector in selectors:
            with self.subTest(file=file, devices=selector):
                self.execute("tests/backends/whole_flows", file, selector)

    def launch(self, *args, save="y", **env):
        """Returns the saved array and the report."""
        self.yoke("run", *args, "--save", f"{save}=out.npy", "--report", "report.json", **env)
        return self.results()

    def results(self):
        return np.load(self.folder / "out.npy"), json.loads((self.folder / "report.json").read_text())
