"""Other people's OpenCL programs and tests, from Debian. Each must pass under `yoke exec` where it does on PoCL.

It needs clinfo, clblast-tests, python3-pyopencl, python3-mako, python3-pytest, python3-opencv and ffmpeg."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "corpus"))
from packages import BUILD, fetch  # noqa: E402

BLAS = ["xaxpy", "xdot", "xamax", "xger"]
PYOPENCL = ["test_wrapper.py", "test_enqueue_copy.py", "test_arrays_in_structs.py"]
PYOPENCL += [
    f"test_array.py::test_{name}"
    for name in ("basic_complex", "slice", "concatenate", "map_to_host", "event_management")
]
PYOPENCL += [f"test_algorithm.py::test_{name}" for name in ("elwise_kernel", "sum", "copy_if", "list_builder")]


def run(prefix, *args, **env):
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [*prefix, *args],
            cwd=folder,
            env=os.environ | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=900,
        )
    return done.returncode, done.stdout


# Each suite gives a verdict and some output for each of its tests, or only for those that are named.


def clinfo(prefix, only):
    code, said = run(prefix, "clinfo")
    return {"clinfo": ("fail" if code or re.search(r"error -?\d+|size mismatch", said) else "pass", said)}


def piglit(prefix, only):
    results = {}
    for path in sorted((fetch("piglit") / "bin").glob("cl-[ac]*")):
        if not only or path.name in only:
            _, said = run(prefix, path, LD_LIBRARY_PATH=f"{path.parents[1] / 'lib'}")
            results[path.name] = ([*re.findall(r'PIGLIT: {"result": "(\w+)"', said)][-1:] or ["fail"])[0], said
    return results


def images(prefix, only):
    """piglit's, where Yoke can reach no driver."""
    folder, results = fetch("piglit"), {}
    for name in only or ["image-attributes", "image-read-2d", "image-write-2d", "sampler"]:
        code, said = run(
            prefix and ["env", "OCL_ICD_VENDORS=/nonexistent", *prefix],
            folder / "bin/cl-program-tester",
            folder / f"tests/cl/program/execute/{name}.cl",
            LD_LIBRARY_PATH=f"{folder / 'lib'}",
        )
        results[name] = "pass" if not code and '{"result": "pass"' in said else "fail", said
    return results


def ffmpeg(prefix, only):
    """Each filter must give the very bytes that it does on PoCL."""
    results = {}
    for name in only or ["avgblur_opencl=3", "unsharp_opencl", "sobel_opencl", "transpose_opencl"]:
        command = ["ffmpeg", "-v", "error", "-init_hw_device", "opencl=o:0.0", "-filter_hw_device", "o", "-f", "lavfi"]
        command += ["-i", "testsrc2=d=0.2", "-vf", f"hwupload,{name},hwdownload,format=yuv420p", "-f", "framemd5", "-"]
        ours, theirs = run(prefix, *command), run([], *command)
        results[name] = "pass" if ours == theirs and not ours[0] else "fail", ours[1] + theirs[1]
    return results


def pyopencl(prefix, only):
    folder = fetch("python-pyopencl-doc")
    tests = [f"{folder}/{name}" for name in only or PYOPENCL]
    _, said = run(
        prefix,
        sys.executable,
        "-B",
        "-m",
        "pytest",
        "-v",
        "-p",
        "no:cacheprovider",
        f"--rootdir={folder}",
        *tests,
        PYOPENCL_NO_CACHE="1",
    )
    results = {"pytest": ("pass" if re.search(r"=+ .* in [\d.]+s", said) else "fail", said)} if not only else {}
    # A test's parameters include the device's name, so they count together.
    for name, verdict in re.findall(r"(test_\w+\.py::\w+).* (PASSED|FAILED|ERROR|SKIPPED|XFAIL)", said):
        if results.get(name, ("skip",))[0] != "fail":
            results[name] = {"PASSED": "pass", "SKIPPED": "skip", "XFAIL": "skip"}.get(verdict, "fail"), said
    return results


def clblast(prefix, only):
    results = {}
    for name in only or BLAS:
        code, said = run(prefix, f"clblast_test_{name}", "-q")
        counts = re.findall(r"'(\w+)'\S* routine.*?(\d+) test\(s\) failed", said, re.S)
        # The last of xamax fails on Intel's driver too, which also has half, although the routine's index is right.
        is_excused = code == 1 and [routine for routine, failed in counts if int(failed)] == ["iHAMAX"]
        has_passed = (not code or is_excused) and re.search(r"[1-9]\d* test\(s\) passed", said)
        results[name] = "pass" if has_passed else "fail", said
    return results


def opencv(prefix, only):
    _, said = run(
        prefix,
        sys.executable,
        Path(__file__).resolve().with_name("umat.py"),
        OPENCV_OPENCL_DEVICE=":CPU:",
        OPENCV_OPENCL_CACHE_ENABLE="0",
    )
    results = {name: (verdict, said) for verdict, name in re.findall(r"^(pass|fail) (\w+)", said, re.M)}
    return results | {"opencv": ("pass" if "all done" in said else "fail", said)}


SUITES = {suite.__name__: suite for suite in (clblast, pyopencl, opencv, piglit, ffmpeg, images, clinfo)}


def judge(name, selectors):
    """PoCL is asked only about what fails. The selectors take turns, so that later ones find the kernels compiled."""
    is_good = True
    for selector in selectors:
        start = time.monotonic()
        ours = SUITES[name]([BUILD / "yoke", "exec", "--devices", selector], [])
        failed = [test for test, (verdict, _) in ours.items() if verdict not in ("pass", "skip")]
        theirs = SUITES[name]([], failed) if failed else {}
        wrong = [test for test in failed if theirs.get(test, ("pass",))[0] == "pass"]
        passed = sum(verdict == "pass" for verdict, _ in ours.values())
        for said in {ours[test][1] for test in wrong}:
            print(said[-6000:])
        print(
            f"{name} on {selector}: {passed} pass, {len(ours) - passed - len(failed)} skipped,",
            f"{len(failed) - len(wrong)} fail on PoCL too,",
            f"{len(wrong)} fail {wrong}, in {time.monotonic() - start:.0f} s",
            flush=True,
        )
        is_good &= not wrong and 2 * passed > len(ours)
    return is_good


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--devices", nargs="+", default=["cpu", "sim,sim,cpu"])
    options = parser.parse_args()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        sys.exit(not all(list(threads.map(lambda name: judge(name, options.devices), options.only))))


if __name__ == "__main__":
    main()
