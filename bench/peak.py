"""Holds `yoke bench` to clpeak, on each OpenCL device. Exits with 1 if a figure is more than 10% off."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

YOKE = Path(os.environ.get("YOKE_BUILD", Path(__file__).resolve().parent.parent / "build")) / "yoke"
TOLERANCE = 0.1

# Yoke's figure: clpeak's option, its section, and the entries that count, of which the best is taken. Its reads and
# writes are of pageable memory; only its mapping moves page-locked memory, as Yoke does.
FIGURES: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "single_gflops": ("compute-sp", "single_precision_compute", ("float",)),
    "double_gflops": ("compute-dp", "double_precision_compute", ("double",)),
    "memory_gbps": ("global-bandwidth", "global_memory_bandwidth", ("float",)),
    "up_gbps": ("transfer-bandwidth", "transfer_bandwidth", ("enqueuewritebuffer", "enqueueunmap")),
    "down_gbps": ("transfer-bandwidth", "transfer_bandwidth", ("enqueuereadbuffer", "enqueuemapbuffer")),
    "queued_us": ("kernel-latency", "kernel_launch_latency", ("kernel_launch_latency",)),
}


def yoke_bench(selector: str) -> list[dict[str, Any]]:
    done = subprocess.run([YOKE, "bench", "--json", "--devices", selector], stdout=subprocess.PIPE, check=False)
    if not done.stdout:
        sys.exit(done.returncode)
    devices: list[dict[str, Any]] = json.loads(done.stdout)["devices"]
    return devices


def clpeak(options: list[str]) -> list[ElementTree.Element]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clpeak.xml"
        done = subprocess.run(["clpeak", *options, "--xml-file", path], capture_output=True, text=True, check=False)
        devices = list(ElementTree.parse(path).iter("device")) if not done.returncode else []
    if not devices:
        sys.exit(f"clpeak measured no device:\n{done.stdout}{done.stderr}")
    return devices


def entries(device: ElementTree.Element, figure: str) -> dict[str, float]:
    _, section, wanted = FIGURES[figure]
    found = (entry for part in device.iter(section) for entry in part.iter())
    return {e.tag: float(e.text) for e in found if e.tag.startswith(wanted) and e.text and e.text.strip()}


def compare(ours: dict[str, Any], theirs: ElementTree.Element) -> bool:
    print(f"\n{ours['id']}  {ours['name']}\n{'':14} {'Yoke':>10} {'clpeak':>10}  ratio  of clpeak's")
    agrees = not ours["error"]
    for figure in FIGURES:
        found = entries(theirs, figure)
        if not ours[figure] or not any(found.values()):
            continue
        best = max(found.values())
        ratio = ours[figure] / best
        is_close = abs(ratio - 1) <= TOLERANCE
        agrees &= is_close
        detail = ", ".join(f"{tag} {value:.4g}" for tag, value in found.items())
        print(f"{figure:14} {ours[figure]:10.2f} {best:10.2f}  {ratio:4.2f}{' ' if is_close else '!'}  {detail}")
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", type=int, help="clpeak's number for the only platform to measure")
    parser.add_argument("--device", type=int, help="and for the only device of it")
    parser.add_argument("--devices", default="opencl", help="Yoke's selector; 'cuda' compares a card's CUDA route")
    parser.add_argument("--skip", action="append", default=[], choices=sorted({f[0] for f in FIGURES.values()}))
    args = parser.parse_args()

    measured = yoke_bench(args.devices)
    options = {f"--{FIGURES[f][0]}" for f in FIGURES if FIGURES[f][0] not in args.skip and any(d[f] for d in measured)}
    if not options:
        sys.exit("there is nothing to compare")
    picks = [
        word
        for name in ("platform", "device")
        if vars(args)[name] is not None
        for word in (f"--{name}", str(vars(args)[name]))
    ]
    references: dict[str, ElementTree.Element] = {}
    for option in sorted(options):
        # By the host's clock, its first map also counts the time to page-lock the buffer, which halves the mean.
        timer = ["--use-event-timer"] if option == "--transfer-bandwidth" else []
        for device in clpeak([*picks, option, *timer]):
            references.setdefault(device.attrib["name"].strip(), ElementTree.Element("device")).append(device)
    verdicts = [compare(ours, references[ours["name"]]) for ours in measured if ours["name"] in references]
    if not verdicts:
        sys.exit(f"no device is in both: Yoke has {[d['name'] for d in measured]}, and clpeak {list(references)}")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
