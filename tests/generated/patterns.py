"""Whole idioms of real kernels, with random sizes. Most sit at the edge of what the analysis can prove."""

from __future__ import annotations

from collections.abc import Callable

import number as n
from accesses import WORD
from case import NEAR, PADDED, PERMUTED, PLACES, ROW_STARTS
from number import Number, literal, plus, times
from statements import Statements
from tilings import slip


def toucher(g: Statements) -> Callable[[Number], str]:
    """Accesses to one array, which are free of races at any index."""
    use = g.use(g.rng.choice(["marked", "marked", "read", "read", "atomic"]))

    def touch(at: Number) -> str:
        if not use:
            return f"acc += {at};"
        if use.role == "atomic":
            return g.atomic_at(use, at)
        use.reach(4 * (at.high + 1))
        return f"acc = acc * 31 + {use.name}[{at}];" if use.role == "read" else f"{use.name}[{at}] = {WORD};"

    return touch


def ghost_zone(g: Statements) -> None:
    """Tiles overlap, and a flag that a loop leaves behind says which items have a result."""
    touch, steps, flag = toucher(g), g.rng.choice([1, 2, 4, 17, 19]), g.name("mine")
    width = 2 * steps + g.rng.randint(1, 6)
    inside = f"id % {width} > t && id % {width} < {width - 1 + slip(g)} - t"
    start, step = g.rng.choice([
        ("", f"{flag} = false; if ({inside}) {flag} = true; if (t == {steps - 1}) break;"),
        (" = false", f"{flag} = {inside};"),
        (" = true", f"if (!({inside})) {flag} = false;"),
        (" = false", f"{flag} = {inside}; if ({g.condition(0)}) break;"),
    ])  # fmt: skip
    g.say(f"bool {flag}{start}; for (int t = 0; t < {steps}; t++) {{ {step} }}")
    tile = times(n.divide("/", g.ids[0], literal(width)), width - 2 * steps)
    g.say(f"if ({flag}) {touch(plus(tile, n.divide('%', g.ids[0], literal(width))))}")


def guarded_steps(g: Statements) -> None:
    """Two indices of which a test moves one, as in a merge or a partition; and then loops for what is left."""
    touch, count, (a, b) = toucher(g), g.rng.choice([3, 9, 40, 150]), (g.name("a_"), g.name("b_"))
    stride = g.rng.choice([1, 1, 3, g.ids[0].high + 1])
    base = g.ids[0] if stride > 3 else times(g.ids[0], (2 * count + slip(g)) * stride)
    test = g.rng.choice([f"data[({a} * 5 + {b} + id) & 255] > {g.rng.randrange(-1, 8)}", g.condition(0)])
    x, y = (Number(name, "int", 0, 2 * count + 2) for name in (a, b))
    at = [plus(base, times(v, stride)) for v in (x, y, plus(x, y))]
    steps = g.rng.choice([1, 1, 1, 2]), g.rng.choice([1, 1, 1, 2])
    if g.chance(0.5):
        g.say(f"int {a} = 0, {b} = 0;")
        with g.nested(f"while ({a} < {count} && {b} < {count + slip(g)}) {{"):
            g.say(f"{touch(at[2])} if ({test}) {a} += {steps[0]}; else {b} += {steps[1]};")
        g.say(f"for (; {a} < {count}; {a}++) {touch(at[2])} for (; {b} < {count}; {b}++) {touch(at[2])}")
    else:
        g.say(f"int {a} = 0, {b} = {2 * count - 1};")
        with g.nested(f"while ({a} {g.rng.choice(['<', '<='])} {b}) {{"):
            run = f"do {a}++; while ({a} < {b} && {test});" if g.chance(0.3) else f"{a} += {steps[0]};"
            g.say(f"if ({test}) {{ {touch(at[0])} {run} }} else {{ {touch(at[1])} {b} -= {steps[1]}; }}")
        g.say(touch(at[0]) if g.chance(0.5) else "")


def datum_test(g: Statements, at: str) -> str:
    return f"data[({at} + id) & 255] > {g.rng.randrange(-1, 8)}"


def stack(g: Statements) -> None:
    """A top that rises by steps, and falls as far as a guard lets it."""
    touch, count, top, rise = toucher(g), g.rng.choice([5, 30, 300]), g.name("top"), g.rng.choice([1, 1, 2])
    base = plus(times(g.ids[0], count * rise + slip(g)), 4)
    at = plus(base, Number(top, "int", -4, 2 * count))
    pop = f"while ({top} > {slip(g) * -1} && {datum_test(g, f'{top} + t')}) {top} -= {g.rng.choice([1, 1, 2])};"
    g.say(f"int {top} = 0; for (int t = 0; t < {count}; t++) {{ {pop} {touch(at)} {top} += {rise}; }}")


