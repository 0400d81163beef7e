"""Launches of the kernels in kernels/library, at sizes for two cores. Their results are held to a peer's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from library import Argument, Array, Local, Range

M = 1 << 20
i4, u4, f4 = np.int32, np.uint32, np.float32
random = np.random.default_rng(1)


@dataclass
class Case:
    over: Range
    args: list[Argument]


def aligned(values: Array) -> Array:
    """The peers work in place only on memory that is aligned as their own is."""
    room = np.empty(values.nbytes + 4096, np.uint8)
    array: Array = room[-room.ctypes.data % 4096 :][: values.nbytes].view(values.dtype)
    array[:] = values.ravel()
    return array


def reals(count: int, dtype: Any = f4) -> Array:
    return aligned(random.random(count).astype(dtype))


def below(limit: int, count: int, dtype: Any = i4) -> Array:
    return aligned(random.integers(0, limit, count, dtype))


def zeros(count: int, dtype: Any = f4) -> Array:
    return aligned(np.zeros(count, dtype))


def pixels(count: int) -> Array:
    return below(256, count, np.uint8)


def near(rows: Array, reach: int) -> Array:
    return aligned((rows + random.integers(-reach, reach, rows.size)).clip(0, rows.max()).astype(i4))


def sparse(rows: int, least: int, most: int, dtype: Any) -> list[Argument]:
    lengths = random.integers(least, most + 1, rows)
    starts, columns = np.concatenate([[0], lengths.cumsum()]), near(np.repeat(np.arange(rows), lengths), 200)
    return [aligned(starts.astype(i4)), columns, reals(columns.size, dtype), reals(rows, dtype), zeros(rows, dtype)]


def square(n: int) -> list[Argument]:
    return [reals(n * n), reals(n * n), zeros(n * n), i4(n)]


def case(size: list[int], *args: Argument, local: list[int] | None = None) -> Case:
    return Case(Range(size, local or []), list(args))


# Each takes how many times larger the work is to be.
# fmt: off
FAMILIES: dict[str, dict[str, Callable[[int], Case]]] = {
    "image": {
        "grey": lambda s: case([8 * M * s], pixels(24 * M * s), pixels(8 * M * s)),
        "swap_channels": lambda s: case([8 * M * s], pixels(24 * M * s), pixels(24 * M * s)),
        "tone_curve": lambda s: case([16 * M * s], pixels(16 * M * s), pixels(16 * M * s), pixels(256)),
        "blur_bytes": lambda s: case([4096, 1024 * s], pixels(4 * M * s), pixels(4 * M * s), i4(4096), i4(1024 * s)),
        "sharpen_rgb": lambda s: case([4096, 1024 * s], pixels(12 * M * s), pixels(12 * M * s), i4(4096), i4(1024 * s)),
        "histogram": lambda s: case([8 * M * s], pixels(8 * M * s), zeros(256, u4)),
        "histogram_in_groups": lambda s: case(
            [16384 * s], pixels(8 * M * s), zeros(256, u4), i4(8 * M * s), local=[256]),
        "blend_bytes": lambda s: case([M * s], *(pixels(16 * M * s) for _ in range(3))),
        "yuv_to_rgba": lambda s: case(
            [4096, 1024 * s], pixels(4 * M * s), pixels(2 * M * s), pixels(16 * M * s), i4(4096)),
        "bilinear": lambda s: case([2048, 1024 * s], reals(8 * M * s), zeros(8 * M * s), i4(2048), f4(0.6875)),
        "blur_float4": lambda s: case([2048, 512 * s], reals(4 * M * s), zeros(4 * M * s), reals(9), i4(2048), i4(4)),
        "blur_down": lambda s: case(
            [1024 * s, 4096], reals(4 * M * s), zeros(4 * M * s), i4(4096), i4(1024 * s), Local(1280, 4),
            local=[1, 256]),
        "rows_first": lambda s: case([2000 * s, 2000], reals(4 * M * s), zeros(4 * M * s), i4(2048)),
        "running_sums": lambda s: case([2048 * s], reals(4 * M * s), zeros(4 * M * s), i4(2048)),
        "median": lambda s: case(
            [4000, 1000 * s], below(9999, 4 * M * s, np.uint16), zeros(4 * M * s, np.uint16), i4(4096)),
        "wrap_hue": lambda s: case([4 * M * s], reals(4 * M * s), zeros(4 * M * s)),
    },
    "sparse": {
        "sparse_rows": lambda s: case([M * s // 2], *sparse(M * s // 2, 4, 7, np.float64)),
        "sparse_rows_by_teams": lambda s: case([M * s], *sparse(M * s // 8, 16, 48, f4), local=[128]),
        "padded_rows": lambda s: case(
            [M * s // 2], near(np.tile(np.arange(M * s // 2), 8), 200), reals(4 * M * s), reals(M * s // 2),
            zeros(M * s // 2), i4(8)),
        "count_edges": lambda s: case([4 * M * s], below(M // 8, 4 * M * s), zeros(M // 8, i4)),
        "sum_by_atomics": lambda s: case([4 * M * s], below(M, 4 * M * s), zeros(1, i4)),
        "select_some": lambda s: case([4 * M * s], below(M, 4 * M * s), zeros(4 * M * s, i4), zeros(1, i4)),
        "move_particles": lambda s: case([M * s], reals(7 * M * s), f4(0.01)),
        "neighbour_forces": lambda s: case(
            [M * s // 8], reals(M * s // 2), near(np.tile(np.arange(M * s // 8), 32), 500), zeros(M * s // 2), i4(32)),
    },
    "sorting": {
        "bitonic_step": lambda s: case([4 * M * s], below(M, 8 * M * s, u4), u4(64), u4(4)),
        "sort_in_groups": lambda s: case([M * s], below(M, M * s, u4), zeros(M * s, u4), local=[256]),
        "scan_by_tree": lambda s: case(
            [2 * M * s], below(9, 4 * M * s), zeros(4 * M * s, i4), Local(512, 4), local=[256]),
        "count_digits": lambda s: case([32768 * s], below(M, 8 * M * s, u4), zeros(M * s // 2, u4), i4(256)),
        "search_sorted": lambda s: case(
            [M * s], aligned(np.sort(below(M, 65536))), below(M, M * s), zeros(M * s, i4), i4(65536)),
        "merge_runs": lambda s: case(
            [8192 * s], aligned(np.sort(below(M, 4 * M * s).reshape(-1, 256))), zeros(4 * M * s, i4), i4(256)),
        "sum_by_core": lambda s: case([2 * s], below(M, 8 * M * s), zeros(2 * s, i4), i4(4 * M), local=[1]),
        "scale_by_core": lambda s: case([4 * s], reals(8 * M * s), zeros(8 * M * s), i4(8 * M * s), local=[1]),
        "checksums": lambda s: case(
            [16384 * s], pixels(8 * M * s), below(1 << 32, 256, u4), zeros(16384 * s, u4), i4(512)),
        "hash_and_count": lambda s: case(
            [4 * M * s], below(1 << 63, 4 * M * s, np.uint64), zeros(4 * M * s, u4), np.uint64(1000003)),
    },
    "algebra": {
        "product_in_place": lambda s: case([side(s)] * 2, *square(side(s)), local=[32, 8]),
        "product_by_rows": lambda s: case([side(s)] * 2, *square(side(s))),
        "product_in_small_tiles": lambda s: case([side(s) // 2] * 2, *square(2 * side(s)), local=[8, 8]),
        "matrix_times_vector": lambda s: case([2048 * s], reals(8 * M * s), reals(4096), zeros(2048 * s), i4(4096)),
        "transpose": lambda s: case(
            [4 * side(s)] * 2, reals(16 * side(s) ** 2), zeros(16 * side(s) ** 2), i4(4 * side(s)), local=[16, 16]),
        "axpy_by_sixteen": lambda s: case([M * s // 2], reals(8 * M * s), reals(8 * M * s), f4(3)),
        "dot_in_groups": lambda s: case(
            [4 * M * s], reals(4 * M * s, "f8"), reals(4 * M * s, "f8"), zeros(32768 * s, "f8"), Local(128, 8),
            local=[128]),
        "butterflies": lambda s: case([2 * M * s], reals(8 * M * s), zeros(8 * M * s), i4(1024)),
        "complex_product": lambda s: case([M * s], *(reals(2 * M * s, "f8") for _ in range(3))),
        "nearest_centre": lambda s: case(
            [M * s // 8], reals(M * s // 8 * 34), reals(272), zeros(M * s // 8, i4), i4(34)),
        "heat_in_small_cubes": lambda s: case(
            [128, 128, 256 * s], reals(130 * 130 * (256 * s + 2)), zeros(130 * 130 * (256 * s + 2)), i4(130),
            local=[4, 4, 4]),
    },
    "everyday": {
        "life": lambda s: case(
            [2000, 2000 * s], below(2, 4 * M * s, np.uint8), pixels(4 * M * s), i4(2000), i4(2000 * s)),
        "edges_by_one_id": lambda s: case(
            [1920 * 2000 * s], pixels(4 * M * s), zeros(4 * M * s), i4(1920), i4(2000 * s)),
        "softmax_rows": lambda s: case([4096 * s], reals(4 * M * s), zeros(4 * M * s), i4(1000)),
        "throw_darts": lambda s: case([16384 * s], zeros(1, u4), i4(1000)),
        "overlay": lambda s: case([4 * M * s], pixels(16 * M * s), pixels(16 * M * s), i4(4 * M * s)),
        "convolve_layer": lambda s: case(
            [56 * 56 * 32 * s], reals(56 * 56 * 32), reals(32 * 32 * 9 * s), zeros(56 * 56 * 32 * s), i4(56), i4(32)),
        "count_word": lambda s: case(
            [8 * M * s], below(26, 8 * M * s, np.int8), below(26, 4, np.int8), zeros(1, i4), i4(8 * M * s), i4(4)),
        "halve_rgb": lambda s: case([2000, 1000 * s], pixels(24 * M * s), pixels(6 * M * s), i4(4000)),
        "shortest_paths": lambda s: case([4 * side(s)] * 2, below(999, 16 * side(s) ** 2), i4(4 * side(s)), i4(7)),
        "brighten_channels": lambda s: case([4 * M * s], pixels(12 * M * s), pixels(12 * M * s), i4(3), i4(40)),
        "plain_transpose": lambda s: case([2000, 2000 * s], reals(4 * M * s), zeros(4 * M * s), i4(2000), i4(2000 * s)),
        "add_by_strides": lambda s: case([4096 * s], *(reals(4 * M * s) for _ in range(3)), i4(4 * M * s)),
    },
}
# fmt: on


def side(scale: int) -> int:
    return int(512 * scale ** (1 / 3)) // 64 * 64


def source_of(family: str) -> str:
    return (Path(__file__).parent / "kernels/library" / f"{family}.cl").read_text()
