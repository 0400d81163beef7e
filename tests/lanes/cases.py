"""Runs small kernels on Yoke's own devices, split over several, and in chunks on an OpenCL 1.2 driver."""

from __future__ import annotations

import os
import subprocess
import tempfile
import unittest
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from library import BUILD, Argument, Context, Program, Range, last_report

OWN, DRIVER = os.environ.get("YOKE_TEST_DEVICES", "cpu,sim,sim"), "portable"
os.environ.setdefault("POCL_WORK_GROUP_METHOD", "loops")  # which compiles faster


class Cases(unittest.TestCase):
    def programs(self, source: str, options: str = "", on_driver: bool = True) -> Iterator[Program]:
        for self.selector in [OWN, *[DRIVER] * on_driver]:
            with Context(self.selector) as context, Program(context, source, options) as program:
                yield program

    def launch(self, program: Program, kernel: str, over: Range, *args: Argument) -> str:
        """Returns why it ran whole, or nothing."""
        program.bind(kernel, over, args, chunks=3)()
        report = last_report()
        why = (report.why_whole or b"").decode()
        self.assertNotIn("only the driver", why)
        for i in range(report.device_count):
            self.assertIsNone(report.devices[i].contents.why_stand_in)
        return why

    def same(self, got: np.ndarray, wanted: Sequence | np.ndarray, what: str = "") -> None:
        np.testing.assert_array_equal(got, wanted, f"{what} on {self.selector}")

    def build_for_cuda(self, source: str, *options: str) -> None:
        """With the real NVRTC, for a mock card."""
        libraries = f"{BUILD.resolve()}/tests/backends:{os.environ.get('LD_LIBRARY_PATH', '')}"

        def yoke(*args: str | Path) -> str:
            command = [BUILD / "yoke", *args, "--devices", "cuda:0"]
            done = subprocess.run(
                command, capture_output=True, text=True, env={**os.environ, "LD_LIBRARY_PATH": libraries}
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            return done.stdout

        if "with NVRTC" not in yoke("devices"):
            self.skipTest("it needs NVRTC")
        with tempfile.TemporaryDirectory() as scratch:
            (given := Path(scratch) / "k.cl").write_text(source)
            (printed := Path(scratch) / "k.cu").write_text(yoke("check", given, *options, "--emit", "cuda"))
            yoke("check", printed)
