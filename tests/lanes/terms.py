"""Expressions without side effects, each with one right value on every device."""

from __future__ import annotations

from dataclasses import dataclass, field
from random import Random

BYTES = {"char": 1, "uchar": 1, "short": 2, "ushort": 2, "int": 4, "uint": 4, "long": 8, "ulong": 8}
BYTES.update(float=4, double=8)
INTEGERS = list(BYTES)[:8]
INPUT_BYTES, MOST_ITEMS, MOST_IN_GROUP = 1 << 16, 1000, 128


@dataclass(frozen=True)
class Type:
    lane: str
    width: int = 1

    def __str__(self) -> str:
        return f"{self.lane}{self.width if self.width > 1 else ''}"

    @property
    def is_real(self) -> bool:
        return self.lane not in INTEGERS

    def whole(self, signed: bool) -> Type:
        return Type(INTEGERS[2 * BYTES[self.lane].bit_length() - 1 - signed], self.width)


UINT, INT = Type("uint"), Type("int")


@dataclass(frozen=True)
class Place:
    """Something to read or assign. Each {} in the text takes an index below its bound."""

    text: str
    type: Type
    bounds: tuple[int, ...] = ()


@dataclass
class Terms:
    rng: Random
    has_groups: bool
    contracts: bool
    palette: list[Type]
    most_depth: int
    places: list[Place] = field(default_factory=list)
    readable: list[Place] = field(default_factory=list)
    counters: list[str] = field(default_factory=list)
    shared_counters: list[str] = field(default_factory=list)  # the same in all of a group

    def pick(self, *choices):
        return self.rng.choice(choices)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def type(self) -> Type:
        return self.rng.choice(self.palette)

    def agreed(self) -> str:
        """A uint that is the same in all of a group, though a compiler may not see that."""
        choices = ["u", "(u >> 3)", "in[u % 64]", f"{self.rng.randrange(9)}u"]
        choices += [f"(uint){name}" for name in self.shared_counters * 2]
        if self.has_groups:
            choices += ["GROUP", "in[GROUP]", "in[GROUP + LID / GROUP_ITEMS]", *["(h * (LID / GROUP_ITEMS) + u)"] * 3]
        return self.rng.choice(choices)

    def small(self) -> str:
        """From 0 to MOST_ITEMS."""
        choices = ["ME", "ME", "X", "X", "order[ME]", "(u % 7)", *self.counters]
        return self.rng.choice(choices + ["LID", "(int)get_local_id(0)"] * self.has_groups)

    def index(self, bound: int, depth: int = 1) -> str:
        kind = self.rng.randrange(5)
        if kind == 0:
            return str(self.rng.randrange(bound))
        return f"{self.agreed() if kind == 1 else self.small() if kind == 2 else self.of(UINT, depth - 1)} % {bound}"

    def at(self, place: Place, depth: int = 1) -> str:
        return place.text.format(*(self.index(bound, depth) for bound in place.bounds))

    def test(self, depth: int = 2) -> str:
        kind, t = self.rng.randrange(9), self.type()
        if kind == 0 and depth:
            return f"({self.test(depth - 1)} {self.pick('&&', '||', '!=')} {self.test(depth - 1)})"
        if kind == 1:
            return f"({self.agreed()} % 3 != 1)"
        if kind == 2:
            return f"({self.small()} {self.pick('<', '>', '!=', '% 19 <', '% 37 >')} {self.rng.randrange(20)})"
        if kind < 6:
            return f"({self.of(UINT, depth - 1)} % {self.pick(2, 3, 5)} {self.pick('==', '!=')} 1)"
        compared = self.comparison(t, depth - 1)
        return compared if t.width == 1 else f"{self.pick('any', 'all')}({compared})"

    def comparison(self, t: Type, depth: int) -> str:
        return f"({self.of(t, depth)} {self.pick('<', '<=', '>', '>=', '==', '!=')} {self.of(t, depth)})"

    def constant(self, t: Type) -> str:
        if t.is_real:
            return f"(({t}){self.rng.randrange(-64, 64) / 8}f)"
        bits = 8 * BYTES[t.lane]
        value = self.pick(0, 1, 2, 3, 7, 255, -1, -2, 1 << bits - 1, (1 << bits - 1) - 1, self.rng.getrandbits(bits))
        return f"(({t})({t.lane}){value % (1 << bits)}UL)"

    def load(self, t: Type) -> str:
        array, item = f"((global const {t.lane} *)in)", f"({self.pick(*INTEGERS[4:])}){self.small()}"
        if t.width > 1:
            return f"vload{t.width}({item} % 500, {array} + {self.rng.randrange(3)})"
        back = self.rng.randrange(1, 20)
        return self.pick(
            f"{array}[{item} * {self.pick(1, 1, 2, 3, 4, 5)} + {self.pick(back, self.small())}]",
            f"{array}[{MOST_ITEMS} - {item}]",
            f"{array}[{self.index(4096)}]",
            f"{array}[(uchar)({item} + {back * 13})]",
            f"({array} + 99)[(int){self.small()} - {back}]",
            f"({t})((uint)X - {back} < 40 ? {array}[(uint)X - {back}] : 1)",
        )

    def converted(self, text: str, source: Type, t: Type) -> str:
        if source.width != t.width:
            lanes = "".join(f"{self.rng.randrange(source.width):x}" for _ in range(t.width))
            text = f"({text}).s{lanes}" if source.width > 1 else f"(({Type(source.lane, t.width)})({text}))"
            source = Type(source.lane, t.width)
        if source == t:
            return text
        if t.is_real and not source.is_real:
            return f"(convert_{t}({text}) / ({t})0x1p{max(8 * BYTES[source.lane] - self.pick(8, 12), 0)}f)"
        if source.is_real and not t.is_real:
            text = f"clamp({text}, ({source}){0 if t.lane[0] == 'u' else -127}, ({source})127)"
            return f"convert_{t}{self.pick('', '', '_rte', '_rtn', '_rtp')}({text})"
        if t.width == 1 and self.chance(0.7):
            return f"(({t}){text})"
        return f"convert_{t}{'_sat' if not t.is_real and self.chance(0.2) else ''}({text})"

    def leaf(self, t: Type, depth: int) -> str:
        kind, known = self.rng.randrange(10), self.places + self.readable
        if kind == 0:
            return self.constant(t)
        if kind == 1:
            return self.converted(self.pick(self.agreed(), f"(uint){self.small()}"), UINT, t)
        if kind == 2 and depth >= 0:
            source = t.whole(True) if t.is_real else t
            return self.converted(self.load(source), source, t)
        known = [each for each in known if depth >= 0 or not each.bounds]
        place = self.rng.choice([each for each in known if each.type == t and kind < 7] or known)
        return self.converted(self.at(place, depth), place.type, t)

    def of(self, t: Type, depth: int = 2) -> str:
        depth = min(depth, self.most_depth)
        if depth <= 0 or self.chance(0.15):
            return self.leaf(t, min(depth, 0))
        kind, a, b = self.rng.randrange(12), self.of(t, depth - 1), self.of(t, depth - 1)
        if kind == 0:
            return f"({t})({self.test(depth - 1)} ? {a} : {b})"
        if kind == 1:
            source = self.type()
            return self.converted(self.of(source, depth - 1), source, t)
        if kind == 2 and t.width > 1:
            mask = self.comparison(t, depth - 1)
            return self.pick(f"({mask} ? {a} : {b})", f"select({a}, {b}, {mask})")
        if kind == 3 and t.width in (2, 4, 8):
            shuffled = f"shuffle2({a}, {b}, {self.of(t.whole(False), 0)})"
            return self.pick(f"({t})(({a}).odd, ({b}).lo)", f"({t})(({a}).hi, ({b}).even)", shuffled)
        return f"({t})({self.real(t, a, b) if t.is_real else self.integer(t, a, b)})"

    def real(self, t: Type, a: str, b: str) -> str:
        """Results stay finite. Where a sum may absorb a product, the product is exact."""
        whole = [f"rint(clamp({x}, ({t})-999, ({t})999))" for x in (a, b)]
        product = " * ".join(whole if self.contracts else (a, b))
        return self.pick(
            f"{a} + {b}", f"{a} - {b}", f"{product} - {self.leaf(t, 0)}", f"{self.leaf(t, 0)} - {product}",
            f"{a} / (fabs({b}) + 1)", f"sqrt(fabs({a}))", f"-({a})", f"fma({a}, {b}, {self.leaf(t, 0)})",
            f"{self.pick('fmin', 'fmax')}({a}, {b})", f"{self.pick('floor', 'ceil', 'trunc', 'rint')}({a})",
        )  # fmt: skip

    def integer(self, t: Type, a: str, b: str) -> str:
        """Signed arithmetic must not overflow, and a narrow scalar would become an int."""
        plain = UINT if t.width == 1 and BYTES[t.lane] < 4 else t.whole(False)
        kind = self.rng.randrange(12)
        if kind < 5:
            return f"convert_{t}(convert_{plain}({a}) {self.pick('+', '+', '-', '*', '<<')} convert_{plain}({b}))"
        if kind < 8:
            return f"{a} {self.pick('^', '^', '&', '|', '>>', '^ ~')} {b}"
        if kind == 8:
            by = self.pick(b, self.converted(self.agreed(), UINT, t), self.constant(t))
            return f"{a} {self.pick('/', '%')} (({by} | ({t})2) & ~({t})1)"  # neither 0 nor -1
        if kind == 9:
            return f"{self.pick('min', 'max', 'rotate', 'mul_hi', 'hadd', 'add_sat', 'sub_sat')}({a}, {b})"
        if kind == 10:
            return self.pick(f"clz({a})", f"popcount({a})", f"convert_{t}(!{a})", f"convert_{t}({a} < {b})")
        size = BYTES[t.lane] * t.width
        others = [Type(lane, size // BYTES[lane]) for lane in INTEGERS if size // BYTES[lane] in (1, 2, 4, 8)]
        return f"as_{t}({self.of(self.rng.choice(others), 1)})" if others and t.width != 3 else a

    def stored(self, t: Type) -> str:
        return f"clamp({self.of(t)}, ({t})-4096, ({t})4096)" if t.is_real else self.of(t)


def digest(text: str, t: Type) -> list[str]:
    """Statements that fold a value into h. The sign of a zero is left open by fmin and clamp."""
    bits = f"as_{t.whole(False)}({text} + 0)" if t.is_real else f"({text})"
    lanes = [f"{bits}.s{i:x}" for i in range(t.width)] if t.width > 1 else [bits]
    return [f"h = h * 31 + {'FOLD' if BYTES[t.lane] == 8 else '(uint)'}({lane});" for lane in lanes]
