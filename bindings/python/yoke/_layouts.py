"""NumPy's types beside the kernel's."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ._native import F32, F64, STRUCT, U8, text, yoke_struct_info

NUMBERS = {
    i: np.dtype(name) for i, name in enumerate(["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"], 1)
}
TYPES: dict[np.dtype[Any], int] = {dtype: i for i, dtype in NUMBERS.items()} | {np.dtype(bool): U8}
_COMPLEX: dict[np.dtype[Any], int] = {np.dtype("c8"): F32, np.dtype("c16"): F64}


def element_of(dtype: np.dtype[Any]) -> tuple[int, int]:
    """The library's type and size of an element. A complex number is two of those."""
    if dtype in TYPES:
        return TYPES[dtype], dtype.itemsize
    if dtype in _COMPLEX:
        return _COMPLEX[dtype], dtype.itemsize // 2
    if dtype.names and not dtype.hasobject and dtype.isnative and dtype.itemsize:
        return STRUCT, dtype.itemsize
    if not dtype.isnative:
        raise ValueError(f"has the wrong byte order ({dtype}). Use x.astype(x.dtype.newbyteorder('='))")
    raise ValueError(f"has elements of {dtype}, which are neither numbers nor records of them")


def dtype_of(layout: yoke_struct_info, size: int) -> np.dtype[Any]:
    """A kernel's struct as a record."""
    names: list[str] = []
    formats, offsets = [], []
    for member in (m[0] for m in layout.members[: layout.member_count]):
        each = member.bytes // max(member.count, 1)
        own = dtype_of(member.layout[0], each) if member.layout else NUMBERS.get(member.type, np.dtype(f"V{each}"))
        names.append(text(member.name) or f"f{len(names)}")
        formats.append(own if member.count == 1 else np.dtype((own, (member.count,))))
        offsets.append(member.offset)
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


def _numbers_in(dtype: np.dtype[Any], offset: int = 0, name: str = "") -> Iterator[tuple[int, str, str]]:
    """The offset, kind and field of each. Signs do not count, as for plain arrays."""
    if dtype.subdtype:
        for i in range(dtype.itemsize // max(dtype.base.itemsize, 1)):
            yield from _numbers_in(dtype.base, offset + i * dtype.base.itemsize, name)
    elif dtype.fields:
        for field, (own, at, *_) in dtype.fields.items():
            yield from _numbers_in(own, offset + at, f"{name}.{field}".lower())
    elif dtype.kind == "c":
        yield from _numbers_in(np.dtype((f"f{dtype.itemsize // 2}", (2,))), offset, name)
    elif dtype.kind == "S":
        yield from _numbers_in(np.dtype(("i1", (dtype.itemsize,))), offset, name)
    elif dtype.kind != "V":
        yield offset, f"{'i' if dtype.kind in 'iub' else dtype.kind}{dtype.itemsize}", name


def lie_alike(given: np.dtype[Any], wanted: np.dtype[Any]) -> bool:
    """Each field of the kernel's starts on a number of its kind, and a name that both have is in one place. The given
    record may also have fields in the kernel's padding, and lack a vector's last lanes."""
    ours, theirs = list(_numbers_in(given)), list(_numbers_in(wanted))
    our_starts = {name: offset for offset, _, name in reversed(ours)}
    their_starts = {name: offset for offset, _, name in reversed(theirs)}
    taken = {offset + i for offset, kind, _ in theirs for i in range(int(kind[1:]))}
    places = {(offset, kind) for offset, kind, _ in theirs}
    return (
        given.itemsize == wanted.itemsize
        and all(their_starts.get(name, offset) == offset for name, offset in our_starts.items())
        and all((offset, kind) in places or offset not in taken for offset, kind, _ in ours)
        and set(their_starts.values()) <= {offset for offset, _, _ in ours}
    )
