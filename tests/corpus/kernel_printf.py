"""A kernel's printf through Yoke must print what the plain driver prints."""

from __future__ import annotations

import argparse
import ctypes as c
import os
import tempfile
from collections.abc import Callable
from itertools import zip_longest

import numpy as np
from library import Context, Program, Range
from plain import PlainDevice, PlainProgram
from tally import Tally

ITEMS = 3
CALLS = r"""
"plain %% text\t\x41\101 ??-"
"%d %i %u %o %x %X %c", -i, i, -i, 8 + i, 255 + i, -i, 'a' + i
"[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%8.3d] [%#x] [%#o]", i, i, -i, i, i, i, -i, i + 1, i + 1
"%hhd %hhu %hd %hu %hhx", (char)(200 + i), (uchar)(200 + i), (short)(40000 + i), (ushort)-i, (char)-i
"%ld %lu %lx %20ld", LONG_MIN + i, ULONG_MAX - i, 1L << (40 + i), (long)i
"%d %d %u", (char)-i, i > 0, (ushort)-i
"%f %.2f %10.3f %-10.1f| %+.0f %#.0f %010.2f", x, x, x, x, x, x, -x
"%e %.2E %g %G %.3g", x, x, x * 1e10f, x * 1e-10f, x
"%f %f %F %5.1f", INFINITY, -INFINITY, INFINITY, -0.0f
"%a %.2A", x, x
"%.12f %e", 1.0 / (4096 << i), 0x1p100
"%s|%8s|%-8s|%.2s|%s|", "one", "two", "three", "four", ""
"%s %d %s", i ? "exactly8" : "more than eight", i, names[i]
"[%3c] [%-3c]", 'x', 'y'
"%v2hld %v3hlu %v4hlx", (int2)(-i, i), (uint3)(1, 2, i), (uint4)(10, 11, 12, i)
"%v4hhd %#v4hhx %v2hd", (char4)(-1, 2, -3, i), (uchar4)(250, 1, 2, 1 + i), (short2)(-300, i)
"%v2ld %v8hu", (long2)(LONG_MAX, -i), (ushort8)(1, 2, 3, 4, 5, 6, 7, i)
"%v16hhu", (uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, i)
"%2.2v4hlf|%8.1v2hle|%v2lf", (float4)(1, 2, 3, x), (float2)(x, -x), (double2)(0.5, x)
"%-4v3hld|%+v2hld", (int3)(1, 2, i), (int2)(i, -i)
"%d", i, 99
""".strip().splitlines()


def statement(number: int, call: str) -> str:
    """The call as one line of output, which starts with its number and its item's."""
    text, _, args = call.partition('",') if '",' in call else (call[:-1], "", "")
    return f'printf("{number:02} %d " {text}\\n", i{args and ","}{args});'


SOURCE = f"""
constant char *constant names[] = {{"zero", "one", "two"}};
kernel void k(global float *in) {{
    int i = get_global_id(0);
    float x = in[i];
    {" ".join(statement(*pair) for pair in enumerate(CALLS))}
}}
"""


def output_of(run: Callable[[], None]) -> list[str]:
    """Sorted, as work-items print in any order."""
    with tempfile.TemporaryFile("w+") as file:
        saved = os.dup(1)
        os.dup2(file.fileno(), 1)
        try:
            run()
            c.CDLL(None).fflush(None)
        finally:
            os.dup2(saved, 1)
            os.close(saved)
        file.seek(0)
        return sorted(file.read().splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", default="sim,sim,sim")
    parser.add_argument("--reference", default="", help="part of the name of the device for plain OpenCL")
    options, tally = parser.parse_args(), Tally()
    launch = "k", Range([ITEMS]), [np.array([1.5, -1234.567, 0.001], "f4")]
    with PlainProgram(PlainDevice(options.reference), SOURCE) as plain:
        wanted = output_of(plain.bind(*launch))
    with Context(options.devices) as context, Program(context, SOURCE) as program:
        got = output_of(program.bind(*launch, chunks=ITEMS))
    for ours, theirs in zip_longest(got, wanted):
        tally.record("printf", None if ours == theirs else f"{ours!r}, but the driver prints {theirs!r}")
    tally.finish()


if __name__ == "__main__":
    main()
