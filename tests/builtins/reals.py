"""Checks of the maths, common and relational functions. Bounds are those of OpenCL 1.2, section 7.4."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import reference as ref
from check import Check, Expected, call, exactly, ulp, within
from reference import PI, from_libm
from values import REALS, Array, Values, Wide, integer_like

UNARY = {
    "acos": (4, np.arccos), "acosh": (4, np.arccosh), "acospi": (5, lambda x: np.arccos(x) / PI),
    "asin": (4, np.arcsin), "asinh": (4, np.arcsinh), "asinpi": (5, lambda x: np.arcsin(x) / PI),
    "atan": (5, np.arctan), "atanh": (5, np.arctanh), "atanpi": (5, lambda x: np.arctan(x) / PI),
    "cos": (4, np.cos), "cosh": (4, np.cosh), "cospi": (4, ref.cospi),
    "sin": (4, np.sin), "sinh": (4, np.sinh), "sinpi": (4, ref.sinpi),
    "tan": (5, np.tan), "tanh": (5, np.tanh), "tanpi": (6, lambda x: ref.sinpi(x) / ref.cospi(x)),
    "exp": (3, np.exp), "exp2": (3, np.exp2), "exp10": (3, lambda x: np.power(10, x)), "expm1": (3, np.expm1),
    "log": (3, np.log), "log2": (3, np.log2), "log10": (3, np.log10), "log1p": (2, np.log1p),
    "erf": (16, from_libm("erf")), "erfc": (16, from_libm("erfc")), "tgamma": (16, from_libm("tgamma")),
    "sqrt": (0.501, np.sqrt), "rsqrt": (2, lambda x: 1 / np.sqrt(x)), "cbrt": (2, np.cbrt),
    "ceil": (0, np.ceil), "floor": (0, np.floor), "trunc": (0, np.trunc), "rint": (0, np.rint),
    "round": (0, from_libm("round")), "logb": (0, from_libm("logb")), "fabs": (0, np.abs),
    "degrees": (2, lambda x: x * 180 / PI), "radians": (2, lambda x: x * PI / 180),
    "sign": (0, lambda x: np.where(x == 0, x, np.nan_to_num(np.sign(x)))),
}  # fmt: skip
BINARY = {
    "atan2": (6, np.arctan2), "atan2pi": (6, lambda y, x: np.arctan2(y, x) / PI), "hypot": (4, np.hypot),
    "pow": (16, np.power), "powr": (16, ref.powr), "fmod": (0, np.fmod), "remainder": (0, from_libm("remainder")),
    "copysign": (0, np.copysign), "step": (0, lambda edge, x: np.where(x < edge, 0.0, 1.0)),
    "fdim": (0.501, lambda x, y: np.where(x <= y, 0, x - y)),
}  # fmt: skip
CHOICES = {
    "fmin": np.fmin, "fmax": np.fmax,
    "minmag": lambda x, y: np.where(abs(x) < abs(y), x, np.where(abs(y) < abs(x), y, np.fmin(x, y))),
    "maxmag": lambda x, y: np.where(abs(x) > abs(y), x, np.where(abs(y) > abs(x), y, np.fmax(x, y))),
}  # fmt: skip
TESTS = {
    "isfinite": np.isfinite, "isinf": np.isinf, "isnan": np.isnan, "signbit": np.signbit,
    "isnormal": lambda x: np.isfinite(x) & (abs(x) >= np.finfo(x.dtype).tiny),
}  # fmt: skip
COMPARISONS = {
    "isequal": np.equal, "isnotequal": np.not_equal, "isgreater": np.greater, "isgreaterequal": np.greater_equal,
    "isless": np.less, "islessequal": np.less_equal, "islessgreater": lambda x, y: (x < y) | (x > y),
    "isordered": lambda x, y: (x == x) & (y == y), "isunordered": lambda x, y: (x != x) | (y != y),
}  # fmt: skip
ROUGH = {
    **{name: UNARY[name][1] for name in ("cos", "sin", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "sqrt")},
    "rsqrt": UNARY["rsqrt"][1], "recip": np.reciprocal, "divide": np.divide, "powr": ref.powr,
}  # fmt: skip


def wide(arrays: list[Array]) -> list[Array]:
    return [x.astype(Wide) for x in arrays]


def tabled(values: Values, t: Any) -> Iterator[Check]:
    for count, table in (1, UNARY), (2, BINARY):
        for name, (ulps, function) in table.items():
            inputs = values.arguments(*[t] * count)
            value = function(*wide(inputs))
            # The results that OpenCL prescribes get no allowance. It does not sign a tgamma that underflows.
            prescribed = np.any([(x == 0) | np.isinf(x) for x in inputs], axis=0) & (value.astype(t) == value)
            expected = within(t, value, min(ulps, 0.51) if t == np.float16 else ulps, signed_zeros=name != "tgamma")
            yield call(name, inputs, replace(expected, slack=np.where(prescribed, 0, expected.slack)))
    for count, table in (1, TESTS), (2, COMPARISONS):
        for name, function in table.items():
            inputs = values.arguments(*[t] * count)
            yield call(name, inputs, Expected(np.int32, function(*inputs), is_truth=True))
    for name, function in CHOICES.items():
        inputs = values.arguments(t, t)
        yield call(name, inputs, exactly(function(*inputs), signed_zeros=False))


def with_integers(values: Values, t: Any) -> Iterator[Check]:
    x, n = values.arguments(t, np.int32)
    for exponents in n, values.mixed(values.between(np.int32, -20, 20), values.between(np.int32, -2200, 2200)):
        yield call("pown", [x, exponents], within(t, np.power(*wide([x, exponents])), 16))
        yield call("rootn", [x, exponents], within(t, ref.rootn(*wide([x, exponents])), 16))
        yield call("ldexp", [x, exponents], within(t, np.ldexp(x.astype(Wide), np.clip(exponents, -9999, 9999)), 0))
    fraction, exponent = np.frexp(x)
    yield call("frexp", [x], exactly(fraction), Expected(np.int32, np.where(np.isfinite(x), exponent, 0)))
    ordinary = np.where(np.isinf(x), 2**31 - 1, exponent - 1)
    expected = Expected(np.int32, ordinary, applies=(x != 0) & (x == x))
    yield call("ilogb", [x], expected)
    code = "r = (ilogb(a) == FP_ILOGB0 | a != 0) & (ilogb(a) == FP_ILOGBNAN | a == a)"
    if t == np.float32:  # in vectors of doubles, the two comparisons would differ in width
        yield Check(code, [x], [Expected(np.int32, np.ones(x.shape, bool), is_truth=True)])
    yield call("nan", values.arguments(integer_like(t, signed=False)), exactly(np.full_like(x, np.nan)))


def powers(values: Values, t: Any) -> Iterator[Check]:
    """Results near the ends of the range magnify the logarithm's error most. Users count on whole ones."""
    x = values.mixed(values.between(t, 0.5, 2), values.between(t, 0.999, 1.001))
    y = (values.between(t, -1.1, 1.1) * np.log(np.finfo(t).max) / np.log(x)).astype(t)
    yield call("pow", [x, y], within(t, np.power(*wide([x, y])), 16))
    x, y = np.rint(values.between(t, -10, 10)), np.rint(values.between(t, 0, 7))
    yield call("pow", [x, y], within(t, np.power(*wide([x, y])), 0))
    yield Check("r = pow(a, 2)", [x := values.random(t)], [exactly(x * x)])


