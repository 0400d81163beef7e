"""Where the front end reads an index otherwise than the driver, a split launch gives another answer."""

from __future__ import annotations

import argparse

import numpy as np
from library import Context, Program, Range, YokeError, last_report
from plain import PlainDevice, PlainProgram
from sources import own_cases
from tally import Tally

OVER, ELEMENTS = Range([60], [4]), 512


def difference(source: str, device: PlainDevice, context: Context) -> str | None:
    wanted, got = np.arange(ELEMENTS, dtype="i4"), np.arange(ELEMENTS, dtype="i4")
    with PlainProgram(device, source) as plain:
        plain.bind("k", OVER, [wanted])()
    try:
        with Program(context, source) as program:
            program.bind("k", OVER, [got], chunks=3)()
    except YokeError as error:
        return str(error)
    if b"only the driver" in (last_report().why_whole or b""):
        return last_report().why_whole.decode()
    return None if np.array_equal(got, wanted) else f"differs at {np.flatnonzero(got != wanted)[:4]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", default="sim,sim,sim")
    parser.add_argument("--reference", default="", help="part of the name of the device for plain OpenCL")
    options, tally = parser.parse_args(), Tally()
    device = PlainDevice(options.reference)
    with Context(options.devices) as context:
        for case in own_cases("results.txt"):
            tally.record(case.name, difference(case.text, device, context))
    tally.finish()


if __name__ == "__main__":
    main()
