"""Runs piglit's program tests with plain OpenCL, and then through Yoke, cut into chunks.

A test that passes with plain OpenCL must pass through Yoke, and the front end must have followed its source.
With --alone no driver takes part: every test must pass, on Yoke's own back end.
"""

from __future__ import annotations

import argparse
import ctypes as c
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from library import Argument, Context, Local, Program, Range, YokeError, fields, last_report, lib
from packages import fetch
from piglit_format import Section, Value, find_program_tests, read_program_test, read_value
from plain import DEFAULT_OPTIONS, OpenCLError, PlainDevice, PlainProgram
from tally import Tally

FILES_PER_CHILD, SECONDS_PER_STEP = 20, 90
YOKE_ERROR_BOUNDS, YOKE_PARAM_LOCAL = 5, 4

# Tests that write outside a buffer. A driver lets that pass, and Yoke must refuse it.
OUT_OF_BOUNDS = {
    r"^bswap.cl .* v_bswap_v2u16$": "24 items write to 8 elements",
    r"^clz-optimizations.cl .* v_(clz|firstbit)_u16$": "34 items write to 18 elements",
    r"^constant-load.cl .* write int$": "an int2 is written to 4 bytes",
    r"^pyrit-wpa-psk.cl .* Full$": "a struct of 40 bytes is written to 32",
}


class ParamInfo(c.Structure):
    _fields_ = fields(name=c.c_char_p, type_name=c.c_char_p, element_size=c.c_uint64, kind=c.c_uint32)


class KernelInfo(c.Structure):
    _fields_ = fields(name=c.c_char_p, params=c.POINTER(c.POINTER(ParamInfo)))


lib.yoke_kernel_find.restype = c.POINTER(KernelInfo)


