"""Random control flow and variables. Every variable has a range that holds wherever it is in scope."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

import number as n
from accesses import WORD, Accesses
from expressions import SCALARS
from number import Number, cast, literal, plus, times

DRIFT = 300
MOST_ROUNDS = 600  # of any statement, for one item


@dataclass
class Mutable:
    number: Number
    start: Number | None  # what it may be set to; None if it is unsigned and free to wrap
    drift_left: int = DRIFT
    in_array: str = ""  # of three, whose other elements keep to the same range
    touch: str = ""  # of a pointer: an access through it


class Statements(Accesses):
    def __init__(self, seed: int, rng: Random, extents: list[int]) -> None:
        super().__init__(seed, rng, extents)
        self.lines: list[str] = []
        self.mutables: list[Mutable] = []
        self.exits: list[str] = []
        self.depth, self.rounds = 1, 1
        self.may_enter_loops = True

    def say(self, line: str) -> None:
        self.lines.append("    " * self.depth + line)

    @contextmanager
    def nested(self, head: str, tail: str = "}", rounds: int = 1, exits: tuple[str, ...] = ()) -> Iterator[None]:
        outer = self.scope, self.flags, self.mutables, self.exits, self.rounds
        self.scope, self.flags, self.mutables = [*self.scope], [*self.flags], [*self.mutables]
        self.exits, self.rounds = [*self.exits, *exits], self.rounds * rounds
        self.say(head)
        self.depth += 1
        yield
        self.depth -= 1
        self.say(tail)
        self.scope, self.flags, self.mutables, self.exits, self.rounds = outer

    def block(self, count: int) -> None:
        for _ in range(count):
            simple = [self.touch] * 4 + [self.declare, self.declare_mutable, self.leave] + [self.update] * 3
            compound = [self.branch, self.branch, self.loop, self.loop, self.loop, self.fill, self.switch, self.walk]
            compound.append(self.jump)
            self.rng.choice(simple + (compound if self.depth < 4 and len(self.lines) < 24 else []))()

    def touch(self) -> None:
        pointers = [m.touch for m in self.mutables if m.touch]
        self.say(self.rng.choice(pointers) if pointers and self.chance(0.5) else self.access())

    def declare(self) -> None:
        name = self.name("v")
        if self.chance(0.4):
            self.say(f"{self.rng.choice(['bool', 'int', 'uchar'])} {name} = {self.condition()};")
            self.flags.append(name)
        else:
            x = self.number()
            self.say(f"{x.kind} {name} = {x};")
            self.scope.append(x.named(name))

    def declare_mutable(self) -> None:
        name, x = self.name("m"), self.operand(1)
        if self.chance(0.3) or not x.within(-5000, 5000):
            kind = self.rng.choice(["uchar", "uchar", "ushort", "uint", "ulong"])
            self.say(f"{kind} {name} = {x};")
            made = Mutable(Number(name, kind, *n.limits(kind)), None)
        else:
            declaration, place = self.rng.choice(
                [("int {0} = {1};", "{0}")] * 4
                + [("record {0} = {{0}}; {0}.v += {1};", "{0}.v")]
                + [("record {0} = {{1, {1}}};", "{0}.v")]
                + [("int {0}[3] = {{0, {1}}};", "{0}[1]")] * 2
                + [("int2 {0} = (int2)(3, (int){1});", "{0}.y"), ("int {0}_ = {1}, *{0} = &{0}_;", "(*{0})")]
            )
            self.say(declaration.format(name, x))
            start = Number("", "int", min(x.low, 0), max(x.high, 0) + 20)
            made = Mutable(Number(place.format(name), "int", start.low - DRIFT, start.high + DRIFT), start)
            made.in_array = name if place.endswith("]") else ""
        self.mutables.append(made)
        self.scope.append(made.number)

    def walk(self) -> None:
        use, name, start = self.use(self.rng.choice(["read", "marked"])), self.name("w"), self.below(2000)
        if not use:
            return
        use.reach(4 * (start.high + 2 * DRIFT + 2))
        self.say(f"global uint *{name} = {use.name} + {DRIFT} + {start};")
        touch = f"acc = acc * 31 + {name}[1];" if use.role == "read" else f"*{name} = {WORD};"
        self.mutables.append(Mutable(start.named(name), start, touch=touch))
        self.loop(lambda _: (self.update(), self.say(touch)))

    def update(self) -> None:
        if not self.mutables:
            return self.declare_mutable()
        m = self.rng.choice(self.mutables[-2:])
        v, step = m.number, self.rng.choice([literal(1), literal(2), self.positive(), self.below(4)])
        if not m.start:
            change = self.rng.choice(["+=", "+=", "-=", "*=", "^=", "=", ">>="])
            self.say(f"{v} {change} ({n.unsigned(n.common_kind(v))}){self.operand(1) if self.chance(0.5) else step};")
        elif m.in_array and self.chance(0.7):
            x, at = self.below(m.start.high + 1), self.below(2)
            self.say(self.rng.choice([f"{m.in_array}[{at}] = {x};", f"vstore2((int2)({x}), 0, {m.in_array} + {at});"]))
            self.scope.append(v.named(f"{m.in_array}[{self.below(3, self.ids[0])}]") if self.chance(0.3) else v)
            self.touch()
        elif not m.touch and self.chance(0.3):
            x = self.number(1)
            self.say(f"{v} = {x if x.within(m.start.low, m.start.high) else self.below(m.start.high + 1, x)};")
        elif step.high * self.rounds <= m.drift_left:
            m.drift_left -= step.high * self.rounds
            by_call = not m.touch and not v.text.endswith(".y") and self.chance(0.2)
            self.say(f"bump(&{v}, {step});" if by_call else f"{v} {self.rng.choice(['+=', '+=', '-='])} {step};")

    def leave(self) -> None:
        if self.exits:
            self.say(f"if ({self.condition()}) {self.rng.choice(self.exits[-3:])}")

    def branch(self) -> None:
        with self.nested(f"if ({self.condition()}) {{"):
            self.block(self.rng.randint(1, 2))
        if self.chance(0.5):
            with self.nested("else {"):
                self.block(self.rng.randint(1, 2))

    def switch(self) -> None:
        labels = self.rng.sample(["case 0", "case 1", "case 2", "case 3: case 5", "default"], self.rng.randint(2, 3))
        with self.nested(f"switch ({self.below(6) if self.chance(0.7) else self.number(1)}) {{", exits=("break;",)):
            for label in labels:
                with self.nested(f"{label}: {{", "} break;" if self.chance(0.6) else "}"):
                    self.block(1)

    def jump(self) -> None:
        """Forwards out of a block, backwards as a loop, or into the middle of one."""
        label, k, rounds = self.name("label"), self.name("k"), self.rng.randint(1, 5)
        if self.chance(0.4) or self.rounds * (rounds + 1) > MOST_ROUNDS:
            with self.nested("{", f"}} {label}:;", exits=(f"goto {label};",) * 2):
                self.leave()
                self.block(self.rng.randint(1, 2))
            return
        entry = f"if ({self.condition(0)}) goto {label}_in; " if self.chance(0.3) and self.may_enter_loops else ""
        with self.nested(f"{{ int {k} = 0; {entry}{label}:;", f"if (++{k} < {rounds}) goto {label}; }}", rounds + 1):
            self.scope.append(Number(k, "int", 0, rounds))
            for tail in f"}} {label}_in:;", "}":
                with self.nested("{", tail):
                    self.rng.choice([self.touch, self.touch, self.update])()

    def counting(self, k: str, first: Number, count: Number, step: int = 0) -> tuple[str, str, Number, int]:
        """A loop over about [first, first + count): its head and tail, its variable and its most rounds."""
        step = step or self.rng.choice([1, 1, 1, 2, 3])
        kind = self.rng.choice(["int", "int", "long", "uint", "short", "ulong"])
        kind = kind if first.low >= 0 and first.high < 30000 else "int"
        end, unit = plus(first, count), "++" if step == 1 else f" += {step}"
        cut = n.extreme("min", end, self.below(60, self.rng.choice(self.ids)) if self.chance(0.5) else SCALARS[0])
        head, tail = self.rng.choice([
            (f"for ({kind} {k} = {first}; {k} < {end}; {k}{unit}) {{", "}"),
            (f"for ({kind} {k} = {first}; {k} < {cut}; {k}{unit}) {{", "}"),
            (f"for ({kind} {k} = {first}; {k} + {step} <= {end}; {k}{unit}) {{", "}"),
            (f"for ({kind} {k} = {first}; {k} != {end}; {k}++) {{", "}"),
            (f"for (int {k} = {end} - 1; {k} >= {first}; {k} -= {step}) {{", "}"),
            (f"for ({kind} {k} = {end}; {k}-- > {first};) {{", "}"),
            (f"for ({kind} {k} = {first}; {k} < {end} && {self.condition(0)}; {k}++) {{", "}"),
            (f"for ({kind} {k} = {first};; {k}{unit}) {{ if ({k} >= {end}) break;", "}"),
            (f"{{ {kind} {k} = {first}; do {{", f"}} while (++{k} < {end}); }}"),
        ])  # fmt: skip
        kind = "int" if f"(int {k}" in head else kind
        return head, tail, Number(k, kind, first.low, max(end.high - 1, first.high)), max(count.high, 1)

    def unusual(self, k: str, first: Number, count: Number) -> tuple[str, str, Number, int]:
        kind, most = self.rng.randrange(7), self.rng.choice([5, 16, 40, 100])
        if kind == 0:
            step = self.rng.choice(["*= 2", "<<= 1", f"+= {k}", "*= 3"])
            return f"for (int {k} = {count} + 1; {k} < {most}; {k} {step}) {{", "}", Number(k, "int", 1, most), 7
        if kind == 1:
            start = self.rng.choice([literal(most), self.below(most)])
            return f"for (uint {k} = {start}; {k} > 0; {k} >>= 1) {{", "}", Number(k, "uint", 0, most), 7
        if kind == 2:
            head = f"for (int {k} = id; {k} < items * 2 + s; {k} += items) {{"
            return head, "}", Number(k, "int", 0, 2 * self.ids[0].high + 10), 10
        if kind == 3:
            head = f"for (int {k} = {first}; {k} < {first} + 9; {k} += 1 + data[{k} & 255]) {{"
            return head, "}", Number(k, "int", first.low, first.high + 8), 9
        if kind == 4:  # through the wrap-around
            narrow = self.rng.choice(["uchar", "ushort", "uint"])
            head = f"for ({narrow} {k} = {first} - 4; {k} != ({narrow})({first} - 4 + {count}); {k}++) {{"
            return head, "}", Number(k, narrow, *n.limits(narrow)), count.high + 1
        if kind == 5:  # may step over its bound, or never reach it
            narrow, step = self.rng.choice(["uchar", "char", "int"]), self.rng.choice([1, 1, 2, -1])
            start = self.rng.choice([0, 124, 252])
            end = self.fixed(plus(times(count, self.rng.choice([step, 1])), start))
            head = f"{{ int {k} = 0; for ({narrow} {k}_ = {start}; {k}_ != {end}; {k}_ += {step}, {k}++) {{"
            return f"{head} if ({k} >= 24) break;", "} }", Number(k, "int", 0, 23), 24
        head = f"for (int {k} = {first}, {k}_ = {first} + {count}; {k} < {k}_; {k}++, {k}_--) {{"
        return head, "}", Number(k, "int", first.low, first.high + count.high), count.high + 1

    def fixed(self, x: Number) -> Number:
        """A copy that the loop's body cannot change."""
        name = self.name("c")
        self.say(f"int {name} = {x};")
        return cast("int", x).named(name)

    def loop(self, inside: Callable[[Number], object] | None = None) -> None:
        first = self.operand(1) if self.chance(0.5) else literal(0)
        first = self.fixed(first if first.within(-5000, 5000) else self.below(64, first))
        count = self.fixed(self.rng.choice([self.positive(), literal(self.rng.randint(0, 20)), self.below(8)]))
        if self.chance(0.4):
            self.declare_mutable()
        head, tail, k, rounds = (self.unusual if self.chance(0.3) else self.counting)(self.name("k"), first, count)
        if self.rounds * rounds > MOST_ROUNDS:
            return self.touch()
        with self.nested(head, tail, rounds, ("break;", "continue;")):
            self.scope.append(k)
            self.block(self.rng.randint(0, 2))
            inside(k) if inside else self.touch()
            self.rng.choice([self.update, self.leave, lambda: None])()
        if self.chance(0.4):  # with what the loop left behind
            self.touch()

    def fill(self) -> None:
        """Stores all of an item's slots or nearly so, which is where a skipped upload can go wrong."""
        use = self.use("owned")
        if not use:
            return
        count = literal(use.slots) if self.chance(0.8) else self.fixed(self.below(use.slots + 1))
        head, tail, k, rounds = self.counting(self.name("k"), literal(0), count)
        with self.nested(head, tail, rounds, ("break;", "continue;")):
            self.scope.append(k)
            self.rng.choice([self.leave, self.update, lambda: None, lambda: None])()
            guard = f"if ({self.comparison(0)}) " if self.chance(0.3) else ""
            self.say(f"{guard}{use.name}[{use.layout.format(k)}] = acc + {k};")
            self.rng.choice([self.leave, self.touch, lambda: None, lambda: None])()
