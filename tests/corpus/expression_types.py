"""Every expression that clang accepts must get clang's type, its overload of a built-in, and its value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from compilers import FRONT_END, clang, run
from sources import CASES
from tally import Tally

SCALARS = ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"]
VECTORS = ["char4", "uchar4", "int4", "uint4", "long4", "float4", "double4"]
PRELUDE = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
SPELLINGS = {"unsigned ": "u", "_Bool": "bool", "size_t": "ulong", "cl_mem_fence_flags": "uint"}


def function(expression: str, *types: str) -> str:
    """Its parameters are a, b, c and so on."""
    params = ", ".join(f"{t} {name}" for t, name in zip(types, "abcde"))
    return f"void NAME({params}) {{ (void)({expression}); }}"


def operators() -> Iterator[str]:
    for a, b in product(SCALARS + VECTORS, repeat=2):
        for expression in ("a + b", "a & b", "a << b", "a < b", "a && b", "a *= b", "a >>= b", "a = b", "1 ? a : b"):
            yield function(expression, a, b)
        for test in ("char4", "int4", "ulong4"):
            if a != "bool":  # clang would make a vector of bool, which the language lacks
                yield function("c ? a : b", a, b, test)
    for expression, a in product(("-a", "+a", "~a", "!a", "a++", "--a", "(a, a)", "a.hi", "a.s3"), SCALARS + VECTORS):
        yield function(expression, a)


def declared_builtins() -> Iterator[str]:
    """A call with exactly the parameters of each declaration in clang's header."""
    header = Path(clang("-print-resource-dir").stdout.strip()) / "include/opencl-c.h"
    text = re.sub(r"__attribute__\(\(\w+\)\)", "", clang("-E", "-P", "-cl-no-stdinc", header).stdout)
    for name, params in re.findall(r"^[\w ]+ (\w+) ?\(([^().]*)\);", text, re.M):
        # Yoke announces no vendor's extensions, and the last two are in the header alone.
        if not re.match(r"amd_|arm_|intel_|.*sub_group|vload$|vstore$", name):
            types = [re.sub(r"(?<=[\w*]) *(?<=[ *])\w+$", "", param.strip()) for param in params.split(",")]
            types = [t for t in types if t not in ("void", "")]
            yield function(f"{name}({', '.join('abcde'[: len(types)])})", *types)


def converting_builtins() -> Iterator[str]:
    some = ["bool", "uchar", "short", "int", "uint", "ulong", "float", "double", "int4", "float4"]
    for name, a in product(
        ["abs", "clz", "any", "all", "sqrt", "native_sqrt", "half_exp", "fast_length", "isnan", "nan", "convert_int"],
        SCALARS,
    ):
        yield function(f"{name}(a)", a)
    pairs = ["min", "fmax", "mul24", "upsample", "rotate", "abs_diff", "ldexp", "step", "native_divide", "dot"]
    for name, types in product(pairs, product(SCALARS + VECTORS[2::3], repeat=2)):
        yield function(f"{name}(a, b)", *types)
    for name, types in product(("clamp", "mad24", "select", "mix"), product(some, repeat=3)):
        yield function(f"{name}(a, b, c)", *types)
    for a in SCALARS:
        yield function("atomic_add(b, a)", a, "global uint *")
        yield function("vstore_half(a, 0, b)", a, "global half *")
        yield function("fract(a, b)", a, "float *")


def constants() -> Iterator[str]:
    for line in (CASES / "constants.txt").read_text().splitlines()[1:]:
        declarations, _, expression = line.rpartition(";")
        yield f"void NAME() {{ {declarations}; (void)({expression}); }}"


def plain_name(spelling: str) -> str:
    """A type from clang's dump, as the front end spells it."""
    text = re.sub(r"\b(const|volatile|__private|__read_only|__write_only) ", "", spelling)
    for theirs, ours in SPELLINGS.items():
        text = text.replace(theirs, ours)
    return re.sub(r" __attribute__\(\(ext_vector_type\((\d+)\)\)\)", r"\1", text)


def numbered(functions: dict[int, str]) -> str:
    return PRELUDE + "\n".join(f"#line {i + 1}\n{text.replace('NAME', f'f{i}')}" for i, text in functions.items())


def clang_types(functions: list[str]) -> dict[int, tuple[str, list[str]]]:
    """For each function that clang accepts, its expression's type and those of a call's converted arguments."""
    flags = "-fsyntax-only", "-ferror-limit=0", "-fno-caret-diagnostics", "-fno-spell-checking", "-Xclang", "-ast-dump"
    result = clang(*flags, "-", text=numbered(dict(enumerate(functions))))
    wrong = {int(line) - 1 for line in re.findall(r"^<stdin>:(\d+):\d+: error", result.stderr, re.M)}
    found = {}
    for index, dump in re.findall(r"^.-FunctionDecl [^\n]* f(\d+) '(.*?)(?=^.-|\Z)", result.stdout, re.M | re.S):
        nodes = re.findall(r"^([ |`]*)-(\w+) \S+ <.*?> (?:'[^']*':)?'([^']*)'", dump.rpartition("<ToVoid>")[2], re.M)
        if int(index) in wrong or not nodes:
            continue
        depth, kind, result_type = next(node for node in nodes if node[1] == "ParenExpr")
        is_call = nodes[1][1] == "CallExpr"
        args = [plain_name(t) for indent, _, t in nodes if is_call and len(indent) == len(depth) + 4]
        found[int(index)] = plain_name(result_type), args[1:]
    return found


def clang_values(functions: dict[int, str]) -> dict[int, int]:
    returning = {i: text.replace("void", "long", 1).replace("(void)", "return ") for i, text in functions.items()}
    code = clang("-O1", "-S", "-emit-llvm", "-o", "-", "-", text=numbered(returning)).stdout
    return {int(i): int(value) for i, value in re.findall(r"@f(\d+)\([^}]*ret i64 (-?\d+)", code)}


def disagreement(line: str, result: str, args: list[str], value: int | None) -> str | None:
    our_result, our_args, our_value = line.rsplit("|", 2)
    if our_result != result:
        return f"{our_result}, but clang has {result}"
    for ours, theirs in zip(our_args.split(","), args):
        # The front end spreads a scalar over the lanes where clang has an overload that takes it as it is.
        if ours and "*" not in ours and ours.rstrip("0123468") != theirs.rstrip("0123468"):
            return f"takes ({our_args}), but clang's takes ({','.join(args)})"
    if our_value and value is not None and int(our_value) != value:
        return f"is {our_value}, but clang has {value}"
    return None


def main() -> None:
    valued = list(constants())
    functions = list(dict.fromkeys([*valued, *operators(), *declared_builtins(), *converting_builtins()]))
    types, tally = clang_types(functions), Tally()
    values = clang_values({i: text for i, text in enumerate(valued) if i in types})
    for i, text in enumerate(valued):
        if i not in values:
            tally.record(text, "clang gives this case no value")
    lines = run([FRONT_END, "types"], "".join(functions[i] + "\n" for i in types)).stdout.splitlines()
    if len(lines) != len(types):
        tally.record("the front end", "stopped early")
    for (i, expected), line in zip(types.items(), lines):
        tally.record(functions[i], disagreement(line, *expected, values.get(i)))
    tally.skipped["clang rejects it"] = len(functions) - len(types)
    tally.finish()


if __name__ == "__main__":
    main()
