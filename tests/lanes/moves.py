"""Random kernels that move memory in the shapes that the CPU device treats specially: records, strides, tables, narrow
groups, loops that add in place or walk along a row, and atomics. Each must give plain OpenCL's bytes."""

from __future__ import annotations

import argparse
import os
import random
import sys

import numpy as np
from compare import copies, difference
from library import Context, Program, Range
from plain import DEFAULT_OPTIONS, PlainDevice, PlainProgram
from run import INSTRUCTION_SETS, SKIPPED, choose_build, is_usable

TYPES = ["uchar", "uchar", "char", "ushort", "short", "uint", "int", "int", "ulong"]
ROUNDS = 41  # of a loop, at most


class Moves:
    """Item `i` writes only its own record of `out`, and its own row of `rows`."""

    def __init__(self, seed: int) -> None:
        self.random = r = random.Random(seed)
        self.has_groups, self.dimensions = r.random() < 0.5, r.choice([1, 1, 2, 2, 3])
        self.given, self.made = r.choice(TYPES), r.choice(TYPES)
        self.stride = r.choice([1, 1, 2, 3, 3, 4, 4, 5, 7, 8, 16])
        has_pixels = r.random() < 0.2
        if has_pixels:
            self.given, self.made, self.stride = "uint", "int", r.choice([3, 4, 4, 4])
        ids = [f"get_global_id({d}) - get_global_offset({d})" for d in range(3)]
        if r.random() < 0.6:
            ids = [f"get_global_id({d})" for d in range(3)]
        self.has_offsets = "offset" in ids[0]
        x, y, z = r.sample("xyz", 3) if r.random() < 0.3 else "xyz"
        self.order = ["xyz".index(name) for name in (x, y, z)]
        lines = [f"{r.choice(['int', 'int', 'uint', 'size_t'])} x = {ids[0]}, y = {ids[1]}, z = {ids[2]};"]
        lines += [f"{r.choice(['int', 'int', 'uint', 'size_t'])} i = ({z} * h + {y}) * w + {x};", "uint v = 1;"]
        if self.has_groups:
            lines += ["int own = get_local_id(2) * get_local_size(1) + get_local_id(1);"]
            lines += ["own = own * get_local_size(0) + get_local_id(0);"]
            lines += ["int size = get_local_size(0) * get_local_size(1) * get_local_size(2);"]
            lines += [r.choice([self.through_local(), "v += own + 3 * get_group_id(0) + 5 * get_group_id(1) + size;"])]
        parts = [self.read, self.read, self.write, self.write, self.loop, self.loop, self.atomic, self.private]
        parts += [self.channels, self.channels, self.near_edges, self.near_edges] + [self.pixels] * 8 * has_pixels
        lines += [self.guarded(r.choice(parts)()) for _ in range(r.randint(2, 5))] + [self.write()]
        self.source = (
            f"kernel void k(global const {self.given} *in, global {self.made} *out, global {self.made} *rows, "
            "global uint *bins, global uint *count, int w, int h, int n) {\n    " + "\n    ".join(lines) + "\n}\n"
        )

    def guarded(self, statement: str) -> str:
        tests = ["x > 0", "x < w - 3", "v & 4", "y % 2", "i % 16 < 8", "i < 32", "i % 8", "i % 32 > 1"]
        tests += ["x >= 1 && x < w - 1 && y != h - 1", "!(x == 0 || 2 * x + 3 >= w)", "x - 2 < w / 2", "x + y < w"]
        test = self.random.choice(tests + [""] * 4)
        return f"if ({test}) {{ {statement} }}" if test else statement

    def index(self) -> str:
        r = self.random
        kinds = [
            "i",
            "i",
            f"i * {r.choice([2, 3, 4, 5, 8, 12, 16])}",
            f"i / {r.choice([2, 3, 4, 8, 32])}",
            "(n - 1 - i)",
        ]
        kinds += [
            f"i % {r.choice([2, 4, 8, 32])} * 3",
            f"(i ^ {r.choice([1, 2, 5, 16])})",
            "(i | 2)",
            "y * w",
            "x * h + y",
        ]
        kinds += [
            "clamp((int)i - 2, 0, n - 1) * 3",
            "(i + 5) % n",
            f"(v & {r.choice([7, 63, 127, 255])})",
            "(uchar)in[i]",
        ]
        kinds += ["i / w * w + i % w", "(i / w + 1) * (w + 2) + i % w", "i / w % h * 3", "i / 20", "i / n"]
        kinds += ["2 * i - (i & (w - 1) & i)", "i * (w > 0)", "(i >> 2) * w + (i & 3)"]
        kinds += [f"(uchar)in[i / {row}] + i % {row}" for row in (4, 8, 16)] + ["(uchar)in[i % 2] + i / 2"]
        return r.choice(kinds + (["own * 2 + i / 16", "own % 8 + own / 8 * w"] if self.has_groups else []))

    def read(self) -> str:
        r, at = self.random, self.index()
        if r.random() < 0.2:
            row = r.choice(["y * w", "i", "3"])
            return f"{{ global const {self.given} *p = in + {row}; v = v * 5 + p[{at}] - p[{at} + 1]; }}"
        if r.random() < 0.2:
            x, y = f"(uchar)in[{at}]", r.choice(["(uchar)v", "(v >> 17)", "(ushort)v", "clamp((int)v, 0, 99)", "-3"])
            first, second = (f"{r.choice('/%')} {by}" for by in (r.choice([3, 7, 25, 255]), r.randint(3, 40000)))
            return f"v += {x} * {y} {first} + {y} {second};"
        if r.random() < 0.1:
            walk = "for (int a = 0; a < h % 3 + 1; a++) for (int b = 0; b < w % 4; b++, p += 3) v = v * 3 + *p;"
            return f"{{ global const {self.given} *p = in + {at}; {walk} }}"
        if r.random() < 0.1:
            by = r.choice(["w", "n", "(h - 7 | 1)", "(n * 2654435761u | 1)", "(w << 24 | 2)"])
            return (
                "v += "
                + " + ".join(f"({t})(v * 40503 + in[{at}] | 1) {r.choice('/%')} ({t})({by})" for t in ("int", "uint"))
                + ";"
            )
        return " ".join(f"v = v * 3 + in[{at} + {field}];" for field in r.sample(range(8), r.randint(1, 6)))

    def own_field(self) -> str:
        return f"out[i * {self.stride} + {self.random.randrange(self.stride)}]"

    def write(self) -> str:
        r = self.random
        fields = r.sample(range(self.stride), r.choice([self.stride, self.stride, r.randint(1, self.stride)]))
        at = r.choice(["i"] * 4 + ["(i + (v & 0))", "min((int)i, n)"])
        between = ["", "", "", "", f" v += {self.own_field()};", " v += in[i];", " v ^= rows[i * 41];"]
        return " ".join(
            f"out[{at} * {self.stride} + {k}] {r.choice(['=', '=', '+='])} v + {k};{r.choice(between)}" for k in fields
        )

    def loop(self) -> str:
        r, row = self.random, f"rows[i * {ROUNDS} + j]"
        end = r.choice(["h % 3", f"min(w + 17, {ROUNDS - 1})", f"min(w + 17, {ROUNDS - 1})", f"(int)(i % {ROUNDS})"])
        bodies = [
            f"v += in[i * {ROUNDS} + j];",
            "v = max(v, (uint)in[i + j]);",
            "v ^= in[j] * 3;",
            "if (in[i + j] & 1) v++;",
        ]
        bodies += [f"{row} = in[i + j] + 1;", f"{row} += v;", f"{row} = v += in[i * {ROUNDS} + j];", "v = v * 3 + j;"]
        bodies += [
            f"rows[i * {ROUNDS} + j + 1] = {row} + 1;",
            f"{self.own_field()} += in[j];",
            f"v += {self.own_field()};",
        ]
        bodies += [
            f"if (in[j] & 2) {self.own_field()} ^= j;",
            f"v += rows[i * {ROUNDS} + 3];",
            "if (in[i + j] % 16 == 1) break;",
        ]
        bodies += [f"v = v * 3 + in[{self.index()} + j * 4];"] * 2
        body = " ".join(r.choices(bodies, k=r.randint(1, 3)))
        return (
            f"for ({r.choice(['int', 'uint'])} j = {r.choice('001')}; j < {end}; j += {r.choice('1112')}) {{ {body} }}"
        )

    def channels(self) -> str:
        """The same for each field of a record, or nearly."""
        r, size = self.random, self.stride
        places = ["i", "i", "(i + 1)", "(i + w)", "clamp((int)i - 2, 0, n - 1)", "(i + 5) % n", "(uint)i"]
        a, b = (f"in[{r.choice(places)} * {size} + c{r.choice(['', '', '', ' + 1'])}]" for _ in range(2))
        own = f"out[i * {size} + c]"
        bodies = [f"{own} = {a} * 3 - {b};", f"{own} += min({a}, {b}) + w;", f"{own} = {a} > {b} ? {a} / 3 : 7;"]
        bodies += [f"{own} = (float)(uchar){a} * 0.5f;", f"{own} = {a} + c;", f"{own} = {a} + v;", f"v += {own} = {a};"]
        each = f"for (int c = 0; c < {size}; c++)"
        if r.random() < 0.75:
            return f"{each} {r.choice(bodies)}"
        return (
            f"{{ ulong sum[{size}] = {{0}}; for (int j = 0; j < {r.choice(['h % 3 + 1', 'i % 3'])}; j++) "
            f"{each} sum[c] += in[(i + j) * {size} + c]; {each} {own} = sum[c]; }}"
        )

    def pixels(self) -> str:
        """Records from anywhere, weighted for each item. The reals are small integers, so nothing is rounded."""
        r, size = self.random, self.stride
        places = ["i", "(i + w)", "(v % n)", "(int)(i * 0.75f)", "i / 2", "2 * i", "i * 11", "y * w", "(i ^ 5)"]
        at, other = r.choice(places), r.choice(places)
        a, b = (
            f"(float)(in[{at} * {size} + c] & 255)",
            f"(float)(in[{other} * {size} + c + {r.choice([0, size])}] & 63)",
        )
        first = f"(float)(in[{at} * {size}] & 255)"
        value = r.choice([f"{a} * u", f"mix({a}, {b}, u)", f"u - {a}", f"fmax({a}, u) + {b}", f"{a} * {first}", a])
        own = r.choice([f"out[i * {size} + c]", f"rows[i * {ROUNDS} + c]", f"rows[i * {ROUNDS} + (v & 7) + c]"])
        weight = r.choice(["v & 15", "i % 7", "i / 4 % 9", "h"])
        return (
            f"{{ float u = {weight}; for (int c = 0; c < {size}; c++) {own} {r.choice(['=', '+='])} (int)({value}); }}"
        )

    def near_edges(self) -> str:
        r = self.random
        name, size = r.choice([("x", "w"), ("x", "w"), ("y", "h")])
        at = r.choice([f"(int){name} + j", f"{name} - j", f"2 * (int){name} + j", f"(uint){name} + j + 0x7ffffff0"])
        kept = [f"clamp((int)({at}), 0, {size} - 1)", f"min((uint)({at}), (uint){size})", f"max((long)({at}), 2L)"]
        kept += [
            f"{at} < 0 ? 9 : {at} >= {size} ? 3 : {at}",
            f"{at} == {size} - 1 ? 0 : {at}",
            f"{at} <= w * h - n + 40",
        ]
        body = r.choice([f"v = v * 3 + ({r.choice(kept)});"] * 2 + [f"if ({at} >= 0 && {at} < {size}) v += in[{at}];"])
        first, last = r.choice([("-2", "<= 2"), ("-(h % 4)", "<= h % 4"), ("0", "< w % 7"), (f"{name} % 2", "< 3")])
        return f"for (int j = {first}; j {last}; j += {r.choice('112')}) {body}"

    def atomic(self) -> str:
        if not hasattr(self, "operation"):
            self.operation = self.random.choice(["add", "add", "min", "max", "xor", "and", "or"])
        if self.random.random() < 0.2:
            return "count[1 + atomic_add(count, 1) % 64] = 7;"
        at = self.random.choice(["0", "w % 4", "v % 19", "i % 19", "v & 15", "(uchar)v / 14"])
        return f"atomic_{self.operation}(&bins[{at}], v);"

    def private(self) -> str:
        at = self.random.choice(["a", "a", "v % 4"])
        return (
            f"{{ {self.made} p[4]; for (int a = 0; a < 4; a++) p[a] = in[i + a]; for (int a = 0; a < 3; a++) "
            f"for (int b = a + 1; b < 4; b++) p[b] += p[{at}]; v += p[3]; }}"
        )

    def through_local(self) -> str:
        r = self.random
        spread = r.choice([1, 2, 3])
        other = r.choice(
            ["size - 1 - own", "own / 2", "own % 4 % size", "get_local_id(1)", "(own + 1) % size", "own & ~3"]
        )
        return (
            f"local {self.made} tile[3 * 512]; tile[own * {spread}] = in[i]; barrier(CLK_LOCAL_MEM_FENCE); "
            f"v += tile[({other}) * {spread}];"
        )

    def launch(self, seed: int) -> tuple[Range, list]:
        r, fill = random.Random(seed), np.random.default_rng(seed)
        shapes = [
            [64, 1, 1],
            [16, 4, 2],
            [8, 8, 2],
            [4, 4, 4],
            [1, 32, 1],
            [1, 1, 1],
            [2, 2, 16],
            [6, 5, 3],
            [32, 2, 1],
            [48, 3, 1],
        ]
        local = r.choice(shapes)[: self.dimensions]
        size = [each * r.choice([1, 2, 3]) + (0 if self.has_groups else r.choice([0, 0, 1, 7])) for each in local]
        offset = [r.choice([0, 3]) * self.has_offsets for _ in size]
        w, h, _ = ((size + [1, 1])[d] for d in self.order)
        n = int(np.prod(size))
        counts = [(n + 64) * (ROUNDS + 2 * w + 2 * h) + 300, n * self.stride, n * ROUNDS]
        types = [
            np.dtype(f"u{dict(c=1, s=2, i=4, l=8)[name.lstrip('u')[0]]}") for name in (self.given, self.made, self.made)
        ]
        arrays = [fill.integers(0, 256, count * t.itemsize, np.uint8).view(t) for count, t in zip(counts, types)]
        arrays += [fill.integers(0, 1 << 32, 19, np.uint32), np.zeros(65, np.uint32)]
        return Range(size, local if self.has_groups else [], offset), [*arrays, *map(np.int32, (w, h, n))]


