"""Random integer expressions and conditions over whatever is in scope."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

import number as n
from number import Number, cast, literal, plus, times

EDGES = [127, 128, 250, 255, 256, 32767, 65530, 2**31 - 9, 2**31, 2**32 - 7, 2**32 - 1, 2**32, 2654435761]
EDGES += [2**62, 2**63 - 5, 2**63, 2**64 - 9, 0x9E3779B97F4A7C15, -128, -250, 9 - 2**31, -(2**62)]
ROUNDINGS = ["convert_int_rte", "convert_int_rtp", "convert_int_sat_rtn", "convert_uchar_sat"]
COMPARISONS = ["<", "<", "<=", ">", ">=", "==", "!="]

# Kernel arguments, with the ranges that a launch picks them from.
SCALARS = [Number("p", "int", 1, 6), Number("q", "uint", 0, 40), Number("s", "int", -8, 8)]


class Expressions:
    def __init__(self, seed: int, rng: Random) -> None:
        self.seed, self.rng = seed, rng
        self.wildness = rng.choice([0.05, 0.2, 0.2, 0.5])  # how often an expression is not affine
        self.ids: list[Number] = []
        self.scope: list[Number] = []
        self.flags: list[str] = []
        self.helpers: list[str] = []
        self.has_data = True
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def global_name(self, stem: str) -> str:
        return f"{self.name(stem)}_{self.seed}"

    def constant(self) -> Number:
        if self.chance(self.wildness / 3):
            return literal(self.rng.choice(EDGES))
        if self.has_data and self.chance(0.25):
            return self.rng.choice(SCALARS)
        return literal(self.rng.choice([0, 1, 1, 2, 3, 4, 5, 7, 8, 16, 31, -1, -2, -5]))

    def positive(self) -> Number:
        return SCALARS[0] if self.has_data and self.chance(0.2) else literal(self.rng.choice([1, 2, 2, 3, 4, 5, 8, 16]))

    def variable(self) -> Number:
        if self.scope and self.chance(0.6):
            return self.rng.choice(self.scope[-3:] if self.chance(0.7) else self.scope)
        return self.rng.choice(self.ids)

    def number(self, depth: int = 2) -> Number:
        if depth <= 0:
            return self.variable()
        x = self.number(depth - self.rng.choice([1, 1, 2]))
        if self.chance(self.wildness):
            return self.rng.choice(WILD)(self, x, depth - 1)
        kind = self.rng.randrange(5)
        if kind == 0:
            return n.arithmetic(self.rng.choice("+-"), x, self.constant())
        if kind == 1:
            return n.arithmetic("-", self.constant(), x)
        scaled = times(x, self.constant() if kind == 2 else self.positive())
        return n.arithmetic(self.rng.choice("++-"), scaled, self.number(depth - 2))

    def operand(self, depth: int) -> Number:
        return self.constant() if self.chance(0.5) else self.number(depth)

    def below(self, count: int, x: Number | None = None) -> Number:
        """An int in [0, count)."""
        x = x or self.number(1)
        if x.within(0, count - 1):
            return cast("int", x)
        kind = self.rng.randrange(4)
        if kind == 0:
            return cast("int", n.clamp(x, 0, count - 1))
        if kind == 1:
            return cast("int", n.bitwise("&", x, literal((1 << count.bit_length() - 1) - 1)))
        x = x if x.low >= 0 else cast("uint", x)
        return cast("int", n.divide("%", x, literal(count)) if kind == 2 else n.extreme("min", x, literal(count - 1)))

    def comparison(self, depth: int) -> str:
        x = self.number(depth)
        if self.chance(0.3):
            return f"({x} {self.rng.choice(COMPARISONS)} {self.operand(depth)})"
        # Near an end or within the range, so that both outcomes occur.
        low, high = (x.low, x.high) if x.width < 10**5 else (0, 60)
        pivot = self.rng.choice([low + 1, low + 2, self.rng.randint(low, high), (3 * low + high) // 4])
        return f"({x} {self.rng.choice(COMPARISONS)} {literal(min(max(pivot, 1 - 2**63), 2**64 - 1))})"

    def condition(self, depth: int = 1) -> str:
        kind = self.rng.randrange(16 if depth > 0 else 10)
        if kind < 2 and self.flags:
            return self.rng.choice(["", "!"]) + self.rng.choice(self.flags)
        if kind == 2 and self.has_data:
            return f"({self.datum(self.variable(), 0)} > {self.rng.randrange(7)})"
        if kind == 3:
            return f"(({self.variable()} {self.rng.choice(['& 1', '% 3', '& 4'])}) {self.rng.choice(['==', '!='])} 0)"
        if kind < 10:
            return self.comparison(self.rng.randint(0, depth + 1))
        a, b = self.condition(depth - 1), self.condition(depth - 1)
        if kind < 14:
            return f"({a} {self.rng.choice(['&&', '&&', '||', '||', '&', '|', '^', '=='])} {b})"
        if kind == 14:
            return f"({a} ? {b} : !{self.condition(0)})"
        pair = f"(int2)({cast('int', self.variable())}, {cast('int', self.number(1))})"
        return (
            f"{self.rng.choice(['any', 'all'])}({pair} {self.rng.choice(COMPARISONS)} {cast('int', self.constant())})"
        )

    def datum(self, x: Number, _: int) -> Number:
        return Number(f"data[{self.below(256, x)}]", "int", 0, 7) if self.has_data else x

    def quotient(self, x: Number, _: int) -> Number:
        divisor = self.rng.choice([self.positive()] * 4 + [literal(-3), literal(256), plus(self.below(5), 1)])
        return n.divide(self.rng.choice("/%"), x, divisor)

    def shifted(self, x: Number, _: int) -> Number:
        count = self.below(4) if self.chance(0.2) else literal(self.rng.choice([1, 1, 2, 3, 4, 24, 31, 33, 58, 63]))
        return n.shift(self.rng.choice(["<<", ">>", ">>"]), x, count)

    def masked(self, x: Number, depth: int) -> Number:
        mask = self.operand(depth) if self.chance(0.4) else literal(self.rng.choice([1, 3, 7, 15, 6, -4, -8, 255]))
        return n.bitwise(self.rng.choice("&&|^"), x, mask)

    def converted(self, x: Number, _: int) -> Number:
        kind = self.rng.choice(list(n.BITS))
        x = plus(x, self.rng.choice(EDGES)) if self.chance(0.5) else x
        return n.saturate(kind, x) if self.chance(0.2) else cast(kind, x)

    def limited(self, x: Number, depth: int) -> Number:
        kind = self.rng.choice(["min", "max", "clamp", "abs"])
        if kind == "abs":
            return n.absolute(plus(x, -self.rng.randrange(20)))
        if kind == "clamp":
            return n.clamp(x, self.rng.randrange(5), self.rng.randrange(5, 60))
        return n.extreme(kind, x, self.operand(depth))

    def chosen(self, x: Number, depth: int) -> Number:
        y, test = self.operand(depth), self.condition(0)
        if self.chance(0.6):
            return n.either(f"({test} ? {x} : {y})", x, y)
        if self.chance(0.5):
            return n.arithmetic(self.rng.choice("+-*"), x, Number(f"((int){test})", "int", 0, 1))
        x, y = n.alike(x, y)
        return n.either(f"select({x}, {y}, ({x.kind}){test})", x, y)

    def edged(self, x: Number, _: int) -> Number:
        """Periodic, mirrored or fixed beyond an edge."""
        if not x.within(-5000, 5000):
            return x
        edge = literal(self.rng.choice([x.low, x.high // 2, self.rng.randint(x.low, x.high)]))
        beyond = self.rng.choice([self.constant(), n.arithmetic("-", x, edge), n.arithmetic("-", times(edge, 2), x)])
        return n.either(f"({x} {self.rng.choice(COMPARISONS)} {edge} ? {beyond} : {x})", beyond, x)

    def product(self, x: Number, depth: int) -> Number:
        y, z = self.operand(depth), self.variable()
        if all(v.within(-30000, 30000) for v in (x, y, z)) and self.chance(0.6):
            x, y, z = (cast("int", v) for v in (x, y, z))
            return plus(times(x, y), z).named(f"mad24({x}, {y}, {z})")
        if self.chance(0.3):  # as a hash does
            x, y = (plus(cast("ulong", v), self.rng.getrandbits(self.rng.choice([32, 64]))) for v in (x, z))
        return times(x, y)

    def real_step(self, text: str, low: float, high: float) -> tuple[str, float, float]:
        """Each is correctly rounded and none can be contracted, so all devices agree."""
        c, d = self.rng.choice([0.1, 0.37, 0.5, 1.0, 2.0, 3.0, -0.7]), self.rng.choice([0.0, 0.5, -0.5, 0.3, 7.0])
        steps: list[tuple[str, Callable[[float], list[float]]]] = [
            (f"fma({text}, {c}f, {d}f)", lambda v: [v * c + d]),
            (f"fma({text} + 0.5f, {c}f, (float){self.below(8, self.variable())})", lambda v: [v * c - 2, v * c + 9]),
            (f"floor({text} * {c}f)", lambda v: [v * c - 1, v * c]),
            (f"({text} / {c}f)", lambda v: [v / c]),
            (f"({text} + {d}f)", lambda v: [v + d]),
            (f"clamp({text}, {d}f, 40.5f)", lambda v: [d, 41]),
            (f"fmax({text}, {d}f)", lambda v: [max(v, d)]),
            (f"({self.condition(0)} ? {text} : {d}f)", lambda v: [v, d]),
            (f"((float2)({d}f, {text}) / {c}f).yx.x", lambda v: [v / c]),
            (f"sqrt(fabs({text}))", lambda v: [0, abs(v) ** 0.5]),
        ]
        steps += [(f"fma({text}, scale, {d}f)", lambda v: [v * 0.1 + d, v * 3.1 + d])] * 3 * self.has_data
        text, ends = self.rng.choice(steps)
        return text, min(ends(low) + ends(high)), max(ends(low) + ends(high))

    def through_reals(self, x: Number, _: int) -> Number:
        if not x.within(-30000, 30000):
            return x
        big = self.rng.choice([0] * 5 + [2**24, 2**27])  # so that rounding shows
        text, low, high = f"(float)((int){x} + {big})", x.low - 16.0, x.high + 16.0
        text = f"({text} - {big}.0f)" if big else text
        for _ in range(self.rng.randint(1, 2)):
            text, low, high = self.real_step(text, low, high)
        rounding = self.rng.choice(["(int)"] * 4 + ["(int)floor", "(int)ceil", "(int)round", "(int)rint"] + ROUNDINGS)
        if "uchar" in rounding:
            return Number(f"{rounding}({text})", "uchar", 0, 255)
        return Number(f"({rounding}({text}))", "int", int(low) - 3, int(high) + 3)

    def complement(self, x: Number, _: int) -> Number:
        (x,) = n.balanced(x)
        return n.wrapping(f"(~{x})", x.kind, -x.high - 1, -x.low - 1)

    def lane(self, x: Number, depth: int) -> Number:
        """Vectors are not promoted, and their comparisons give -1."""
        kind = self.rng.choice(["int", "int", "uint", "uchar", "ushort"])
        x, y, z = (cast(kind, v) for v in (x, self.operand(depth), self.constant()))
        left, right = f"(({kind}4)({y}, {x}, ({kind}2)({y}))).wzyx", f"({kind}4)({z})"
        op = self.rng.choice(["+", "-", "*", "<", "&&", "?", "min"])
        if op in ("<", "&&"):
            return Number(f"((int)({left} {op} {right}).z)", "int", -1, 0)
        if op in ("?", "min"):
            text = f"min({left}, {z}).z" if op == "min" else f"({left} > {right} ? {left} : {right}).z"
            return Number(text, kind, min(x.low, z.low), max(x.high, z.high))
        exact = n.arithmetic(op, cast("long", x), cast("long", z))
        if kind == "int" and not all(v.within(-30000, 30000) for v in (x, y, z)):
            return x
        return n.wrapping(f"({left} {op} {right}).z", kind, exact.low, exact.high)

    def looked_up(self, x: Number, _: int) -> Number:
        kind, table = self.rng.choice(["int", "char", "short", "long"]), self.global_name("table")
        entries = [self.rng.randint(-9, 30) for _ in range(self.rng.randint(2, 9))]
        self.helpers.append(f"constant {kind} {table}[] = {{{', '.join(map(str, entries))}}};")
        return Number(f"{table}[{self.below(len(entries), x)}]", kind, min(entries), max(entries))

    def called(self, x: Number, depth: int) -> Number:
        y, function = self.operand(depth), self.global_name("helper")
        outer = self.ids, self.scope, self.flags, self.has_data
        self.ids, self.scope, self.flags, self.has_data = [x.named("x"), y.named("y")], [], [], False
        test, a, b = self.condition(0), self.number(1), self.number(1)
        self.ids, self.scope, self.flags, self.has_data = outer
        result = n.either(f"{function}({x}, {y})", a, b)
        kind, params = result.kind, f"{x.kind} x, {y.kind} y"
        self.helpers.append(
            self.rng.choice([
                f"{kind} {function}({params}) {{ if ({test}) return {a}; return {b}; }}",
                f"void {function}_out({params}, {kind} *out) {{ *out = {a}; if ({test}) return; *out = {b}; }}\n"
                f"{kind} {function}({params}) {{ {kind} r; {function}_out(x, y, &r); return r; }}",
                f"typedef struct {{ char is_a; {kind} v[2]; }} {function}_t;\n"
                f"{function}_t {function}_both({params}) {{ {function}_t r = {{{test}, {{{b}, {a}}}}}; return r; }}\n"
                f"{kind} {function}({params}) {{ {function}_t r = {function}_both(x, y); return r.v[r.is_a]; }}",
            ])
        )  # fmt: skip
        return result


E = Expressions
WILD: list[Callable[[Expressions, Number, int], Number]] = [
    E.datum, E.quotient, E.quotient, E.quotient, E.shifted, E.masked, E.masked, E.converted, E.converted, E.limited,
    E.limited, E.chosen, E.chosen, E.edged, E.edged, E.product, E.complement, E.lane, E.looked_up, E.called,
    E.through_reals, E.through_reals, E.through_reals,
]  # fmt: skip
