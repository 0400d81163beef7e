"""Commands in a scratch folder whose name has a space."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["YOKE_BUILD"]).resolve()
ROOT = Path(__file__).resolve().parents[2]


class InScratch(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="yoke test ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def call(self, *args, fails=False, **env):
        """Returns all that it printed."""
        done = subprocess.run(
            args,
            cwd=self.folder,
            env=os.environ | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        self.assertEqual(done.returncode != 0, fails, done.stdout)
        return done.stdout
