"""The yoke command, the examples and the libraries' symbols, as a user meets them."""

import json
import os
import resource
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

BUILD = Path(os.environ["YOKE_BUILD"])
SOURCE = """
typedef struct { int a; float b; } pair;
kernel void saxpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }
kernel void mixed(global pair *p, pair one, int2 v, global long4 *wide, local int *tile) {
    p[get_global_id(0)].a = one.a + v.y + wide[get_global_id(0)].w;
}
kernel void ticket(global int *next, global int *seen) { seen[atomic_inc(next)] = 1; }
kernel void place(global const int *slot, global int *y) { y[slot[get_global_id(0)]] = get_global_id(0); }
kernel void total(global const float *x, volatile global float *sum) {
    volatile global int *bits = (volatile global int *)sum;
    for (int old = *bits, seen;; old = seen)
        if ((seen = atomic_cmpxchg(bits, old, as_int(1 * as_float(old) + x[get_global_id(0)]))) == old) break;
}
"""
IMAGES = """
kernel void shift(read_only image2d_t in, write_only image2d_t out, sampler_t how, float2 by) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, how, convert_float2(at) + by));
}
kernel void row(read_only image3d_t in, global uint *y) {
    y[get_global_id(0)] = read_imageui(in, (int4)(get_global_id(0), 1, 2, 0)).x;
}
"""


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="yoke test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "k.cl").write_text(SOURCE)

    def start(self, program, *args, **env):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "errors": "replace"}
        return subprocess.Popen([BUILD / program, *args], cwd=self.folder, env={**os.environ, **env}, **pipes)

    def call(self, program, *args, status=0, **env):
        with self.start(program, *args, **env) as process:
            out, err = process.communicate()
        self.assertEqual(process.returncode, status, err + out)
        self.summary = err
        return err if status else out

    def saxpy(self, *args, **options):
        return self.call("yoke", "run", "k.cl", "saxpy", "--global", "6", *args, **options)