def hard_places(values: Values, t: Any) -> Iterator[Check]:
    """Near the zeros of the sines, and the ends of the exponentials' ranges."""
    x = (np.rint(2 ** values.between(Wide, 0, 40 if t == np.float64 else 20)) * PI / 2).astype(t)
    for name in "sin", "cos", "tan":
        yield call(name, [x], within(t, UNARY[name][1](x.astype(Wide)), UNARY[name][0]))
    info = np.finfo(t)
    ends = values.mixed(*(values.between(t, -3, 3) + np.log(end) for end in (info.max, info.smallest_subnormal)))
    scaled = {"exp2": ends / np.log(t(2)), "exp10": ends / np.log(t(10)), "erfc": np.sqrt(abs(ends) - t(2))}
    for name, x in (dict.fromkeys(("exp", "expm1", "sinh", "cosh"), ends) | scaled).items():
        yield call(name, [x], within(t, UNARY[name][1](x.astype(Wide)), UNARY[name][0]))


def near_multiples(values: Values, t: Any) -> Iterator[Check]:
    """Here a rounded quotient is on the wrong side of a whole number, or of a half."""
    y, halves = values.random(t), np.rint(2 ** values.between(t, 0, np.finfo(t).nmant + 2))
    x = (y * halves / 2).astype(t)
    x = values.mixed(x, np.nextafter(x, t(0)), np.nextafter(x, 2 * x))
    for name in "fmod", "remainder":
        yield call(name, [x, y], within(t, BINARY[name][1](*wide([x, y])), 0))


