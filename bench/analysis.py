"""CPU time of the front end, and of explaining every kernel, on generated sources of growing length.

The target is under 100 ms for 5,000 lines, and linear growth. No driver is involved.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

FRONT_END = Path(os.environ.get("YOKE_BUILD", Path(__file__).parent.parent / "build")) / "tests/corpus/front_end"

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


def many_functions(lines: int) -> str:
    return HEAD + first_lines(kernels(), lines)


def one_kernel(lines: int) -> str:
    body = first_lines((stage(n, 0) for n in count()), lines)
    return f"{HEAD}{helper(0)}\nkernel void filter({PARAMS}) {{\n{START}{body}{END}"


SHAPES: dict[str, Callable[[int], str]] = {"many-functions": many_functions, "one-kernel": one_kernel}


def measure(path: Path) -> tuple[float, float]:
    output = subprocess.run([FRONT_END, "time", path, ""], check=True, stdout=subprocess.PIPE, text=True).stdout
    compiling, explaining = map(float, output.split())
    return compiling, explaining


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[5_000, 50_000])
    parser.add_argument("--repeat", type=int, default=5, help="the fastest run counts")
    parser.add_argument("--keep", type=Path, help="a folder for the sources, to profile them")
    options = parser.parse_args()
    print("| shape | lines | front end, ms | explaining, ms | total for 5,000 lines, ms |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for shape, generate in SHAPES.items():
            for lines in options.lines:
                path = Path(options.keep or scratch) / f"{shape}-{lines}.cl"
                path.write_text(generate(lines))
                compiling, explaining = min((measure(path) for _ in range(options.repeat)), key=sum)
                scaled = (compiling + explaining) * 5_000 / lines
                print(f"| {shape} | {lines:,} | {compiling:.0f} | {explaining:.0f} | {scaled:.0f} |", flush=True)


if __name__ == "__main__":
    main()
