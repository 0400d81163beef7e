"""Holds the built-in functions to OpenCL's error bounds and edge cases, on each device by itself.

    PYTHONPATH=bench YOKE_BUILD=build python3 tests/builtins/run.py --devices cpu --seed 1

Every function runs for every scalar type but half. The seed picks the random inputs, and which functions also run on
vectors and on halves.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator

import conversions
import geometry
import halves
import integers
import moves
import numpy as np
import reals
from batch import faults
from check import Check
from library import Context
from values import Values


def families(values: Values, vector_share: float, half_share: float) -> Iterator[list[Check]]:
    for module in reals, integers, conversions:
        scalars = list(module.checks(values))
        yield scalars
        yield [each.widened(values.rng) for each in scalars if values.rng.random() < vector_share]
    for family in geometry.checks, conversions.half_checks, moves.checks, moves.group_checks:
        yield list(family(values))
    scalars = [each for each in halves.checks(values) if values.rng.random() < half_share]
    yield scalars
    yield [each.widened(values.rng) for each in scalars if values.rng.random() < vector_share]
    yield [each for each in halves.vector_checks(values) if values.rng.random() < half_share]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--devices", default="cpu", metavar="SELECTOR")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", metavar="PATTERN", help="such as 'sinpi.*double'")
    parser.add_argument("--vectors", type=float, default=0.15, metavar="SHARE", help="of the element-wise checks")
    parser.add_argument("--halves", type=float, default=0.25, metavar="SHARE", help="of the checks of halves")
    parser.add_argument("--batch", type=int, default=80, help="checks in a kernel")
    options = parser.parse_args()

    print(f"Seed {options.seed}", flush=True)
    np.seterr(all="ignore")
    batches = []
    for family in families(Values(options.seed), options.vectors, options.halves):
        chosen = [each for each in family if re.search(options.only, str(each), re.DOTALL)]
        batches += [chosen[first : first + options.batch] for first in range(0, len(chosen), options.batch)]
    if not batches:
        parser.error(f"no check matches '{options.only}'")

    with Context(options.devices) as context:
        devices = [device.id.decode() for device in context.devices]
    failed = 0
    for device in devices:
        with Context(device) as context:
            found = [fault for batch in batches for fault in faults(context, batch)]
        print(*(f"FAILED {fault}" for fault in found), sep="\n", end="\n" * bool(found))
        print(f"{device}: {sum(map(len, batches)) - len(found)} passed, {len(found)} failed", flush=True)
        failed += len(found)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