def whole_results(values: Values, t: Any) -> Iterator[Check]:
    n = np.rint(values.between(t, -120, 120))
    yield call("cbrt", [n * n * n], exactly(n))
    yield call("exp2", [n], exactly(power := np.ldexp(t(1), n.astype(int))))
    yield call("log2", [power], exactly(n, signed_zeros=False))
    n = np.rint(values.between(t, 0, 10))
    yield call("log10", [(10 ** n.astype(np.int64)).astype(t)], exactly(n))


def with_two_results(values: Values, t: Any) -> Iterator[Check]:
    (x,) = values.arguments(t)
    yield call("sincos", [x], within(t, np.sin(x.astype(Wide)), 4), within(t, np.cos(x.astype(Wide)), 4))
    yield call("fract", [x], exactly(ref.fract(x)), exactly(np.floor(x)))
    yield call("modf", [x], *map(exactly, np.modf(x)))
    logarithm = from_libm("lgamma")(x)
    loosely = Expected(t, logarithm, 64 * ulp(t, np.maximum(abs(logarithm), 1)))  # OpenCL sets no bound
    yield call("lgamma", [x], loosely)
    yield call("lgamma_r", [x], loosely, Expected(np.int32, ref.gamma_sign(x), applies=np.isfinite(x)))
    x, y = values.arguments(t, t)
    quotient = Expected(np.int32, np.array(list(map(ref.low_quotient, x.tolist(), y.tolist()))))
    code = "r = remquo(a, b, &s); s %= 128"  # a device may give more than seven bits
    yield Check(code, [x, y], [within(t, from_libm("remainder")(x, y), 0), quotient])


def arithmetic(values: Values, t: Any) -> Iterator[Check]:
    x, y, z = values.arguments(t, t, t)
    yield call("fma", [x, y, z], exactly(ref.fma(x, y, z)))
    yield call("nextafter", [x, y], exactly(np.where(x == y, y, np.nextafter(x, y))))
    yield Check("r = a / b", [x, y], [exactly(x / y)])
    finite = np.isfinite(x) & np.isfinite(y)
    yield call("min", [x, y], exactly(np.fmin(x, y), applies=finite, signed_zeros=False))
    yield call("max", [x, y], exactly(np.fmax(x, y), applies=finite, signed_zeros=False))
    low, high = np.minimum(y, z), np.maximum(y, z)
    clamped = exactly(np.fmin(np.fmax(x, low), high), applies=low <= high, signed_zeros=False)
    yield call("clamp", [x, low, high], clamped)

    inputs = [values.between(t, -10, 0), values.between(t, 1, 10), values.between(t, 0, 1)]
    (x, y, z), slack = wide(inputs), 128 * np.finfo(t).eps
    yield call("mad", inputs, Expected(t, x * y + z, slack, signed_zeros=False))
    yield call("mix", inputs, Expected(t, x + (y - x) * z, slack, signed_zeros=False))
    inputs = [*inputs[:2], values.between(t, -12, 12)]
    part = np.clip((inputs[2] - x) / (y - x), 0, 1)
    yield call(
        "smoothstep", inputs, Expected(t, part * part * (3 - 2 * part), max(1e-5, np.finfo(t).eps), signed_zeros=False)
    )


def rough(values: Values) -> Iterator[Check]:
    """OpenCL sets no bound for native_, so those must only be near for tame arguments."""
    t, tiny = np.float32, np.finfo(np.float32).tiny
    for name, function in ROUGH.items():
        count = 2 if name in ("divide", "powr") else 1
        inputs = values.arguments(*[t] * count)
        value = function(*wide(inputs))
        applies = np.all([(x == 0) | ~(abs(x) < tiny) for x in (*inputs, value)], axis=0)  # subnormals are optional
        applies &= abs(inputs[0]) <= 2**16 if name in ("cos", "sin", "tan") else True
        yield call(f"half_{name}", inputs, within(t, value, 8192, applies=applies))
        inputs = [values.between(t, 0.1, 1.4) for _ in range(count)]
        value = function(*wide(inputs))
        yield call(f"native_{name}", inputs, Expected(t, value, 1e-3 * (1 + abs(value)), signed_zeros=False))


def checks(values: Values) -> Iterator[Check]:
    for t in REALS.values():
        for family in (
            tabled,
            powers,
            hard_places,
            near_multiples,
            whole_results,
            with_integers,
            with_two_results,
            arithmetic,
        ):
            yield from family(values, t)
    yield from rough(values)