class Run(InFolder):
    def test_files_keep_their_shape_and_the_report_adds_up(self):
        np.save(self.folder / "y in.npy", np.ones((2, 3), np.float32))
        more = ["--save", "y=y.npy", "--report", "r.json", "--devices", "sim,sim", "--chunks", "3", "--repeat", "2"]
        self.assertEqual(self.saxpy("a=2", "x=range:1:6", "y=y in.npy", *more), "")
        np.testing.assert_array_equal(np.load(self.folder / "y.npy"), [[5, 9, 13], [17, 21, 25]])
        report = json.loads((self.folder / "r.json").read_text())
        moved = [(d["items"], d["chunks"], d["bytes_up"], d["bytes_down"]) for d in report["devices"]]
        self.assertEqual(moved, [(4, 2, 32, 16), (2, 1, 16, 8)])
        self.assertEqual(report["params"], [{"name": "x", "class": "window"}, {"name": "y", "class": "window"}])
        self.assertIsNone(report["why_whole"])
        self.assertIn("66.7%  sim 0: 2 chunks, 32 B up, 16 B down\n", self.summary)

    def test_structs_vectors_and_shared_arrays(self):
        (self.folder / "one.bin").write_bytes(np.int32([100, 0]).tobytes())
        values = ["p=zeros:2", "one=one.bin", "v=0,20", "wide=range:0:2", "tile=local:4"]
        self.call("yoke", "run", "k.cl", "mixed", "--global", "2", *values, "--save", "p=p.npy")
        self.assertEqual(np.load(self.folder / "p.npy").view(np.int32).tolist(), [123, 0, 127, 0])
        self.saxpy("a=1", "x=same:y", "y=range:0:6", "--save", "x=x.bin")
        self.assertEqual(np.fromfile(self.folder / "x.bin", np.float32).tolist(), [0, 2, 4, 6, 8, 10])

    def test_wrong_calls_exit_with_2(self):
        np.save(self.folder / "doubles.npy", np.full(6, 1e99))
        for args, message in [
            (["a=1", "x=zeros:6"], "give y=VALUE"),
            (["a=1", "x=zeros:6", "y=zeros:6", "z=1"], "no parameter 'z'. It has: a, x, y"),
            (["a=one", "x=zeros:6", "y=zeros:6"], "'a' takes one number"),
            (["a=1e99", "x=zeros:6", "y=zeros:6"], "cannot hold 1e+99"),
            (["a=1", "x=doubles.npy", "y=zeros:6"], "x[0] is 1e+99 in 'doubles.npy'"),
            (["a=1", "x=zeros:-6", "y=zeros:6"], "whole number"),
            (["a=1", "x=zeros:6", "y=zeros:6", "--local", "4"], "Local sizes that fit: 6, 3, 2, 1"),
            (["a=1", "x=zeros:6", "y=zeros:6", "--save", "a=a.npy"], "not an array"),
            (["--frobnicate"], "no option --frobnicate"),
            *((["--time-limit", wrong], "seconds above 0") for wrong in ("0", "-1", "nan", "inf", "1s", "")),
        ]:
            with self.subTest(args):
                self.assertIn(message, self.saxpy(*args, status=2))

    def test_damaged_files_are_named_and_nothing_is_overwritten(self):
        def saved(array):
            np.save(self.folder / "x.npy", array)
            return (self.folder / "x.npy").read_bytes()

        good = saved(np.zeros(6, np.float32))
        (self.folder / "y.npy").write_text("precious")
        for content, message in [
            (good[:-1], "cut short"),
            (good[:20], "header is cut short"),
            (good + b"x", "more than its header says"),
            (b"1,2,3\n4,5,6\n", "not a .npy file"),
            (good.replace(b"(6,), }" + b" " * 18, b"(9999999999999999999,), }"), "impossibly large"),
            (saved(np.array(list("abcdef"))), "no type of OpenCL's"),
        ]:
            with self.subTest(message):
                (self.folder / "x.npy").write_bytes(content)
                error = self.saxpy("a=1", "x=x.npy", "y=zeros:6", "--save", "y=y.npy", status=1)
                self.assertRegex(error, f"'x.npy'.*{message}")
        self.assertEqual((self.folder / "y.npy").read_text(), "precious")
        self.assertIn(
            "folder is missing", self.saxpy("a=1", "x=zeros:6", "y=zeros:6", "--save", "y=no/y.npy", status=1)
        )

    def test_odd_file_names_stay_text(self):
        name = os.fsdecode(b'a"b\\c\xff.cl')
        (self.folder / name).write_text(SOURCE)
        self.call("yoke", "run", name, "ticket", "--global", "4", "next=zeros:1", "seen=zeros:4", "--report", "r.json")
        self.assertIn('a"b\\c?.cl:7: ', json.loads((self.folder / "r.json").read_text())["why_whole"])

    def test_the_cache_survives_races_and_damage(self):
        cache = self.folder / "cache"
        args = ["run", "k.cl", "saxpy", "--global", "6", "a=2", "x=range:0:6", "y=zeros:6"]
        for process in [self.start("yoke", *args, YOKE_CACHE=str(cache)) for _ in range(8)]:
            self.assertEqual((process.communicate()[0], process.returncode), ("", 0))
        entries = {entry: entry.read_bytes() for entry in cache.iterdir()}
        self.assertGreater(len(entries), 0)
        for damage in (lambda b: b[: len(b) // 2], lambda b: b[:100] + bytes(50) + b[150:], lambda b: b""):
            for entry, content in entries.items():
                entry.write_bytes(damage(content))
            self.call("yoke", *args, "--save", "y=y.npy", YOKE_CACHE=str(cache))
            self.assertEqual(np.load(self.folder / "y.npy")[5], 10)
            self.assertTrue(all(entry.read_bytes() != damage(b) for entry, b in entries.items()))
        self.call("yoke", *args, YOKE_CACHE="/proc/cannot be written")


class Stopping(InFolder):
    """Each test waits for a sign from the command, so none depends on speed."""

    BIG = ("run", "k.cl", "saxpy", "--global", "1", "a=1", "x=zeros:1000000", "y=range:1:1", "--devices", "cpu")

    def setUp(self):
        super().setUp()
        (self.folder / "tmp").mkdir()
        (self.folder / "y.npy").write_text("precious")
        os.mkfifo(self.folder / "pipe")

    def begin(self, *args, **env):
        self.before = set(self.folder.rglob("*"))
        # A shell's background job inherits an ignored SIGINT.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        process = self.start("yoke", *args, TMPDIR=str(self.folder / "tmp"), **env)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def check_untouched(self):
        self.assertEqual(set(self.folder.rglob("*")), self.before)
        self.assertEqual((self.folder / "y.npy").read_text(), "precious")

    def stop(self, process, number):
        process.send_signal(number)
        self.assertEqual(process.wait(120), -number)
        self.check_untouched()

    def test_a_signal_stops_a_kernel_that_never_ends(self):
        (self.folder / "k.cl").write_text(
            "kernel void k(global int *y, volatile global const int *never) {"
            ' int i = get_global_id(0); printf("begun\\n"); while (i && !*never) y[i]++; }'
        )
        args = ["run", "k.cl", "k", "--global", "2", "--local", "1", "--chunks", "2", "y=zeros:2", "never=zeros:1"]
        for number, device in [(signal.SIGINT, "cpu"), (signal.SIGTERM, "cpu"), (signal.SIGINT, "portable")]:
            process = self.begin(*args, "--save", "y=y.npy", "--report", "r.json", "--devices", device)
            self.assertEqual(process.stdout.readline(), "begun\n")
            self.stop(process, number)

    def test_a_signal_while_compiling_leaves_no_temporary_file(self):
        compiler = self.folder / "slow-cc"
        compiler.write_text('#!/bin/sh\n: >"$TMPDIR/own"\nexec cat pipe\n')
        compiler.chmod(0o700)
        process = self.begin(*self.BIG, "--save", "y=y.npy", YOKE_CC=str(compiler), YOKE_CACHE="off")
        with open(self.folder / "pipe", "wb"):
            self.assertEqual(len(list(self.folder.glob("tmp/**/own"))), 1)
            self.stop(process, signal.SIGTERM)

    def test_a_signal_while_saving_leaves_no_draft(self):
        process = self.begin(*self.BIG, "--save", "y=y.npy", "--save", "x=new.npy", "--save", "x=pipe")
        with open(self.folder / "pipe", "rb"):
            self.assertEqual(len(list(self.folder.glob(".yoke-*/draft"))), 2)
            self.stop(process, signal.SIGINT)

    def test_a_time_limit_fails_the_run_and_saves_nothing(self):
        args = ["run", "k.cl", "saxpy", "--global", "1000000", "--local", "10", "a=1", "x=same:y", "y=zeros:1000000"]
        process = self.begin(*args, "--save", "y=y.npy", "--devices", "sim:rate=1K", "--time-limit", "0.05")
        self.assertIn("time limit", process.communicate(timeout=120)[1])
        self.assertEqual(process.returncode, 1)
        self.check_untouched()
        self.call("yoke", *args, "--time-limit", "1e3")

    def test_a_failed_save_harms_no_file(self):
        for more in (["--save", "x=/dev/full"], ["--report", "/dev/full"], ["--save", "x=no/x.npy"]):
            process = self.begin(*self.BIG, "--save", "y=y.npy", "--save", "y=new.npy", *more)
            self.assertIn(f"cannot write '{more[1].removeprefix('x=')}'", process.communicate()[1])
            self.assertEqual(process.returncode, 1)
            self.check_untouched()

    def test_a_save_that_runs_out_of_room_harms_no_file(self):
        self.before = set(self.folder.rglob("*"))
        done = subprocess.run(
            [BUILD / "yoke", *self.BIG, "--save", "y=new.npy", "--save", "x=y.npy"],
            cwd=self.folder,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000)),
        )
        self.assertEqual(
            (done.returncode, done.stderr.splitlines()[-1]), (1, b"yoke: cannot write 'y.npy': File too large")
        )
        self.check_untouched()

    def test_a_save_keeps_links_and_permissions(self):
        (self.folder / "link.npy").symlink_to("y.npy")
        (self.folder / "y.npy").chmod(0o660)
        process = self.begin(*self.BIG, "--save", "y=link.npy")
        self.assertEqual(process.wait(120), 0)
        self.assertEqual(set(self.folder.rglob("*")), self.before)
        self.assertEqual(
            (np.load(self.folder / "y.npy").tolist(), (self.folder / "y.npy").stat().st_mode & 0o777), ([1], 0o660)
        )


