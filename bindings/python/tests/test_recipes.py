"""Runs the Python in the docs, each block of which checks its own answer."""

import re
import unittest
from functools import partial
from pathlib import Path
from unittest import mock

from common import Case
from yoke import Devices

DOCS = Path(__file__).resolve().parents[3] / "docs"


class Docs(Case):
    def test_each_block_runs(self):
        blocks = [
            block for page in DOCS.glob("*.md") for block in re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
        ]
        self.assertGreaterEqual(len(blocks), 7)
        for selector in ("all", "sim,sim"):
            for block in blocks:
                self.assertIn("\nassert ", block)
                with self.subTest(selector=selector, block=block), mock.patch("yoke.open", partial(Devices, selector)):
                    exec(block, {})


if __name__ == "__main__":
    unittest.main()
