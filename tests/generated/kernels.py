"""From a seed to a case: a kernel that is free of races and undefined behaviour, and launches of it."""

from __future__ import annotations

from math import prod
from random import Random

from case import ONE_SIM, SIM_AND_CPU, SIM_AND_SMALL, THREE_SIMS, Case, Launch
from expressions import SCALARS
from number import Number, cast
from patterns import PATTERNS
from statements import Statements
from tilings import tile

LARGEST_OFFSET, LARGEST_LOCAL = 9, 8
DEVICES = [THREE_SIMS] * 6 + [ONE_SIM] * 2 + [SIM_AND_CPU, SIM_AND_SMALL]


def kind_of(seed: int) -> str:
    return "barrier" if seed % 50 == 49 else "grouped" if seed % 50 >= 35 else "free"


def declare_ids(g: Statements, kind: str, has_offset: bool) -> None:
    """i0, i1, i2 count from zero, n0, n1, n2 are the sizes, and id is the item's place among all `items`."""
    index = g.rng.choice(["int", "int", "int", "uint", "long", "ulong"])
    linear, ids = "", []
    for d, extent in reversed(list(enumerate(g.extents))):
        own = f"get_global_id({d})" + (f" - get_global_offset({d})" if has_offset else "")
        if kind != "free" and g.chance(0.5):
            own = f"get_group_id({d}) * get_local_size({d}) + get_local_id({d})"
        g.say(f"{index} i{d} = {own}, n{d} = get_global_size({d});")
        linear = f"({linear}) * n{d} + i{d}" if linear else f"i{d}"
        ids += [Number(f"i{d}", index, 0, extent - 1)] * 2
        if has_offset:
            ids.append(Number(f"get_global_id({d})", "ulong", 0, extent - 1 + LARGEST_OFFSET))
        if kind != "free":
            ids.append(cast(index, Number(f"get_group_id({d})", "ulong", 0, extent - 1)))
            ids.append(cast(index, Number(f"get_local_id({d})", "ulong", 0, LARGEST_LOCAL - 1)))
    g.say(f"int id = {linear}, items = {' * '.join(f'n{d}' for d in range(len(g.extents)))};")
    g.say("uint acc = id + 1;")
    g.ids = [Number("id", "int", 0, prod(g.extents) - 1), *ids]


def share_through_local_memory(g: Statements) -> None:
    """In one dimension. Each group has its own part of the array that it copies to."""
    source, target = g.new_use("read"), g.new_use("copied")
    g.uses.remove(target)
    stride, start, halo, gap = (g.rng.randint(low, 3) for low in (1, 0, 0, 0))
    for use in source, target:
        use.reach(4 * (start + (g.extents[0] * (gap + 1) + halo + LARGEST_LOCAL) * stride))
    g.say(f"local uint tile[{LARGEST_LOCAL + halo}];")
    g.say("int lid = get_local_id(0), size = get_local_size(0), group = get_group_id(0);")
    copy, strided = ("async_work_group_copy", "") if stride == 1 else ("async_work_group_strided_copy", f"{stride}, ")
    window = f"{source.name} + {start} + group * size * {stride}"
    if g.chance(0.5):
        g.say(f"event_t in = {copy}(tile, {window}, size + {halo}, {strided}0); wait_group_events(1, &in);")
    else:
        g.say(f"for (int k = lid; k < size + {halo}; k += size) tile[k] = ({window})[k * {stride}];")
    g.say(f"barrier(CLK_LOCAL_MEM_FENCE); acc += tile[size - 1 - lid + {halo}] + 3 * tile[lid];")
    g.say("barrier(CLK_LOCAL_MEM_FENCE); tile[lid] = acc; barrier(CLK_LOCAL_MEM_FENCE);")
    window = f"{target.name} + {start} + group * (size + {gap}) * {stride}"
    if g.chance(0.6):
        g.say(f"event_t out = {copy}({window}, tile, size, {strided}0); wait_group_events(1, &out);")
    else:
        g.say(f"if (lid == 0) *({window}) = tile[size - 1];")


def choose_launch(rng: Random, extents: list[int], kind: str, has_offset: bool) -> Launch:
    has_local = kind != "free" or rng.random() < 0.3
    local = [rng.choice([n for n in (1, 2, 3, 4, LARGEST_LOCAL) if 2 * n <= e]) if has_local else 1 for e in extents]
    size = [rng.randint(max(e // n // 2, 1), e // n) * n for e, n in zip(extents, local)]
    return Launch(
        size,
        local if has_local else (),
        [rng.randint(0, LARGEST_OFFSET) for _ in extents] if has_offset else (),
        [rng.randint(x.low, x.high) for x in SCALARS],
        rng.choice(DEVICES),
        rng.choice([0, 2, 3, 5, 7, 11, 16, 40]),
    )


def generate(seed: int, launches: int) -> Case:
    rng, kind = Random(seed), kind_of(seed)
    dimensions = 1 if kind == "barrier" else rng.choice([1, 1, 1, 2, 2, 3])
    extents = [rng.choice([[16, 40, 64, 300], [6, 12, 20], [4, 7]][dimensions - 1]) for _ in range(dimensions)]
    g, has_offset = Statements(seed, rng, extents), rng.random() < 0.3
    declare_ids(g, kind, has_offset)
    if kind == "barrier":
        g.may_enter_loops = False  # PoCL 3 recurses without end on such a loop in a kernel with barriers
        share_through_local_memory(g)
    else:
        g.exits = ["return;", "{ sums[id] = acc; return; }"]
    style = rng.random()
    if style < 0.25:
        tile(g)
    elif style < 0.55:
        for pattern in rng.choices(PATTERNS, k=2):
            pattern(g)
    else:
        g.block(rng.randint(2, 4))
        g.touch()
    g.say("sums[id] = acc;")
    shapes = [choose_launch(rng, extents, kind, has_offset) for _ in range(launches)]
    return Case(str(seed), "\n".join(g.lines), g.arrays, shapes, kind, g.helpers)