class Declarations(InFolder):
    def place(self, *args, **options):
        return self.call("yoke", "run", "k.cl", "place", "--global", "100", "y=zeros:100", *args, **options)

    def test_facts_turn_a_scatter_into_windows(self):
        more = ["--save", "y=y.npy", "--report", "r.json", "--devices", "sim,sim", "--chunks", "2"]
        for facts, expected in [([], ("merged", 600)), (["--declare", "y=per-item:1,output"], ("window", 200))]:
            self.place("slot=range:0:100", *facts, *more)
            report = json.loads((self.folder / "r.json").read_text())
            self.assertEqual((report["params"][1]["class"], report["devices"][1]["bytes_up"]), expected)
            self.assertEqual(np.load(self.folder / "y.npy").tolist(), list(range(100)))

    def test_a_float_sum_splits(self):
        values = ["x=range:0:100", "sum=range:7:1", "--declare", "sum=add", "--save", "sum=sum.npy"]
        self.call("yoke", "run", "k.cl", "total", "--global", "100", *values, "--devices", "sim,sim", "--chunks", "2")
        self.assertIn("50.0%  sim 1", self.summary)
        self.assertEqual(np.load(self.folder / "sum.npy").tolist(), [4957])

    def test_verify_names_the_first_bad_access_and_saves_nothing(self):
        verify = ["--verify", "--save", "y=y.npy"]
        self.assertEqual(
            self.place("slot=range:1:100", *verify, status=1),
            "k.cl:8: kernel 'place' writes y[100], but 'y' holds 100 elements (work-item 99).\n",
        )
        error = self.place("slot=range:1:100", "--declare", "y=per-item:1", *verify, status=1)
        self.assertIn("writes y[1], outside what is declared for this item (work-item 0)", error)
        self.assertFalse((self.folder / "y.npy").exists())
        self.place("slot=range:0:100", "--declare", "y=per-item:1,output", *verify)
        self.assertEqual(np.load(self.folder / "y.npy").tolist(), list(range(100)))

    def test_no_fact_is_dropped_in_silence(self):
        for facts, message in [
            ("y", "not 'y'"),
            ("y=output:3", "not 'y=output:3'"),
            ("y=add,min", "one of add, min"),
            ("y=per-item:0", "declares nothing"),
            ("y=per-item:1,per-item:2", "per-item twice"),
            ("y=halo:1", "a halo needs"),
            ("z=add", "no parameter 'z'"),
        ]:
            with self.subTest(facts):
                self.assertIn(message, self.place("slot=range:0:100", "--declare", facts, status=2))


