"""Statements that touch arrays. An array's role keeps the kernel free of races, whatever the control flow:

read    nobody writes it
marked  anyone stores anywhere, but always the same byte
atomic  anyone applies one commutative atomic anywhere
owned   each item has its own slots, and does as it likes there; anyone may read the slot after those
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import prod
from random import Random

import number as n
from case import MARK, MOST_ARRAYS, Array
from expressions import Expressions
from number import Number, cast, literal, plus, times

LONGEST = 20000
SIZES = {"uchar": 1, "ushort": 2, "uint": 4, "ulong": 8, "uint2": 8, "uint4": 16, "triple": 12}
WORD = f"0x{MARK * 0x01010101:X}u"
ATOMICS = [["add", "sub", "inc", "dec"], ["min"], ["max"], ["and"], ["or"], ["xor"]]
REAL_ATOMICS = [["add", "sub", "add_by_loop"], ["add_by_loop"], ["min"], ["max"]]


@dataclass
class Use:
    name: str
    role: str
    array: Array
    slots: int = 0
    layout: str = ""  # the word of a slot `{}`
    is_dense: bool = False  # an item's slots are adjacent
    has_spare: bool = False
    atomics: tuple[str, ...] = ()

    def reach(self, byte_count: int) -> None:
        self.array.words = max(self.array.words, -(-byte_count // 4))


class Accesses(Expressions):
    def __init__(self, seed: int, rng: Random, extents: list[int]) -> None:
        super().__init__(seed, rng)
        self.extents = extents  # the most that a launch has
        self.uses: list[Use] = []
        self.arrays: list[Array] = []

    def new_use(self, role: str) -> Use:
        array = Array(1, role == "marked", is_real=role == "atomic" and self.chance(0.3))
        self.arrays.append(array)
        atomics = tuple(self.rng.choice(REAL_ATOMICS if array.is_real else ATOMICS))
        use = Use(f"a{len(self.arrays) - 1}", role, array, atomics=atomics)
        if role == "owned":
            self.lay_out(use)
        self.uses.append(use)
        return use

    def use(self, role: str) -> Use | None:
        """Mostly a new array: where accesses share one, a wide footprint can hide a wrong one."""
        old = [use for use in self.uses if use.role == role]
        has_room = len(self.arrays) < MOST_ARRAYS
        if has_room and (not old or self.chance(0.6)):
            return self.new_use(role)
        if not old:
            return None
        use = self.rng.choice(old)
        if not has_room or self.chance(0.7):
            return use
        self.arrays.append(Array(0, same_as=int(use.name[1:])))
        return replace(use, name=f"a{len(self.arrays) - 1}")

    def lay_out(self, use: Use) -> None:
        """A mixed-radix number whose digits are the coordinates and the slot, in any order and direction."""
        use.slots = self.rng.choice([1, 1, 2, 3, 4, 6, 8])
        count = use.slots + self.chance(0.25)
        digits = [(f"i{d}", f"n{d}", extent) for d, extent in enumerate(self.extents)]
        if self.chance(0.3):
            self.rng.shuffle(digits)
        if self.chance(0.15):  # tiles: the low digit of one coordinate goes elsewhere
            (name, size, extent), tile = digits[0], self.rng.choice([2, 3, 4])
            digits[0] = f"({name} / {tile})", f"(({size} + {tile - 1}) / {tile})", extent // tile + 1
            digits.insert(self.rng.randint(0, len(digits)), (f"({name} % {tile})", str(tile), tile))
        place = self.rng.choice([0, 0, len(digits), self.rng.randint(0, len(digits))])
        digits.insert(place, ("({})", str(count), count))
        text, pitches = "0", []
        for name, size, extent in reversed(digits):
            gap = self.rng.choice([0] * 8 + [1, 3])
            digit = f"({size} - 1 - {name})" if name != "({})" and self.chance(0.15) else name
            text = digit if text == "0" else f"({text} * ({size} + {gap}) + {digit})"
            pitches.append(extent + gap)
        start = self.rng.choice([0, 0, 0, 1, 5])
        use.layout, use.is_dense = f"{text} + {start}", place == 0
        use.reach(4 * (prod(pitches) + start))
        use.has_spare = count > use.slots

    def index(self) -> tuple[str, Number]:
        """A guard, and an index that is small and not negative under it."""
        x = self.number(self.rng.randint(0, 3))
        if self.chance(0.5):  # follows the item, as most real indices do
            x = plus(times(self.ids[0], self.rng.choice([1, 1, 2, 4, 8, 16, -1, -4])), self.number(1))
        if self.chance(0.12):
            x = plus(self.through_reals(self.rng.choice([self.ids[0], x]), 1), self.rng.choice([0, 0, 1]))
            x = times(x, self.rng.choice([1, 1, 4]))
        if x.width < LONGEST and self.chance(0.75):
            moved = x if x.within(0, LONGEST) else n.arithmetic("-", x, literal(max(x.low, 1 - 2**63)))
            if moved.within(0, LONGEST):
                return "", moved
        count = self.rng.choice([17, 64, 100, 256, 1000])
        if self.chance(0.35 if x.width < 2**33 else 0.6):
            return "", self.below(count, x)
        tests = [f"{x} >= 0 && {x} < {count}", f"(ulong){x} < {count}", f"!({x} < 0 || {x} > {count - 1})"]
        return f"if ({self.rng.choice(tests)}) ", Number(x.text, x.kind, 0, count - 1)

    def read_at(self, use: Use, at: Number) -> str:
        if self.chance(0.12):
            lanes = self.rng.choice([2, 3, 4, 8])
            use.reach(4 * (lanes * (at.high + 1) + 1))
            return f"vload{lanes}({at}, {use.name} + 1).s{self.rng.choice([0, lanes - 1])}"
        kind = self.rng.choice(["uint"] * 8 + list(SIZES))
        use.reach(SIZES[kind] * (at.high + 1))
        part = {"uint2": ".y", "uint4": ".w", "triple": ".c"}.get(kind, "")
        return f"{use.name}[{at}]" if kind == "uint" else f"((global {kind} *){use.name})[{at}]{part}"

    def mark_at(self, use: Use, at: Number) -> str:
        if self.chance(0.12):
            lanes = self.rng.choice([2, 3, 4, 8])
            use.reach(4 * lanes * (at.high + 1))
            return f"vstore{lanes}((uint{lanes})({WORD}), {at}, {use.name});"
        kind = self.rng.choice(["uint"] * 8 + list(SIZES))
        use.reach(SIZES[kind] * (at.high + 1))
        value = {"triple": f"(triple){{{WORD}, {WORD}, {WORD}}}", "ulong": f"{WORD} * 0x100000001UL"}
        return f"((global {kind} *){use.name})[{at}] = {value.get(kind, f'({kind})({WORD})')};"

    def atomic_at(self, use: Use, at: Number) -> str:
        use.reach(4 * (at.high + 1))
        op = self.rng.choice(use.atomics)
        if use.array.is_real:
            return f"real_{op}((global float *){use.name} + {at}, (float)(acc % 16 + 1));"
        return f"atomic_{op}({use.name} + {at}{'' if op in ('inc', 'dec') else ', acc * 2654435761u'});"

    def own_slot(self, use: Use, slot: Number) -> str:
        word, kind = f"{use.name}[{use.layout.format(slot)}]", self.rng.randrange(12)
        if kind == 0:
            return f"acc = acc * 31 + {word};"
        if kind == 1:
            return f"acc += atomic_xchg(&{word}, acc);"
        if kind == 2:
            return f"((global uchar *)&{word})[{self.below(4)}] = acc;"
        if kind == 3:
            return f"if ({self.condition(0)}) {word} = acc; else {word} = ~acc;"
        return f"{word} {self.rng.choice(['=', '=', '=', '+=', '^='])} acc + {cast('uint', slot)};"

    def own_access(self, use: Use) -> str:
        first = f"&{use.name}[{use.layout.format(0)}]"
        if use.has_spare and self.chance(0.4):
            spare = use.layout.format(use.slots).replace("i0", f"((i0 + {self.rng.randint(1, 9)}) % n0)")
            return f"acc = acc * 31 + {use.name}[{spare}];"
        if use.is_dense and use.slots in (2, 3, 4, 8) and self.chance(0.3):
            return f"vstore{use.slots}((uint{use.slots})(acc), 0, {first});"
        if use.is_dense and use.slots >= 2 and self.chance(0.15):
            return f"((global padded *){first})->a = acc; ((global padded *){first})->b = acc;"
        if self.chance(0.3):  # all slots, or all but one
            slots = [k for k in range(use.slots) if self.chance(0.9)]
            return " ".join(f"{use.name}[{use.layout.format(k)}] = acc + {k};" for k in slots)
        return self.own_slot(use, self.below(use.slots))

    def access(self) -> str:
        use = self.use(self.rng.choice(["read"] * 5 + ["marked"] * 4 + ["owned"] * 4 + ["atomic"]))
        use = use or self.rng.choice(self.uses)
        if use.role == "owned":
            return self.own_access(use)
        guard, at = self.index()
        if use.role == "read":
            return f"{guard}acc = acc * 31 + {self.read_at(use, at)};"
        return guard + (self.mark_at if use.role == "marked" else self.atomic_at)(use, at)