def walk_back(g: Statements) -> None:
    """Through a table, up or left or both, as an alignment's traceback goes; or straight down through zero."""
    touch, side, (row, column, steps) = toucher(g), g.rng.choice([3, 12]), (g.name(x) for x in ("row", "col", "steps"))
    at = plus(times(g.ids[0], 2 * side + slip(g)), Number(steps, "int", 0, 3 * side))
    if g.chance(0.3):
        kind = g.rng.choice(["uchar", "uint", "ulong"])
        head = f"for ({kind} t = {g.below(2 * side)}; t != ({kind})({g.rng.choice([-1, -1, -2])}); t--)"
        return g.say(f"int {steps} = 0; {head} {{ {touch(at)} {steps}++; }}")
    last = g.rng.choice([f"{row}--, {column}--", f"{row}--", f"{row} -= {steps} & 1"])
    g.say(f"int {row} = {side}, {column} = {side}, {steps} = 0;")
    with g.nested(f"while ({row} > 0 && {column} > 0) {{"):
        g.say(f"{touch(at)} if (++{steps} == {3 * side}) break;")
        g.say(f"if ({datum_test(g, steps)}) {row}--; else if ({datum_test(g, row)}) {column}--; else {last};")


def narrow_columns(g: Statements) -> None:
    """A few words of each long row: columns, diagonals, or tiles along one."""
    touch, pitch, rows = toucher(g), g.rng.choice([140, 200, 257]), g.rng.choice([1, 1, 2, 3])
    item = g.ids[0] if g.chance(0.7) else g.ids[0].named("(items - 1 - id)")
    for _ in range(g.rng.randint(1, 3)):
        row = plus(times(item, g.rng.choice([rows] * 3 + [0])), Number("t", "int", 0, rows + 1))
        along = plus(times(g.ids[0], g.rng.choice([0, 0, 1, 2])), g.below(g.rng.choice([1, 4, 8])))
        at = plus(plus(times(row, pitch), along), g.rng.choice([0, 1, 70, pitch - 2]))
        g.say(f"for (int t = 0; t < {rows + slip(g)}; t++) {touch(at)}")


def some_planes(g: Statements) -> None:
    """A structure of arrays, of which a loop takes a run of planes and single statements take others."""
    touch, pitch = toucher(g), g.ids[0].high + 1 + slip(g)
    planes = g.rng.sample(range(60), g.rng.choice([2, 5, 20, 40]))
    for plane in sorted(planes) if g.chance(0.5) else planes:
        at = plus(g.ids[0], plane * pitch + 1 + (slip(g) if g.chance(0.1) else 0))
        if g.chance(2 / len(planes)):
            at = plus(at, times(Number("t", "int", 0, 8), pitch * g.rng.choice([1, 1, 2])))
            g.say(f"for (int t = 0; t < {g.rng.randint(2, 9)}; t++)")
        g.say(touch(at))


def uneven_shares(g: Statements) -> None:
    """Each item has the words between two values of a rising function."""
    touch, each = toucher(g), g.rng.randint(2, 40)
    rising, most = g.rng.choice([
        (f"{{0}} * {each} / 7", each * 60),
        ("{0} * ({0} + 1) / 32", 5100),
        (f"(int)({{0}} * {each / 7:.3f}f)", each * 60),
        ("(int)ceil({0} * scale)", 1300),
        (f"{{0}} * (int)ceil((float)(items * {each} / 8) / items)", 2500),
        (f"places[{ROW_STARTS} + {{0}}]", 4 * PLACES),
    ])  # fmt: skip
    first, end = rising.format("id"), f"{rising.format('(id + 1)')} + {slip(g)}"
    head = g.rng.choice([f"for (int t = {first}; t < {end}; t++)", f"for (int t = {end}; t-- > {first};)"])
    t = Number("t", "int", 0, most + 2)
    g.say(f"{head} {touch(t if g.chance(0.5) else Number(f'places[{NEAR} + t / 16]', 'int', 0, PLACES))}")


def listed_places(g: Statements) -> None:
    """Indices from an array: neighbours, a local permutation, or a list with padding."""
    touch, name = toucher(g), g.name("place")
    plane, item = g.rng.choice([NEAR, PERMUTED, PERMUTED, PADDED]), g.rng.choice([g.ids[0], g.below(PLACES)])
    inner = f"places[{g.rng.choice([NEAR, PERMUTED])} + {item}]" if g.chance(0.25) else item
    load = f"places[{plane} + {inner}]"
    g.say(f"int {name} = {load if g.chance(0.7) else f'{g.condition(0)} ? {load} : id'};")
    guard = g.rng.choice([f"if ({name} >= 0) ", f"if ({name} != -1) "]) if plane == PADDED or g.chance(0.2) else ""
    at = times(Number(name, "int", 0, PLACES), g.rng.choice([1, 1, 3]))
    g.say(guard + touch(plus(at, g.below(g.rng.choice([1, 1, 3])))))


def rotation(g: Statements) -> None:
    """A remainder that takes every value, or all but one."""
    touch, count = toucher(g), g.extents[-1] + 2
    last, shift = len(g.extents) - 1, g.rng.choice(["i0", "3", "p"])
    turned = Number(f"((int)(i{last} + {shift}) % max((int)n{last} + {slip(g)}, 1))", "int", 0, count)
    g.say(touch(plus(times(turned, Number("(int)n0", "int", 1, g.extents[0])), g.below(g.extents[0], g.ids[-1]))))
    g.say(touch(turned) if g.chance(0.3) else "")


PATTERNS = [ghost_zone, guarded_steps, stack, walk_back, narrow_columns, some_planes, rotation]
PATTERNS += [uneven_shares, listed_places] * 2
