"""CPU time and peak memory of the front end, the analysis and the emitters, on generated sources of growing length.

The target is under 100 ms for the first two on 5,000 lines, and linear growth. No driver is involved.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

PASSES = Path(os.environ.get("YOKE_BUILD", Path(__file__).parent.parent / "build")) / "tests/fuzz/passes"

HEAD = """\
#define AT(x, y) ((y) * width + (x))
#define MIX(a, b, t) ((a) + ((b) - (a)) * (t))
typedef struct { float gain, bias; int radius; } settings;
constant float weights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
"""
PARAMS = "global const float4 *in, global float4 *out, global uint *bins, int width, int height, settings s"
START = """\
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 pixel = in[AT(x, y)];
"""
END = "    out[AT(x, y)] = pixel;\n}\n"


def helper(n: int) -> str:
    return f"""
/* A tone curve with a soft shoulder. */
float4 curve{n}(float4 pixel, const settings s) {{
    const float luma = dot(pixel.xyz, (float3)(0.2126f, 0.7152f, 0.0722f));
    float scale = s.gain * {n}.5f;
    if (luma > 0.8f)
        scale = MIX(scale, 1.0f, smoothstep(0.8f, 1.0f, luma));
    else if (luma < 1e-4f)
        return (float4)(0.0f, 0.0f, 0.0f, pixel.w);
    pixel.xyz = native_powr(fmax(pixel.xyz * scale + s.bias, 0.0f), 0.4545f);
    return clamp(pixel, 0.0f, 1.0f);
}}
"""


def stage(n: int, curve: int) -> str:
    return f"""\
    // Stage {n}: blur, sharpen, and count the result.
    float4 sum{n} = 0.0f;
    for (int k = -2; k <= 2; k++) {{
        const int column = clamp(x + k * {n % 7 + 1}, 0, width - 1);
        sum{n} += weights[k + 2] * in[AT(column, y)];
    }}
    if (y >= {n % 5 + 1} && s.radius > {n % 3}) {{
        const float4 above = in[AT(x, y - {n % 5 + 1})];
        sum{n} = MIX(sum{n}, above, 0.25f);
    }}
    const float4 detail{n} = pixel - sum{n};
    pixel = curve{curve}(pixel + detail{n} * s.gain, s);
    if (length(detail{n}) > 0.5f)
        atomic_inc(bins + min(convert_uint_sat(pixel.x * 255.0f), 255u));
"""


def kernels() -> Iterator[str]:
    for n in count():
        yield f"{helper(n)}\nkernel void filter{n}({PARAMS}) {{\n{START}{stage(2 * n, n)}{stage(2 * n + 1, n)}{END}"


def first_lines(pieces: Iterator[str], lines: int) -> str:
    taken: list[str] = []
    while lines > 0:
        taken.append(next(pieces))
        lines -= taken[-1].count("\n")
    return "".join(taken)


def many_kernels(lines: int) -> str:
    return HEAD + first_lines(kernels(), lines)


def one_kernel(lines: int) -> str:
    body = first_lines((stage(n, 0) for n in count()), lines)
    return f"{HEAD}{helper(0)}\nkernel void filter({PARAMS}) {{\n{START}{body}{END}"


def each(pattern: str, times: int) -> str:
    return "".join(pattern.replace("@", str(n)).replace("$", str(n + 1)) + "\n" for n in range(times))


def kernel(body: str, params: str = "") -> str:
    start = "    int i = get_global_id(0), x = a[i];"
    return f"kernel void k({params}global int *a) {{\n{start}\n{body}    a[i] = x;\n}}\n"


def many_macros(lines: int) -> str:
    return each("#define M@(v) ((v) * 3 + @)", lines // 2) + kernel(each("    x = M@(x);", lines // 2))


def many_helpers(lines: int) -> str:
    helpers = each("int f@(int v) { return v * 3 + (int)get_global_id(0); }", lines // 2)
    return helpers + kernel(each("    x = f@(x);", lines // 2))


def many_members(lines: int) -> str:
    record = f"typedef struct {{\n{each('    int m@;', lines // 3)}}} record;\n"
    values = f"constant record r = {{\n{each('    .m@ = @,', lines // 3)}}};\n"
    return record + values + kernel(each("    x += s[i].m@ * r.m@;", lines // 3), "global const record *s, ")


def many_parameters(lines: int) -> str:
    pairs = min(lines // 100, 500)  # within the limit on parameters
    uses = each("    x += p@[i + n@];", pairs) * (lines // pairs - 1)
    return kernel(uses, each("    global const int *p@, int n@,", pairs))


def many_variables(lines: int) -> str:
    declarations = each("    int v@ = x + @;", lines // 2)
    return kernel(declarations + each("    if (v@ > 7) x ^= v@;", lines // 2))


def many_arrays(lines: int) -> str:
    return kernel(each("    int v@[2] = {x, @};\n    x += v@[x & 1];", lines // 2))


def long_initialisers(lines: int) -> str:
    table = f"constant int table[][2] = {{\n{each('    {@, $},', lines // 2)}}};\n"
    return table + kernel(f"    int own[] = {{\n{each('    x + @,', lines // 2)}}};\n    x = own[table[i][0]];\n")


def many_labels(lines: int) -> str:
    return kernel(each("    if (x & $) goto skip@;\n    x = x * 3 + 1;\nskip@:;", lines // 3))


def many_cases(lines: int) -> str:
    return kernel(f"    switch (x) {{\n{each('    case @: x = i * $; break;', lines)}    }}\n")


def many_prints(lines: int) -> str:
    return kernel(each('    printf("@: %d", x);', lines))


SHAPES: dict[str, Callable[[int], str]] = {
    shape.__name__: shape
    for shape in (
        many_kernels,
        one_kernel,
        many_macros,
        many_helpers,
        many_members,
        many_parameters,
        many_variables,
        many_arrays,
        long_initialisers,
        many_labels,
        many_cases,
        many_prints,
    )
}


@dataclass
class Cost:
    milliseconds: list[float]
    mebibytes: float
    limits_met: str


def measure(path: Path) -> Cost:
    result = subprocess.run([PASSES, path], check=True, capture_output=True, text=True)
    *milliseconds, kibibytes = map(float, result.stdout.split())
    limits_met = dict.fromkeys(line.rpartition(": ")[2] for line in result.stderr.splitlines())
    return Cost(milliseconds, kibibytes / 1024, " ".join(limits_met))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--lines", type=int, nargs="+", default=[5_000, 50_000])
    parser.add_argument("--repeat", type=int, default=5, help="the fastest run counts")
    parser.add_argument("--keep", type=Path, help="a folder for the sources, to profile them")
    options = parser.parse_args()
    print("| shape | lines | front end | footprints | checked text | C | CUDA | total, ms | MiB | limits met |")
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for shape in options.shapes:
            for lines in options.lines:
                path = Path(options.keep or scratch) / f"{shape}-{lines}.cl"
                path.write_text(SHAPES[shape](lines))
                cost = min((measure(path) for _ in range(options.repeat)), key=lambda c: sum(c.milliseconds))
                figures = " | ".join(f"{x:,.0f}" for x in (*cost.milliseconds, sum(cost.milliseconds), cost.mebibytes))
                print(f"| {shape} | {lines:,} | {figures} | {cost.limits_met} |", flush=True)


if __name__ == "__main__":
    main()
