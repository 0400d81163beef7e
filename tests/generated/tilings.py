"""Affine accesses that tile one array, or miss doing so by an element.

There the proofs of "no two chunks meet" and "every byte is stored" are only just true or only just false.
"""

from __future__ import annotations

from contextlib import ExitStack

import number as n
from accesses import WORD
from number import Number, literal, plus, times
from statements import Statements


def slip(g: Statements) -> int:
    return g.rng.choice([0] * 6 + [-1, 1, 2])


def count_of_rounds(g: Statements, slots: int, first: Number, total: Number) -> Number:
    """All of an item's slots; or fewer for the last items, or for some."""
    left = n.arithmetic("-", plus(total, slip(g)), first)  # at least slots - 1
    some = plus(g.below(2, g.ids[0]), slots - 1)
    count = g.rng.choice([literal(max(slots + slip(g), 0))] * 4 + [n.extreme("min", left, literal(slots)), some])
    return Number(count.text, "int", 0, count.high)


def tile(g: Statements) -> None:
    use = g.new_use(g.rng.choice(["marked", "marked", "marked", "atomic", "read"]))
    slots, planes = g.rng.choice([1, 1, 2, 3, 4]), g.rng.choice([1, 1, 2, 3, 20])
    item, items = g.ids[0], Number("items", "int", 1, g.ids[0].high + 1)
    backwards = item.named("(items - 1 - id)")
    item = backwards if g.chance(0.2) else item
    total, parts = times(items, slots), g.rng.choice([1, 1, 2, 2, 3, 20 if planes == 1 and g.chance(0.3) else 1])
    stacking = g.rng.choice(["side by side", "interleaved planes", "one after another"])
    pitch = plus(times(total, 1 if stacking == "one after another" else parts), slip(g))

    for part in range(parts):
        own = backwards if g.chance(0.05) else item
        if stacking == "side by side":
            at = plus(times(own, slots * parts), part * slots)
        else:
            at = plus(times(own, slots), times(total, part * (planes if stacking == "one after another" else 1)))
        at = plus(at, 2 + slip(g))
        with ExitStack() as loops:
            for count, step in (literal(planes), pitch), (count_of_rounds(g, slots, times(own, slots), total), 1):
                if count.high <= 1 and g.chance(0.8):
                    continue
                head, tail, k, _ = g.counting(g.name("k"), literal(0), count, step=1 if g.chance(0.9) else 2)
                loops.enter_context(g.nested(head, tail, exits=("break;", "continue;")))
                g.scope.append(k)
                at = plus(at, times(n.cast("int", k), step))
                if g.chance(0.1):
                    g.leave()
            guard = f"if ({g.comparison(g.rng.randint(0, 1))}) " if g.chance(0.2) else ""
            use.reach(4 * (at.high + 1))
            word = f"{use.name}[{at}]"
            touches = {"marked": f"{word} = {WORD};", "read": f"acc = acc * 31 + {word};"}
            g.say(guard + (touches.get(use.role) or g.atomic_at(use, at)))
            if g.chance(0.15):
                g.leave()
