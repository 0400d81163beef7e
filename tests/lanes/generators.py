"""Holds every build of the CPU device to the same bits, on the random kernels of this folder and of tests/generated.

    PYTHONPATH=bench YOKE_BUILD=build python3 tests/lanes/generators.py --count 500 --builds avx512,avx512:gcc

It needs no OpenCL. The first build is the one that the others are compared with.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from importlib import util
from math import prod
from pathlib import Path
from random import Random

from run import INSTRUCTION_SETS, MOST_SECONDS, SKIPPED, choose_build, is_usable

GENERATED = Path(__file__).parent.parent / "generated"
LAUNCHES = 3


def lanes_launches(seed: int) -> Iterator[tuple]:
    from compare import copies, random_arguments, random_range
    from library import Range
    from programs import Program

    kernel, rng = Program(seed), Random(seed)
    for _ in range(LAUNCHES):
        over = random_range(rng, kernel)
        args = copies(random_arguments(rng, kernel, prod(over.size)))
        yield kernel.source, "k", over if kernel.has_groups else Range(over.size, (), over.offset), args


def moves_launches(seed: int) -> Iterator[tuple]:
    from compare import copies
    from moves import Moves

    kernel = Moves(seed)
    for launch in range(LAUNCHES):
        over, args = kernel.launch(4 * seed + launch)
        yield kernel.source, "k", over, copies(args)


def generated_launches(seed: int) -> Iterator[tuple]:
    """That folder has a compare.py of its own."""
    if "generated_compare" not in sys.modules:
        sys.path.append(str(GENERATED))
        spec = util.spec_from_file_location("generated_compare", GENERATED / "compare.py")
        spec.loader.exec_module(sys.modules.setdefault(spec.name, util.module_from_spec(spec)))
    from case import program_of, real_atomics
    from generated_compare import arguments
    from kernels import generate
    from library import Range

    case = generate(seed, LAUNCHES)
    for launch in case.launches:
        args = arguments(0, case, launch, [array.words for array in case.arrays])
        yield (
            real_atomics(False) + program_of([case]),
            case.kernel,
            Range(launch.size, launch.local, launch.offset),
            args,
        )


KINDS = {"lanes": lanes_launches, "moves": moves_launches, "generated": generated_launches}


def print_digests(build: str, kind: str, seeds: range) -> None:
    """With no driver to stand in."""
    choose_build(build)
    os.environ.update(YOKE_CACHE="off", OCL_ICD_VENDORS="/nowhere")
    import numpy as np
    from library import Context, Program

    with Context("cpu:threads=1") as context:
        for seed in seeds:
            signal.alarm(MOST_SECONDS)
            digest, launches = hashlib.sha1(), list(KINDS[kind](seed))
            with Program(context, launches[0][0]) as program:
                for _, name, over, args in launches:
                    program.bind(name, over, args, seed % 2 * 3)()
                    for array in (each for each in args if isinstance(each, np.ndarray)):
                        digest.update(array)
            print(digest.hexdigest(), flush=True)


def digests(build: str, kind: str, seeds: range) -> list[str | None]:
    """A crash, a hang or an error fails only one kernel."""
    found: list[str | None] = []
    while rest := seeds[len(found) :]:
        words = [sys.executable, "-B", __file__, "--child", build, "--kinds", kind, "--first", str(rest.start)]
        child = subprocess.run([*words, "--count", str(len(rest))], stdout=subprocess.PIPE, text=True, check=False)
        found += child.stdout.split() + ([None] if child.returncode else [])
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--builds", default="native:cc,native", help=f"of {', '.join(INSTRUCTION_SETS)}, and :COMPILER")
    parser.add_argument("--kinds", default=",".join(KINDS))
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--count", type=int, default=100, help="of each kind")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    if options.child:
        sys.exit(print_digests(options.child, options.kinds, seeds))
    if len(builds := list(filter(is_usable, options.builds.split(",")))) < 2:
        sys.exit(SKIPPED)
    failed = 0
    for kind in options.kinds.split(","):
        right = digests(builds[0], kind, seeds)
        for build in builds[1:]:
            wrong = [seed for seed, x, y in zip(seeds, right, digests(build, kind, seeds)) if not x or x != y]
            print(f"{kind} on {build}: {len(seeds) - len(wrong)} of {len(seeds)} the same", *wrong[:30], flush=True)
            failed += len(wrong)
    sys.exit(failed > 0)