def null_for_yoke(program: Program, kernel: str, value: Value) -> Argument:
    """piglit writes NULL both for local memory and for a null pointer."""
    info = lib.yoke_kernel_find(program.handle, kernel.encode())
    if not info:
        raise YokeError
    param = info.contents.params[value.index].contents
    size = param.element_size or 1
    return Local(-(-value.data.nbytes // size), size) if param.kind == YOKE_PARAM_LOCAL else None


def reason_to_skip(test: Section) -> str | None:
    """Why a test is left out. But for images, piglit's own runner does the same on a device like Yoke's."""
    if test.uses_images:
        return "uses images"
    if "device_regex" in test.settings:
        return "is for one maker's GPUs"
    if test.settings.get("expect_test_fail") == "true":
        return "is meant to fail"
    return "is meant to be skipped" if "should skip" in test.settings.get("name", "") else None


def mismatch(test: Section, bind: Callable, null: Callable[[Value], Argument]) -> str | None:
    outputs = [read_value(text) for text in test.arg_out]
    args: dict[int, Argument] = {value.index: np.full(value.data.nbytes, 0xCD, "u1") for value in outputs}
    for value in map(read_value, test.arg_in):
        memory = value.data.ravel().view("u1")
        args[value.index] = null(value) if value.is_null else memory if value.is_buffer else memory.tobytes()
    over = Range(test.sizes("global_size", "1 1 1"), test.sizes("local_size"), test.sizes("global_offset"))
    bind(test.settings["kernel_name"], over, [args[index] for index in sorted(args)])()
    return next(filter(None, (value.mismatch(args[value.index]) for value in outputs)), None)


def through_yoke(test: Section, program: Program, chunks: int, is_alone: bool) -> tuple[str, str]:
    fault = mismatch(
        test,
        lambda *launch: program.bind(*launch, chunks=chunks),
        lambda value: null_for_yoke(program, test.settings["kernel_name"], value),
    )
    report = last_report()
    if fault or b"only the driver" in (report.why_whole or b""):
        return "failed", fault or report.why_whole.decode()
    devices = [report.devices[i].contents for i in range(report.device_count)]
    if stand_in := next((device.why_stand_in for device in devices if device.why_stand_in), None):
        return (
            "failed" if is_alone else "passed",
            f"went to an OpenCL driver ({stand_in.decode().split('error: ')[-1]})",
        )
    working = sum(device.items > 0 for device in devices)
    return "passed", "were split" if working > 1 else "had to run whole" if report.why_whole else "ran on one device"


def run_file(
    path: Path, device: PlainDevice | None, context: Context, chunks: int, judged: Container[tuple[str, str]]
) -> Iterator[tuple[str, str, str]]:
    """Yields (test, outcome, detail). Before each step comes the verdict that stands if the process dies in it."""
    file = read_program_test(path)
    # PoCL takes no folder with a space in its path.
    os.chdir(path.parent)
    options = " ".join(file.options).replace(str(path.parent), ".")
    with ExitStack() as stack:
        plain = program = None
        builds = True
        for number, test in enumerate(file.tests):
            name = f"{path.name} #{number} {test.settings.get('name', '')}"
            if (str(path), name) in judged:
                continue
            if reason := reason_to_skip(test):
                yield name, "skipped", reason
                continue
            yield name, "skipped", "does not pass with plain OpenCL"
            try:
                if device and builds and not plain:
                    plain = stack.enter_context(PlainProgram(device, file.source, f"{DEFAULT_OPTIONS} {options}"))
                if device and (not plain or mismatch(test, plain.bind, lambda value: Local(value.data.nbytes, 1))):
                    continue
            except OpenCLError:
                builds = bool(plain)
                continue
            yield name, "failed", "the process died or hung"
            try:
                program = program or stack.enter_context(Program(context, file.source, options))
                yield name, *through_yoke(test, program, chunks, not device)
            except YokeError as error:
                is_right = error.status == YOKE_ERROR_BOUNDS and any(re.search(known, name) for known in OUT_OF_BOUNDS)
                yield name, *(("passed", "were refused, rightly") if is_right else ("failed", str(error)))


def run_child(options: argparse.Namespace) -> None:
    device, judged = None if options.alone else PlainDevice(options.reference), read_log(options.log)
    with Context(options.devices) as context, options.log.open("a", buffering=1) as log:
        for path in options.child:
            for verdict in run_file(path, device, context, options.chunks, judged):
                print(json.dumps([str(path), *verdict]), file=log)
                signal.alarm(SECONDS_PER_STEP)
            print(json.dumps([str(path), "", "finished", ""]), file=log)


def read_log(log: Path) -> dict[tuple[str, str], tuple[str, str]]:
    """The last verdict on each test."""
    rows = map(json.loads, log.read_text().split("\n")[:-1] if log.exists() else [])
    return {(path, name): (outcome, detail) for path, name, outcome, detail in rows}


def run_all(options: argparse.Namespace, paths: list[str]) -> None:
    """A child for each batch, so that a driver's crash costs one test."""
    verdicts = read_log(options.log)
    while waiting := [path for path in paths if (path, "") not in verdicts]:
        command = [sys.executable, __file__, *sys.argv[1:], "--log", options.log, "--child", *waiting[:FILES_PER_CHILD]]
        subprocess.run(command, env={**os.environ, "YOKE_CACHE": "off"})
        before, verdicts = verdicts, read_log(options.log)
        if verdicts == before:
            sys.exit(f"the runner cannot get past {waiting[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", default="sim,sim,sim")
    parser.add_argument("--chunks", type=int, default=3)
    parser.add_argument("--reference", default="", help="part of the name of the device for plain OpenCL")
    parser.add_argument("--alone", action="store_true", help="judge by the expected values, without plain OpenCL")
    parser.add_argument("--jobs", type=int, default=1, help="processes at once")
    parser.add_argument("--match", default="", help="only files whose path holds this regular expression")
    parser.add_argument("--log", type=Path, help="keeps verdicts; a later run goes on from them")
    parser.add_argument("--child", nargs="+", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        return run_child(options)
    paths = [str(path) for path in find_program_tests(fetch("piglit")) if re.search(options.match, str(path))]
    with tempfile.TemporaryDirectory() as scratch:
        options.log = options.log or Path(scratch) / "log"
        with ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(lambda job: run_all(options, paths[job :: options.jobs]), range(options.jobs)))
        verdicts = read_log(options.log)
    tally, ways = Tally(), Counter()
    for (path, name), (outcome, detail) in verdicts.items():
        if path not in paths or outcome == "finished":
            continue
        if outcome == "skipped":
            tally.skipped[detail] += 1
        else:
            tally.record(name, detail if outcome == "failed" else None)
            ways[detail] += outcome == "passed"
    print("Of those that passed:", "; ".join(f"{count} {way}" for way, count in (+ways).items()))
    tally.finish()


if __name__ == "__main__":
    main()
