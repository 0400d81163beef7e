#!/usr/bin/env python3
"""Draws the times that `run.py --parts large --save TIMES.json` wrote. Needs Matplotlib."""

import argparse
import json
from importlib import import_module
from pathlib import Path

TITLES = {"black_scholes": "Black-Scholes", "mandelbrot": "Mandelbrot", "nbody": "n-body"}
WAYS = {"plain OpenCL": "#b8b8b8", "CuPy": "#707070", "Yoke, all": "#1f6fd0"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path)
    parser.add_argument("picture", type=Path, help="such as chart.svg")
    options = parser.parse_args()
    run = json.loads(options.times.read_text())

    plot = import_module("matplotlib.pyplot")
    plot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "yoke", "font.size": 10})
    figure, axes = plot.subplots(figsize=(8, 4.2), layout="constrained")
    for row, (way, colour) in enumerate(WAYS.items()):
        bars = [(at, 1e3 * times[way]) for at, times in enumerate(run["seconds"].values()) if way in times]
        if bars:
            places, lengths = [at + 0.27 * (row - 1) for at, _ in bars], [ms for _, ms in bars]
            label = "Yoke, on all devices" if way.startswith("Yoke") else f"{way}, on the GPU"
            axes.bar_label(axes.barh(places, lengths, 0.25, color=colour, label=label), fmt="%.0f", padding=3)
    axes.set_yticks(range(len(run["seconds"])), [TITLES.get(name, name) for name in run["seconds"]])
    axes.invert_yaxis()
    axes.set_xlabel("ms from malloc memory to malloc memory; shorter is better")
    axes.set_title(run["machine"], loc="left", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="center right")
    figure.savefig(options.picture, metadata={"Date": None} if options.picture.suffix == ".svg" else None)


if __name__ == "__main__":
    main()