class Images(InFolder):
    def setUp(self):
        super().setUp()
        (self.folder / "i.cl").write_text(IMAGES)

    def shift(self, pixels, *args, **options):
        np.save(self.folder / "in.npy", pixels)
        return self.call("yoke", "run", "i.cl", "shift", "--global", "3,2", *args, "--save", "out=out.npy", **options)

    def test_each_sampler_word_has_its_effect(self):
        for how, by, expected in [
            ("clamp-to-edge,linear", "1,0.5", [[2, 4, 5], [8, 10, 11]]),
            ("clamp-to-edge,nearest", "1.5,0.5", [[3, 5, 5], [9, 11, 11]]),
            ("clamp", "1.5,0.5", [[3, 5, 0], [9, 11, 0]]),
            ("repeat,normalized", "0.9,0.25", [[5, 5, 5], [5, 5, 5]]),
            ("normalized,mirrored-repeat", "0.9,0.25", [[5, 1, 5], [11, 7, 11]]),
        ]:
            with self.subTest(how):
                self.shift(np.float32([[1, 3, 5], [7, 9, 11]]), "in=in.npy", "out=zeros:2x3", f"how={how}", f"by={by}")
                self.assertEqual(np.load(self.folder / "out.npy").tolist(), expected)

    def test_bytes_can_be_normalized(self):
        pixels = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
        self.shift(pixels, "in=normalized:in.npy", "out=zeros:2x3x4", "how=none", "by=0.5")
        np.testing.assert_allclose(np.load(self.folder / "out.npy"), pixels / 255, rtol=1e-6)

    def test_a_volume_has_its_depth_in_front(self):
        np.save(self.folder / "in.npy", np.arange(24, dtype=np.uint16).reshape(3, 2, 4))
        self.call("yoke", "run", "i.cl", "row", "--global", "4", "in=in.npy", "y=zeros:4", "--save", "y=y.npy")
        self.assertEqual(np.load(self.folder / "y.npy").tolist(), [20, 21, 22, 23])

    def test_wrong_images_and_samplers_are_refused(self):
        grey = np.zeros((2, 3), np.float32)
        for pixels, how, message in [
            (grey.ravel(), ["how=clamp"], "zeros:HEIGHTxWIDTH"),
            (np.zeros((2, 3, 3), np.uint8), ["how=clamp"], "1, 2 or 4 channels"),
            (grey.astype(np.complex64), ["how=clamp"], "complex"),
            (grey, ["how=none,clamp"], "is a sampler"),
            (grey, ["how=nearest,linear"], "is a sampler"),
            (grey, ["how=linear:3"], "is a sampler"),
            (grey, [], "give how=VALUE (sampler_t)"),
        ]:
            with self.subTest(message=message, how=how):
                self.assertIn(message, self.shift(pixels, "in=in.npy", "out=zeros:2x3", "by=0", *how, status=2))


