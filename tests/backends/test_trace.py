"""Traces, from each back end and each kind of work."""

import json
import os
import subprocess
import sys
import unittest
from collections import defaultdict
from itertools import pairwise

from command import WithCommand, need
from library import BUILD

COUNT = 600_000
SAXPY = ["run", "k.cl", "saxpy", "--global", str(COUNT), "a=2", f"x=zeros:{COUNT}", f"y=zeros:{COUNT}"]
MOCKS = BUILD.resolve() / "tests/backends"


def total(slices, category, unit):
    return sum(s["args"][unit] for s in slices if s["cat"] == category)


def named(slices, category):
    return [s for s in slices if s["cat"] == category]


def end(slice_):
    return slice_["ts"] + slice_["dur"]


class Traced(WithCommand):
    def read(self, name="t.json"):
        """Returns each group's slices by time. Perfetto drops a slice that overlaps another on its track."""
        events = json.loads((self.folder / name).read_text())["traceEvents"]
        names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"].endswith("_name")}
        groups, tracks = defaultdict(list), defaultdict(list)
        for event in sorted((e for e in events if e["ph"] == "X"), key=lambda e: e["ts"]):
            groups[names[event["pid"], 0].split(":")[0]].append(event)
            tracks[names[event["pid"], event["tid"]], event["tid"]].append(event)
        for track in tracks.values():
            self.assertEqual([(a, b) for a, b in pairwise(track) if end(a) >= b["ts"]], [])
        return groups

    def trace(self, devices, *more, **env):
        """Checks the trace against the report."""
        self.yoke(*SAXPY, "--devices", devices, "--trace", "t.json", "--report", "r.json", *more, **env)
        groups = self.read()
        (launch,) = groups["Yoke"]
        self.assertEqual((launch["name"], launch["args"]), ("saxpy", {"items": COUNT}))
        for i, report in enumerate(json.loads((self.folder / "r.json").read_text())["devices"]):
            slices = groups[f"device {i}"]
            self.assertEqual(total(slices, "kernel", "items"), report["items"])
            self.assertEqual(total(slices, "upload", "bytes"), report["bytes_up"])
            self.assertEqual(total(slices, "download", "bytes"), report["bytes_down"])
            self.assertEqual(total(slices, "staging", "bytes"), report["bytes_up"] + report["bytes_down"])
            self.assertTrue(all(launch["ts"] < s["ts"] and end(s) < end(launch) for s in slices))
        return groups

    def check_order(self, slices):
        """Of one chunk."""
        slices = [s for s in slices if s["cat"] != "setup" and s["name"] != "pack"]
        self.assertEqual([s["name"] for s in slices][-3:], ["saxpy", "download", "commit"])
        self.assertTrue(all(end(a) <= b["ts"] for a, b in pairwise(slices[-3:])), slices)


class Devices(Traced):
    def test_each_device_has_its_own_work(self):
        groups = self.trace("cpu,sim,sim", "--chunks", "6")
        self.assertEqual(list(map(len, (named(groups[f"device {i}"], "kernel") for i in range(3)))), [2, 2, 2])
        self.assertIn("start", [s["name"] for s in groups["device 1"]])

    def test_a_sim_shows_the_times_that_it_models(self):
        slices = self.trace("sim:rate=10M:link=1G", "--chunks", "4")["device 0"]
        for kernel in named(slices, "kernel"):
            self.assertGreater(kernel["dur"], 0.99 * kernel["args"]["items"] / 10)

    def test_opencl_in_place_and_as_a_gpu(self):
        self.assertEqual({s["name"] for s in named(self.trace("portable")["device 0"], "kernel")}, {"saxpy"})
        self.env["OPENCL_LAYERS"] = str(MOCKS / "libmock_layer.so")
        need(" gpu, " in self.yoke("devices", "--devices", "portable"), "opencl-layers")
        self.trace("portable", "--chunks", "4")
        self.yoke(*SAXPY, "--global", "1000", "--devices", "portable", "--chunks", "1", "--trace", "t.json")
        self.check_order(self.read()["device 0"])

    def test_cuda_gives_the_cards_times(self):
        self.env["LD_LIBRARY_PATH"] = f"{MOCKS}:{self.env.get('LD_LIBRARY_PATH', '')}"
        need("with NVRTC" in self.yoke("devices", "--devices", "cuda"), "nvrtc")
        self.trace("cuda", "--chunks", "6")
        one_chunk = [*SAXPY, "--global", "1000", "--devices", "cuda:0", "--chunks", "1", "--trace", "t.json"]
        self.yoke(*one_chunk, "--repeat", "2", MOCK_SECONDS="0.3")
        slices = self.read()["device 0"]
        self.assertEqual([kernel["dur"] > 150e3 for kernel in named(slices, "kernel")], [True, True])
        self.yoke(*one_chunk, MOCK_FAIL="cuEventElapsedTime=999")
        self.assertIn("no times", named(self.read()["device 0"], "kernel")[0]["name"])


