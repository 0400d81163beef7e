"""leave.py main|other: exits while a card starts for another thread's launches. The word says who opens the context."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from command import SAXPY
from library import Context, Program, Range

SELECTOR = "cpu,cuda:0"


def work(context):
    x = np.zeros(1 << 20, "f4")
    with context or Context(SELECTOR) as opened, Program(opened, SAXPY) as program:
        launch = program.bind("saxpy", Range([len(x)]), [np.float32(0), x, x.copy()])
        while "MOCK_LINGER" in os.environ and not Path("lingering").exists():
            launch()


with ThreadPoolExecutor() as other:
    other.submit(work, Context(SELECTOR) if sys.argv[1] == "main" else None).result()