class DevicesAndCheck(InFolder):
    def vendors(self, with_good):
        folder = self.folder / "vendors"
        folder.mkdir()
        for good in Path("/etc/OpenCL/vendors").glob("pocl*.icd") if with_good else []:
            (folder / good.name).write_bytes(good.read_bytes())
        (folder / "missing.icd").write_text("libnowhere.so\n")
        (folder / "empty.icd").write_text("")
        (folder / "failing.icd").write_text("libm.so.6\n")
        return {"OCL_ICD_VENDORS": str(folder), "OCL_ICD_FILENAMES": ""}

    def test_bad_drivers_are_explained_beside_the_good_one(self):
        listing = self.call("yoke", "devices", "--devices", "opencl", **self.vendors(True))
        for part in (
            "opencl:0",
            "missing.icd names a library that does not load",
            "empty.icd is empty",
            "not an OpenCL driver",
        ):
            self.assertIn(part, listing)

    def test_an_unlisted_nvidia_driver_is_pointed_out(self):
        subprocess.run(
            ["gcc", "-shared", "-xc", "/dev/null", "-o", "libnvidia-opencl.so.1"], cwd=self.folder, check=True
        )
        listing = self.call("yoke", "devices", LD_LIBRARY_PATH=str(self.folder), **self.vendors(False))
        self.assertIn("echo libnvidia-opencl.so.1 >", listing)

    def test_hardware_that_is_offered_twice_counts_once(self):
        env = {**self.vendors(True), "POCL_DEVICES": "pthread pthread"}
        for selector, count in (("all", 1), ("opencl", 2)):
            self.assertEqual(self.call("yoke", "devices", "--devices", selector, **env).count(" units, "), count)

    def test_without_drivers_the_message_says_what_to_install(self):
        env = {**self.vendors(False), "PATH": str(self.folder), "YOKE_CFLAGS": "-O2"}  # which asks for a compiler
        message = self.saxpy("a=1", "x=zeros:6", "y=zeros:6", status=1, **env)
        self.assertIn("Install gcc or clang", message)
        self.assertIn("pocl-opencl-icd", message)
        self.assertIn("kernel saxpy", self.call("yoke", "check", "k.cl", **env))

    def cpu_report(self, **env):
        self.saxpy(
            "a=2", "x=range:0:6", "y=zeros:6", "--devices", "cpu", "--report", "r.json", "--save", "y=y.npy", **env
        )
        self.assertEqual(np.load(self.folder / "y.npy").tolist(), [0, 2, 4, 6, 8, 10])
        return json.loads((self.folder / "r.json").read_text())["devices"][0]

    def test_the_cpu_needs_no_opencl_and_takes_either_compiler(self):
        env = self.vendors(False)
        (self.folder / "my cc; true").symlink_to(shutil.which("gcc"))
        for compiler in ("clang", str(self.folder / "my cc; true")):
            self.assertEqual(self.cpu_report(YOKE_CC=compiler, **env)["id"], "cpu:0")

    def test_opencl_stands_in_for_a_missing_or_failing_compiler(self):
        self.assertEqual(self.cpu_report(YOKE_CC="/no/such/cc")["id"], "opencl:0")
        self.assertIn("--nonsense", self.cpu_report(YOKE_CFLAGS="--nonsense")["why_stand_in"])

    def test_several_sims_share_one_build(self):
        compiler = self.folder / "counting-cc"
        compiler.write_text('#!/bin/sh\necho >>builds\nexec gcc "$@"\n')
        compiler.chmod(0o700)
        devices = ["--devices", "sim,sim,cpu", "--chunks", "3"]
        self.saxpy("a=2", "x=range:0:6", "y=zeros:6", *devices, YOKE_CC=str(compiler), YOKE_CACHE="off")
        self.assertEqual(self.summary.count("1 chunk"), 3)
        self.assertEqual((self.folder / "builds").read_text(), "\n")

    def test_the_cpu_keeps_to_its_affinity(self):
        core = str(min(os.sched_getaffinity(0)))
        listing = subprocess.check_output(["taskset", "-c", core, BUILD / "yoke", "devices", "--devices", "cpu"])
        self.assertIn(b"cpu, 1 units", listing)

    def test_printed_c_builds_for_aarch64(self):
        narrow = "-U__AVX512F__ -U__AVX2__"
        for kernel in sorted((Path(__file__).parent.parent / "bench" / "kernels").glob("*.cl")):
            text = self.call("yoke", "check", kernel, "--emit", "c", YOKE_CFLAGS=narrow)
            build = ["aarch64-linux-gnu-gcc", "-O2", "-w", "-shared", "-fPIC", "-xc", "-", "-lm", "-Wl,-z,defs"]
            subprocess.run(build, input=text.encode(), cwd=self.folder, check=True)

    def test_a_race_is_warned_of_and_never_refused(self):
        head = "kernel void {}(global int *y, int n) {{ int i = get_global_id(0); {} }}\n"
        bodies = {
            "sum": "if (i < n) y[0] += 1;",
            "groups": "if (!get_local_id(0)) y[0] += i;",
            "by_scalar": "y[i / n] += 1;",
            "by_mode": "if (n > 0) y[0] += 1; else y[i] = 1;",
            "by_size": "y[get_group_id(0) * 32 + get_local_id(0)] += 1;",
        }
        (self.folder / "r.cl").write_text("".join(head.format(*each) for each in bodies.items()))
        text = self.call("yoke", "check", "r.cl")
        self.assertIn("Runs whole: r.cl:1: work-items race on 'y'.\n    warning: r.cl:1: kernel 'sum' has a", text)
        self.assertIn("race if the launch has more than one work-item: work-items 0 and 1 both update y[0]", text)
        self.assertIn("r.cl:2: kernel 'groups' has a race if the launch has more than one group", text)
        self.assertEqual((text.count("warning"), text.count("Splits")), (2, 3))
        self.call("yoke", "run", "r.cl", "by_scalar", "--global", "8", "y=zeros:8", "n=2")
        self.assertIn("warning: r.cl:3: kernel 'by_scalar' has a race: work-items 0 and 1", self.summary)

    def test_check_tells_how_the_cpu_runs_images(self):
        (self.folder / "i.cl").write_text(IMAGES)
        self.assertEqual(self.call("yoke", "check", "i.cl").count("On the CPU it runs in vector lanes"), 2)

    def test_check_explains_each_kernel(self):
        text = self.call("yoke", "check", "k.cl")
        self.assertIn("global float *y: window, read and written", text)
        self.assertIn("global int *y: merged, written\n        k.cl:8: 'y' may be written at the same place", text)
        self.assertIn("Runs whole: k.cl:7: 'next' is updated by an atomic", text)
        self.assertIn("On the CPU it runs in vector lanes.", text)
        self.assertIn("one work-item at a time: k.cl:12: this loop may wait for another work-item", text)
        self.assertIn("yoke_shift", self.call("yoke", "check", "k.cl", "--emit", "opencl"))
        (self.folder / "bad.cl").write_text("kernel void k() {\n  oops();\n}\n")
        self.assertIn("bad.cl:2:3: error:", self.call("yoke", "check", "bad.cl", status=1))


