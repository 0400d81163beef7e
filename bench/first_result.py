#!/usr/bin/env python3
"""Times a first result in a new process with empty caches, on the CPU device, its C route and OpenCL runtimes."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import library
import numpy as np
from cpu import CPU, YOKE, Peer, bind, find_peers
from library import Context, Range
from plain import PlainDevice
from workloads import WORKLOADS

VALUES, ITEMS, MOST_SECONDS = 16, 1024, 60
ALONE = "Yoke, no drivers"  # with an empty cache, Yoke loads each one that is installed to learn its devices


def hash_steps(operations: int) -> list[tuple[int, int, int, int, int]]:
    return [
        (i * 7 % VALUES, i + 1, (i + 1) * 7 % VALUES, (i * 5 + 3) % VALUES, i % 13 + 1) for i in range(operations // 4)
    ]


def hash_source(operations: int) -> str:
    """An unrolled hash, with four operations in each step."""
    start = "".join(f"uint v{i} = x[get_global_id(0)] + {i};\n" for i in range(VALUES))
    steps = "".join(f"v{a} = (v{a} ^ {k}u) * v{b} + (v{c} >> {by});\n" for a, k, b, c, by in hash_steps(operations))
    result = " ^ ".join(f"v{i}" for i in range(VALUES))
    return f"kernel void k(global uint *x) {{\n{start}{steps}x[get_global_id(0)] = {result};\n}}"


def time_in_this_process(device: str, operations: int) -> None:
    """From before the device is opened, or its driver loaded. Prints seconds and peak MB."""
    job, x = WORKLOADS["axpy"][0](64), np.arange(ITEMS, dtype="u4")
    source = hash_source(operations)
    with ExitStack() as stack:
        start = time.perf_counter()
        on: Peer = PlainDevice(device) if device else library
        if operations:
            bind(stack, on, source, "k", Range([ITEMS]), [x])()
        else:
            bind(stack, on, job.source, job.name, job.over, job.args)()
        seconds = time.perf_counter() - start
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    v = [np.arange(i, ITEMS + i, dtype="u4") for i in range(VALUES)]
    for a, k, b, c, by in hash_steps(operations):
        v[a] = (v[a] ^ np.uint32(k)) * v[b] + (v[c] >> np.uint32(by))
    if not operations:
        job.check(device or YOKE)
    elif not np.array_equal(x, np.bitwise_xor.reduce(v)):
        raise SystemExit(f"{device or YOKE} is wrong")
    print(seconds, peak / 1024)


def time_in_new_process(device: str, variables: dict[str, str], operations: int) -> tuple[float, ...]:
    words = [sys.executable, __file__, "--child", device, "--operations", str(operations)]
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"YOKE_CACHE": cache, "POCL_CACHE_DIR": cache} | variables
        try:
            return tuple(map(float, subprocess.check_output(words, env=env, timeout=MOST_SECONDS).split()))
        except subprocess.TimeoutExpired:
            return float("inf"), float("nan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operations", type=int, nargs="+", default=[0, 20_000, 200_000], help="of a hash; 0 is axpy")
    parser.add_argument("--peers-up-to", type=int, default=20_000, metavar="OPERATIONS")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child is not None:
        return time_in_this_process(options.child, options.operations[0])
    with Context("opencl") as context:
        names = [d.name.decode() for d in context.devices if d.kind == CPU]
    ways: dict[str, tuple[str, dict[str, str]]] = {
        YOKE: ("", {}),
        ALONE: ("", {"OCL_ICD_VENDORS": "/nowhere"}),
        "gcc": ("", {"YOKE_CC": "gcc"}),
    }
    ways |= {way: (name, {}) for way, name in zip(find_peers(), names)}
    for operations in options.operations:
        for way in ways if operations <= options.peers_up_to else [YOKE, ALONE]:
            rounds = options.rounds if way in (YOKE, ALONE) or not operations else 1
            seconds, peak = min(time_in_new_process(*ways[way], operations) for _ in range(rounds))
            print(f"{operations or 'axpy':>8} {way:16} {seconds * 1e3:10.1f} ms {peak:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