class Programs(Traced):
    def test_sequences_pipelines_and_pools(self):
        for program, wanted in [
            ("tests/backends/halos", "copy"),
            ("examples/heat", "kernel"),
            ("examples/frames", "download"),
            ("examples/pool", "kernel"),
        ]:
            with self.subTest(program):
                self.execute(program, YOKE_DEVICES="sim,sim", YOKE_TRACE="t.json")
                groups = self.read()
                self.assertTrue(groups["Yoke"] and named(groups["device 0"] + groups["device 1"], wanted))

    def test_many_threads_and_contexts(self):
        self.execute("tests/faults/test_threads", YOKE_TRACE="t.json")
        self.assertGreater(len(self.read()["Yoke"]), 100)

    def test_a_long_run_loses_nothing(self):
        self.yoke(*SAXPY, "--global", "8", "--devices", "cpu", "--repeat", "40000", "--trace", "t.json")
        groups = self.read()
        self.assertEqual((len(groups["Yoke"]), total(groups["device 0"], "kernel", "items")), (40000, 320000))

    def test_an_exit_without_closing_and_a_second_process(self):
        script = (
            "import ctypes, sys; y = ctypes.CDLL(sys.argv[1]); y.yoke_open.restype = ctypes.c_void_p;"
            "y.yoke_locked_alloc(ctypes.c_void_p(y.yoke_open(b'sim')), 64); print(flush=True); input()"
        )
        command = [sys.executable, "-c", script, BUILD.resolve() / "libyoke.so"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.folder, env=self.env | {"YOKE_TRACE": "t.json"}, **pipes) as first:
            first.stdout.readline()
            self.yoke(*SAXPY, "--devices", "cpu", YOKE_TRACE="t.json")
            first.communicate(b"\n")
        self.assertEqual([s["name"] for s in self.read()["device 0"]], ["start", "allocate page-locked"])
        (second,) = self.folder.glob("t.pid*.json")
        self.assertEqual(len(self.read(second.name)["Yoke"]), 1)


class Files(Traced):
    def test_a_path_that_cannot_be_written(self):
        os.mkfifo(self.folder / "pipe")
        for path, reason in [("none/t.json", "No such file"), ("pipe", "not a pipe"), ("/dev/full", "No space")]:
            self.assertRegex(self.yoke("devices", status=1, YOKE_TRACE=path), f"'{path}': .*{reason}.*YOKE_TRACE")
        self.assertIn("folder is missing", self.yoke(*SAXPY, "--trace", "none/t.json", status=1))

    def test_the_command_can_write_to_a_pipe(self):
        self.write("t.json", self.yoke(*SAXPY, "--devices", "cpu", "--trace", "/dev/stdout"))
        self.assertEqual(total(self.read()["device 0"], "kernel", "items"), COUNT)

    def test_a_failed_run_keeps_the_old_file(self):
        self.write("t.json", "old")
        self.yoke(*SAXPY, "--devices", "sim:lose=1", "--trace", "t.json", status=1)
        self.assertEqual((self.folder / "t.json").read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), ["k.cl", "t.json"])

    def test_a_file_that_cannot_grow_stays_whole(self):
        limited = ["-c", 'trap "" XFSZ; ulimit -f 6000; exec "$@"', "sh", BUILD.resolve() / "yoke", *SAXPY]
        more = ["--global", "8", "--devices", "cpu", "--repeat", "40000"]
        self.execute("/bin/sh", *limited, *more, YOKE_TRACE="t.json")
        self.assertIn(len(self.read()["Yoke"]), range(1, 40000))
        self.assertIn("too large", self.execute("/bin/sh", *limited, *more, "--trace", "u.json", status=1))

    def test_names_are_data(self):
        self.env["OPENCL_LAYERS"] = str(MOCKS / "libmock_layer.so")
        need(" gpu, " in self.yoke("devices", "--devices", "portable"), "opencl-layers")
        for name, shown in [('a"b\\\t\u00e9', 'a"b\\\t\u00e9'), ("a\udcffb", "a?b")]:
            self.yoke(*SAXPY, "--devices", "portable", "--trace", "t.json", MOCK_NAME=name)
            events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
            self.assertTrue(any(shown in e["args"]["name"] for e in events if e["name"] == "process_name"))


if __name__ == "__main__":
    unittest.main()