class Examples(InFolder):
    def test_hello(self):
        lines = self.call("examples/hello", YOKE_DEVICES="all,sim").splitlines()
        self.assertEqual(sorted(lines), sorted(f"Hello from item {i}" for i in range(1000)))

    def test_saxpy(self):
        self.assertIn(" 0 wrong", self.call("examples/saxpy"))

    def test_primes(self):
        self.assertIn("78498 primes below 1000000", self.call("examples/primes", "1000000", YOKE_DEVICES="all,sim"))

    def test_work_of_many_steps(self):
        for example, verdict in [
            ("heat", "the same as on one"),
            ("nbody", "are a ring"),
            ("frames", "40 of 40"),
            ("pool", "500 of 500"),
        ]:
            self.assertIn(verdict, self.call(f"examples/{example}", YOKE_DEVICES="all,sim,sim"))

    def test_mandelbrot(self):
        self.assertIn("sim 1 (orange)", self.call("examples/mandelbrot", "m.png", YOKE_DEVICES="sim,sim"))
        picture = (self.folder / "m.png").read_bytes()
        self.assertEqual((picture[1:4], picture[16:24]), (b"PNG", np.array([1920, 1200], ">u4").tobytes()))


class Bench(InFolder):
    def test_the_table(self):
        heading, units, row = self.call("yoke", "bench", "--devices", "cpu:mem=8M").splitlines()
        self.assertEqual((heading.split()[:3], units.split()[2]), (["single", "double", "memory"], "GB/s"))
        self.assertRegex(row, r"^cpu:0( +[\d.]+){3} +- +- +[\d.]+ +-  \S")

    def test_a_device_that_fails_leaves_the_others_figures(self):
        with self.start("yoke", "bench", "--json", "--devices", "sim:lose=1,sim:link=2M:mem=1M") as process:
            out, err = process.communicate()
        self.assertEqual(process.returncode, 1)
        self.assertRegex(err, r"(?s)cannot measure sim 0: .*lost.*1 of 2")
        lost, slow = json.loads(out)["devices"]
        self.assertEqual((lost["id"], lost["single_gflops"], slow["error"]), ("sim:0", None, None))
        self.assertIn("lost", lost["error"])
        self.assertTrue(0 < slow["up_gbps"] <= 0.002 and slow["double_gflops"] > 0 and slow["launch_us"] > 0, slow)

    def test_wrong_calls(self):
        self.assertIn("use --devices", self.call("yoke", "bench", "gpu", status=2))
        self.assertIn("See 'yoke bench --help'", self.call("yoke", "bench", "--trace", "t.json", status=2))


