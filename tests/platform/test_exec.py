"""`yoke exec`, and the platform behind a real loader."""

import json
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from scratch import BUILD, ROOT, InScratch

YOKE = BUILD / "yoke"
HERE = Path(__file__).resolve().parent
CPU, GPU, ACCELERATOR = "2", "4", "8"


class Exec(InScratch):
    def setUp(self):
        super().setUp()
        self.call("cc", HERE / "plain.c", "-lOpenCL", "-o", "plain")
        self.loader = Path(self.call("cc", "-print-file-name=libOpenCL.so.1").strip()).resolve()

    def test_any_type_of_device_is_yokes(self):
        for kind in (CPU, GPU, ACCELERATOR):
            said = self.call(YOKE, "exec", "--devices", "sim,cpu", "./plain", kind)
            self.assertEqual(said, "platform Yoke\ndevice Yoke (sim:0 + cpu:0)\ncount 1002\n")

    def test_a_program_that_brings_its_own_loader(self):
        said = self.call(YOKE, "exec", "--devices=cpu", "env", f"LD_PRELOAD={self.loader}", "./plain", CPU)
        self.assertEqual(said, "platform Yoke\ndevice Yoke (cpu:0)\ncount 1002\n")

    def test_real_drivers_are_still_reached(self):
        for more in ([], ["env", f"LD_PRELOAD={self.loader}"], [YOKE, "exec"]):
            said = self.call(YOKE, "exec", "--devices", "opencl:0", *more, "./plain", GPU)
            self.assertEqual(said, "platform Yoke\ndevice Yoke (opencl:0)\ncount 1002\n")

    def test_arguments_stay_as_they_are(self):
        words = ["--help", "a b", "--devices", "", "$HOME;*", "--", "-h"]
        for start in (["printf"], ["--", "printf"], ["--trace", "t.json", "printf"]):
            self.assertEqual(self.call(YOKE, "exec", *start, "[%s]", *words), "".join(f"[{w}]" for w in words))

    def test_the_ending_is_the_programs(self):
        def ending(*args):
            return subprocess.run([YOKE, "exec", *args], cwd=self.folder, capture_output=True).returncode

        self.assertEqual(ending("sh", "-c", "exit 42"), 42)
        self.assertEqual(ending("sh", "-c", "kill -TERM $$"), -signal.SIGTERM)
        self.assertEqual(ending("./absent"), 127)
        self.assertEqual(ending(ROOT / "README.md"), 126)
        self.assertEqual(ending(), 2)
        masks = "grep ^Sig[BI] /proc/self/status; ls /proc/self/fd"
        self.assertEqual(self.call(YOKE, "exec", "sh", "-c", masks), self.call("sh", "-c", masks))

    def test_mistakes_stop_it_before_the_program(self):
        self.assertIn(
            "no device matches 'nonesuch'", self.call(YOKE, "exec", "--devices", "nonesuch", "touch", "ran", fails=True)
        )
        self.assertIn("absent/t.json", self.call(YOKE, "exec", "--trace", "absent/t.json", "touch", "ran", fails=True))
        self.assertFalse((self.folder / "ran").exists())

    def test_summary_and_trace(self):
        script = f"mkdir below && cd below && exec ../plain {GPU}"
        said = self.call(YOKE, "exec", "--devices", "sim", "--summary", "--trace", "t.json", "sh", "-c", script)
        self.assertRegex(said, r"\nkernel +launches +ms +MB up +MB down +sim:0\n")
        self.assertRegex(said, r"\nfill +1 +[\d.]+ +0.0 +0.0 +100.0%\n")
        self.assertRegex(said, r"\n\(reads\) +1 +[\d.]+ +0.0 +4.0\n")
        self.assertIn("ticket ran whole in 1 of 1 launches: <source>:2: 'x' is updated by an atomic", said)
        trace = json.loads((self.folder / "t.json").read_text())
        self.assertLessEqual({"fill", "ticket", "read"}, {event["name"] for event in trace["traceEvents"]})

    def test_a_binary_of_the_first_format_still_loads(self):
        self.assertIn("count 1002", self.call(YOKE, "exec", "--devices", "cpu", "./plain", GPU, HERE / "format-1.bin"))

    def test_a_binary_is_stale_where_an_extension_has_gone(self):
        self.call(YOKE, "exec", "--devices", "cpu", "./plain", GPU, "saved")
        self.assertIn("count 1002", self.call(YOKE, "exec", "--devices", "sim", "./plain", GPU, "saved"))
        layer = {"OPENCL_LAYERS": str(BUILD / "tests/backends/libmock_layer.so"), "MOCK_EXTENSIONS": "cl_khr_icd"}
        said = self.call("./plain", GPU, "saved", fails=True, **self.beside_the_drivers("opencl:0"), **layer)
        self.assertIn("error -42", said)

    def beside_the_drivers(self, selector):
        shutil.copytree("/etc/OpenCL/vendors", self.folder / "vendors")
        self.write("vendors/yoke.icd", f"{BUILD}/libyoke_opencl.so.0\n")
        return {
            "OCL_ICD_VENDORS": str(self.folder / "vendors"),
            "YOKE_DEVICES": selector,
        }

    def test_installed_beside_other_drivers(self):
        env = self.beside_the_drivers("opencl")
        said = self.call("./plain", GPU, **env)
        self.assertRegex(said, r"^(platform .*\n){2,}device Yoke \(opencl:0")
        self.assertIn("error -1", self.call("./plain", CPU, fails=True, **env))
        self.assertEqual(self.call(YOKE, "devices", **env), self.call(YOKE, "devices", YOKE_DEVICES="opencl"))

    def test_an_installed_folder_that_has_moved(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.assertEqual(list(self.folder.rglob("vendors")), [])
        (self.folder / "first").rename(self.folder / "the second")
        self.assertIn("count 1002", self.call("the second/bin/yoke", "exec", "./plain", GPU))


if __name__ == "__main__":
    unittest.main()