def fault(seed: int, device: PlainDevice, context: Context) -> str | None:
    """The first launches get code of their own, and the later ones share."""
    kernel = Moves(seed)
    with (
        PlainProgram(device, kernel.source, f"{DEFAULT_OPTIONS} -cl-opt-disable") as plain,
        Program(context, kernel.source) as program,
    ):
        for launch in range(4):
            over, args = kernel.launch(4 * seed + launch)
            plain.bind("k", over, right := copies(args))()
            program.bind("k", over, got := copies(args), launch % 2 * 3)()
            if found := difference(right, got):
                return f"{over}: {found}\n{kernel.source}"
    return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default="native", help=f"of {', '.join(INSTRUCTION_SETS)}; it may add :COMPILER")
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    if not is_usable(options.build):
        sys.exit(SKIPPED)
    choose_build(options.build)
    os.environ.update(YOKE_CACHE="off", POCL_KERNEL_CACHE="0")
    os.environ.update(POCL_WORK_GROUP_SPECIALIZATION="0", POCL_WORK_GROUP_METHOD="loops")
    reference, failed = PlainDevice(), 0
    with Context("cpu") as cpu:
        for each in range(options.first, options.first + options.count):
            if found := fault(each, reference, cpu):
                failed += 1
                print(f"FAILED seed {each}: {found}", flush=True)
    print(f"{options.count - failed} passed, {failed} failed")
    sys.exit(failed > 0)