class Help(InFolder):
    def test_each_verb_has_its_own_and_the_examples_run(self):
        shutil.copy(Path(__file__).parent.parent / "examples/saxpy.cl", self.folder)
        for verb in ("", "devices", "bench", "check", "gen", "run"):
            text = self.call("yoke", *verb.split(), "--help")
            self.assertIn(f"Usage: yoke {verb}", text)
            self.assertEqual(self.call("yoke", "help", *verb.split()), text)
            examples = [line.split() for line in text.split("Examples:\n")[1].splitlines()]
            self.assertGreater(len(examples), 1)
            for example in examples:
                with self.subTest(example):
                    self.call(*example, YOKE_DEVICES="cpu:mem=8M")

    def test_a_verb_that_does_not_exist(self):
        self.assertIn("'walk' is not a command", self.call("yoke", "walk", "--help", status=2))


class Symbols(unittest.TestCase):
    def test_only_the_api_is_exported(self):
        for flag, library in (("-D", "libyoke.so"), ("-g", "libyoke.a")):
            listing = subprocess.check_output(["nm", flag, "--defined-only", "-j", BUILD / library], text=True)
            names = [name for name in listing.split() if not name.endswith(":") and "asan" not in name]
            self.assertIn("yoke_run", names)
            self.assertEqual([name for name in names if not name.startswith("yoke_")], [])


if __name__ == "__main__":
    unittest.main()
