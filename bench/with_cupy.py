"""The same kernels through CuPy, where it is installed: copy, run, copy."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from workloads import Job

AS_CUDA = """
#define kernel extern "C" __global__
#define uint unsigned
#define ALONG(axis) ((size_t)blockIdx.axis * blockDim.axis + threadIdx.axis)
#define get_global_id(d) (d ? ALONG(y) : ALONG(x))
"""


def has_cupy() -> bool:
    return importlib.util.find_spec("cupy") is not None


def bind_cupy(job: Job) -> Callable[[], None]:
    """Buffers are made here, once. The sizes of the full workloads divide into these blocks."""
    cupy = import_module("cupy")
    kernel = cupy.RawKernel(AS_CUDA + job.source.replace("global ", ""), job.name, ("-default-device",))
    kernel.compile()
    block = tuple(np.gcd(job.over.size, [256] if len(job.over.size) == 1 else [32, 8]).tolist())
    grid = tuple(size // each for size, each in zip(job.over.size, block))
    args: list[Any] = [cupy.empty(a.shape, a.dtype) if isinstance(a, np.ndarray) else a for a in job.args]

    def run() -> None:
        for i in job.inputs:
            args[i].set(job.args[i])
        kernel(grid, block, tuple(args))
        args[job.output].get(out=job.result)

    return run
