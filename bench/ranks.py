#!/usr/bin/env python3
"""Runs `yoke run --mpi` on ranks of one machine, and checks the result (docs/benchmarks.md)."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from library import BUILD

RATES = [8e6, 4e6, 2e6, 1e6]
ITEMS = 30_000_000
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = [str(BUILD / "yoke"), "run", str(Path(__file__).parent.parent / "examples/saxpy.cl"), "saxpy", "--mpi"]
        run += ["--global", str(ITEMS), "a=2", f"x=range:0:{ITEMS}", f"y=zeros:{ITEMS}"]
        run += ["--save", f"y={folder}/y.npy", "--report", f"{folder}/report.json"]
        for rates in (RATES, RATES[::-1]):
            ranks = [word for rate in rates for word in (":", "-n", "1", *run, "--devices", f"sim:rate={rate:.0f}")]
            subprocess.run([*MPIRUN.split(), *ranks[1:]], check=True, capture_output=True)
            np.testing.assert_allclose(np.load(f"{folder}/y.npy"), 2.0 * np.arange(ITEMS), rtol=1e-6)
            report = json.loads(Path(folder, "report.json").read_text())
            crossed = sum(rank["bytes_up"] + rank["bytes_down"] for rank in report["ranks"])
            needed = 12 * sum(rank["items"] for rank in report["ranks"])
            print(
                f"the root at {rates[0] / 1e6:.0f}M: {ITEMS / sum(RATES) / report['seconds']:.3f} of the summed rates;",
                f"{crossed / needed:.3f} of the bytes that the ranges need",
            )


if __name__ == "__main__":
    main()
