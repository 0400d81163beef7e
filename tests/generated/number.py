"""C integer expressions that carry their type and a range. No operation here can overflow a signed type."""

from __future__ import annotations

from dataclasses import dataclass

BITS = {"char": 8, "uchar": 8, "short": 16, "ushort": 16, "int": 32, "uint": 32, "long": 64, "ulong": 64}


def is_signed(kind: str) -> bool:
    return not kind.startswith("u")


def unsigned(kind: str) -> str:
    return "u" + kind if is_signed(kind) else kind


def limits(kind: str) -> tuple[int, int]:
    low = -(1 << BITS[kind] - 1) if is_signed(kind) else 0
    return low, low + (1 << BITS[kind]) - 1


@dataclass(frozen=True)
class Number:
    text: str
    kind: str
    low: int
    high: int

    def __str__(self) -> str:
        return self.text

    def within(self, low: int, high: int) -> bool:
        return low <= self.low and self.high <= high

    def named(self, text: str) -> Number:
        return Number(text, self.kind, self.low, self.high)

    @property
    def width(self) -> int:
        return self.high - self.low


def wrapping(text: str, kind: str, low: int, high: int) -> Number:
    least, most = limits(kind)
    shift = (low - least) >> BITS[kind] << BITS[kind]
    return Number(text, kind, low - shift, high - shift) if high - shift <= most else Number(text, kind, least, most)


def literal(value: int) -> Number:
    for kind, suffix in ("int", ""), ("uint", "u"), ("long", "L"), ("ulong", "UL"):
        if limits(kind)[0] - (not is_signed(kind)) < value <= limits(kind)[1]:
            return Number(f"({value}{suffix})" if value < 0 else f"{value}{suffix}", kind, value, value)
    raise ValueError(value)


def cast(kind: str, x: Number) -> Number:
    return x if x.kind == kind else wrapping(f"(({kind}){x})", kind, x.low, x.high)


def common_kind(*numbers: Number) -> str:
    return max("int", *(x.kind for x in numbers), key=lambda kind: (BITS[kind], not is_signed(kind)))


def balanced(*numbers: Number) -> list[Number]:
    """After C's usual conversions, which leave the text as it is."""
    return [wrapping(x.text, common_kind(*numbers), x.low, x.high) for x in numbers]


def alike(*numbers: Number) -> list[Number]:
    """Cast to one type, as an overloaded built-in needs."""
    return [cast(common_kind(*numbers), x) for x in numbers]


def either(text: str, *numbers: Number) -> Number:
    numbers = tuple(balanced(*numbers))
    return Number(text, numbers[0].kind, min(x.low for x in numbers), max(x.high for x in numbers))


def arithmetic(op: str, left: Number, right: Number) -> Number:
    a, b = balanced(left, right)
    ends = [x + y if op == "+" else x - y if op == "-" else x * y for x in (a.low, a.high) for y in (b.low, b.high)]
    exact = Number(f"({a} {op} {b})", a.kind, min(ends), max(ends))
    if is_signed(a.kind) and not exact.within(*limits(a.kind)):
        return arithmetic(op, cast(unsigned(a.kind), left), right)
    return wrapping(exact.text, a.kind, exact.low, exact.high)


def plus(x: Number, y: Number | int) -> Number:
    return x if y == 0 else arithmetic("+", x, literal(y) if isinstance(y, int) else y)


def times(x: Number, y: Number | int) -> Number:
    return x if y == 1 else arithmetic("*", x, literal(y) if isinstance(y, int) else y)


def divide(op: str, left: Number, right: Number) -> Number:
    """The divisor is neither 0 nor -1."""
    a, b = balanced(left, right)
    if op == "%":
        most = max(abs(b.low), abs(b.high)) - 1
        return Number(f"({a} % {b})", a.kind, max(min(a.low, 0), -most), min(max(a.high, 0), most))
    ends = [abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1) for x in (a.low, a.high) for y in (b.low, b.high)]
    return Number(f"({a} / {b})", a.kind, min(ends), max(ends))


def shift(op: str, left: Number, count: Number) -> Number:
    (a,) = balanced(left)
    mask = BITS[a.kind] - 1  # OpenCL keeps only these bits of the count
    counts = (count.low, count.high) if count.within(0, mask) else (0, mask)
    ends = [x << n if op == "<<" else x >> n for x in (a.low, a.high) for n in counts]
    if op == "<<" and is_signed(a.kind) and (a.low < 0 or max(ends) > limits(a.kind)[1]):
        return shift(op, cast(unsigned(a.kind), left), count)
    return wrapping(f"({a} {op} {count})", a.kind, min(ends), max(ends))


def bitwise(op: str, left: Number, right: Number) -> Number:
    a, b = balanced(left, right)
    text, natural = f"({a} {op} {b})", [x.high for x in (a, b) if x.low >= 0]
    if op == "&" and natural:
        return Number(text, a.kind, 0, min(natural))
    power = 1 << max(end.bit_length() for end in (a.low, a.high, b.low, b.high))
    return wrapping(text, a.kind, 0 if len(natural) == 2 else -power, power - 1)


def extreme(name: str, left: Number, right: Number) -> Number:
    a, b = alike(left, right)
    pick = min if name == "min" else max
    return Number(f"{name}({a}, {b})", a.kind, pick(a.low, b.low), pick(a.high, b.high))


def clamp(x: Number, low: int, high: int) -> Number:
    """0 <= low <= high"""
    x, least, most = alike(x, literal(low), literal(high))
    return Number(f"clamp({x}, {least}, {most})", x.kind, min(max(x.low, low), high), min(max(x.high, low), high))


def absolute(x: Number) -> Number:
    # A compiler may take abs() of the least value for undefined.
    if is_signed(x.kind) and x.low == limits(x.kind)[0]:
        return x
    return Number(f"abs({x})", unsigned(x.kind), max(x.low, -x.high, 0), max(x.high, -x.low))


def saturate(kind: str, x: Number) -> Number:
    least, most = limits(kind)
    return Number(f"convert_{kind}_sat({x})", kind, min(max(x.low, least), most), min(max(x.high, least), most))
