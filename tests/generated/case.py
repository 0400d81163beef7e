"""A test case, and the program that holds many of them.

PoCL's cost is mostly for each kernel, so cases are functions of one signature, and a kernel calls the one that its
first argument names. The analysis knows that argument, and sees nothing of the others.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

MOST_ARRAYS = 6
MARK = 0x5A  # items that may store to one place all store this byte

# The array `places` has four parts, with an entry for each item: an item nearby; where its row starts, with up to four
# words in a row; its place in a permutation within blocks; and an item nearby or -1.
PLACES = 512
NEAR, ROW_STARTS, PERMUTED, PADDED = range(0, 4 * PLACES, PLACES)

CONTEXT = "sim,sim,sim,sim:mem=1M,cpu"
ONE_SIM, THREE_SIMS, SIM_AND_CPU, SIM_AND_SMALL = "sim:0", "sim:0,sim:1,sim:2", "sim:0,cpu", "sim:0,sim:3"

PARAMS = [f"global uint *a{i}" for i in range(MOST_ARRAYS)]
PARAMS += ["global uint *sums", "global const int *data", "global const int *places"]
PARAMS += ["int p", "uint q", "int s", "float scale"]
PRELUDE = """\
typedef struct { uint a, b, c; } triple;
typedef struct { uchar a; uint b; } padded;
typedef struct { char tag; int v; long w; } record;
void bump(int *v, int by) { *v += by; }
"""

# Yoke has atomics on reals, and the reference gets them from here. Only a sum is a reduction in this form.
REAL_ATOMIC = """\
void {name}(volatile global float *p, float v) {{
    uint seen = as_uint(*p), old;
    do {{
        old = seen;
        seen = atomic_cmpxchg((volatile global uint *)p, old, as_uint({new}));
    }} while (seen != old);
}}
"""
REAL_OPERATIONS = {"add": "{} + v", "sub": "{} - v", "min": "fmin({}, v)", "max": "fmax({}, v)"}


def real_atomics(is_reference: bool) -> str:
    parts = [REAL_ATOMIC.format(name="real_add_by_loop", new="as_float(old) + v")]
    for op, new in REAL_OPERATIONS.items():
        looped = REAL_ATOMIC.format(name=f"real_{op}", new=new.format("as_float(old)"))
        parts.append(looped if is_reference else f"#define real_{op} atomic_{op}\n")
    return "".join(parts)


@dataclass
class Array:
    words: int
    is_marked: bool = False  # only ever gets MARK, so the reference shows where its last store is
    same_as: int | None = None
    is_real: bool = False  # it holds small whole floats, whose sums are exact in any order


@dataclass
class Launch:
    size: Sequence[int]
    local: Sequence[int] = ()
    offset: Sequence[int] = ()
    scalars: Sequence[int] = (1, 0, 0)
    devices: str = THREE_SIMS
    chunks: int = 7


@dataclass
class Case:
    name: str
    body: str
    arrays: list[Array]
    launches: list[Launch]
    kind: str = "free"  # of groups; or "grouped", which asks about them; or "barrier", which is a kernel of its own
    helpers: list[str] = field(default_factory=list)
    most_bytes: int | None = None  # that a launch may move

    @property
    def kernel(self) -> str:
        return f"case_{self.name}" if self.kind == "barrier" else self.kind

    @property
    def source(self) -> str:
        head = f"kernel void case_{self.name}(int which, " if self.kind == "barrier" else f"void case_{self.name}("
        return "\n".join([*self.helpers, f"{head}{', '.join(PARAMS)}) {{", self.body, "}\n"])


def program_of(cases: Sequence[Case]) -> str:
    names = ", ".join(param.split()[-1].lstrip("*") for param in PARAMS)
    parts = [PRELUDE, *(case.source for case in cases)]
    for kind in sorted({case.kind for case in cases} - {"barrier"}):
        parts.append(f"kernel void {kind}(int which, {', '.join(PARAMS)}) {{")
        parts += [f"    if (which == {i}) case_{c.name}({names});" for i, c in enumerate(cases) if c.kind == kind]
        parts.append("}")
    return "\n".join(parts)
