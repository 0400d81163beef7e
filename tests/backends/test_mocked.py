"""The CUDA back end without a card: a mock driver, and the real NVRTC."""

import json
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np
from command import WithCommand, need
from library import BUILD
from sources import own_cases

SIX = ["k.cl", "saxpy", "--global", "6", "a=2", "x=range:0:6", "y=zeros:6"]


class Mocked(WithCommand):
    def setUp(self):
        super().setUp()
        self.env["LD_LIBRARY_PATH"] = f"{BUILD.resolve()}/tests/backends:{self.env.get('LD_LIBRARY_PATH', '')}"


class Loading(Mocked):
    def test_two_cards_of_one_name_are_two(self):
        listing = self.yoke("devices", "--devices", "mock,cuda")
        self.assertEqual(
            [line.split()[0] for line in listing.splitlines() if "Mock card" in line], ["cuda:0", "cuda:1"]
        )

    def test_a_driver_that_does_not_start_is_explained(self):
        self.assertIn("CUDA gave MOCK_ERROR (803) while starting", self.yoke("devices", MOCK_FAIL="cuInit=803"))

    def test_an_nvrtc_newer_than_the_driver_is_not_used(self):
        message = self.yoke("run", *SIX, "--devices", "cuda", status=1, MOCK_DRIVER="11080")
        self.assertIn("does not take OpenCL C without NVRTC", message)
        self.assertIn("NVRTC is missing", self.yoke("devices", MOCK_DRIVER="11080"))

    def test_parts_must_fit_their_card(self):
        self.assertIn("part of 8 units", self.yoke("devices", "--devices", "cuda:0:units=4,cuda:0:units=8"))
        for selector, status, part in [
            ("cuda:0:units=8,cuda:0:units=6", 1, "has 12 units, and 4 are left"),
            ("cuda:1,cuda:1:units=2", 1, "0 are left"),
            ("cuda:0:units=3", 2, "multiples of 2"),
            ("sim:units=2", 2, "has no option"),
        ]:
            self.assertIn(part, self.yoke("devices", "--devices", selector, status=status))

    def test_code_that_is_cut_short_never_reaches_the_driver(self):
        self.write("k.cubin", Path(sys.executable).read_bytes()[:200])
        self.write("k.ptx", ".version 8.0".encode("utf-16"))
        self.assertIn("'k.cubin' is not CUBIN", self.yoke("check", "k.cubin", status=1))
        self.assertIn("UTF-16", self.yoke("check", "k.ptx", status=1))
        self.write("k.ptx", ".version 99.0")
        self.assertIn("MOCK_ERROR (222)", self.yoke("check", "k.ptx", status=1))
        self.assertIn("It needs an NVIDIA card", self.yoke("check", "k.ptx", "--devices", "cpu", status=1))


class Starting(Mocked):
    """A small job leaves the drivers alone. A slow clock keeps it small on a busy machine."""

    def setUp(self):
        super().setUp()
        self.env |= {"YOKE_CACHE": str(self.folder / "cache"), "MOCK_LOADS": "loads", "LD_PRELOAD": "libmock_clock.so"}
        self.launch(*SIX)

    def loads(self):
        return len((self.folder / "loads").read_text().splitlines())

    def test_a_second_process_knows_the_cards_without_loading_their_driver(self):
        y, report = self.launch(*SIX)
        self.assertEqual((y.tolist(), self.loads()), ([0, 2, 4, 6, 8, 10], 1))
        cards = [device for device in report["devices"] if device["name"] == "Mock card"]
        self.assertEqual([card["id"] for card in cards], ["cuda:0", "cuda:1"])
        self.assertIn("too short to pay for starting it", cards[0]["why_idle"])

    def test_another_setting_or_a_damaged_entry_makes_it_look_again(self):
        self.launch(*SIX, CUDA_VISIBLE_DEVICES="1")
        self.assertEqual(self.loads(), 2)
        for entry in (self.folder / "cache").iterdir():
            entry.write_bytes(entry.read_bytes()[:-9])
        self.assertEqual(self.launch(*SIX)[0].tolist(), [0, 2, 4, 6, 8, 10])
        self.assertEqual(self.loads(), 3)

    def test_a_card_that_has_gone_costs_no_result_and_is_then_forgotten(self):
        y, report = self.launch(*SIX, "--chunks", "3", MOCK_FAIL="cuInit=100")
        self.assertEqual(y.tolist(), [0, 2, 4, 6, 8, 10])
        self.assertRegex(report["devices"][1]["why_idle"], r"(?s)gone or changed.*\(100\)|without NVRTC")
        self.yoke("devices", MOCK_FAIL="cuInit=100")
        self.assertNotIn("Mock card", str(self.launch(*SIX, MOCK_FAIL="cuInit=100")[1]))
        self.assertIn("Mock card", str(self.launch(*SIX)[1]))

    def test_a_back_end_that_the_list_lacks_is_asked_again(self):
        for loads in (2, 3):  # Its driver may have failed only once, and no card of its own would ever start.
            self.launch(*SIX, "--devices", "opencl,cpu", OCL_ICD_VENDORS=str(self.folder / "none"))
            self.assertEqual(self.loads(), loads)

    def test_a_new_toolkit_makes_it_look_again(self):
        for _ in range(2):
            self.launch(*SIX, CUDA_HOME=str(self.folder))
        (self.folder / "lib64").mkdir()
        self.launch(*SIX, CUDA_HOME=str(self.folder))
        self.assertEqual(self.loads(), 3)

    def test_a_process_exits_only_once_a_card_has_started(self):
        need("with NVRTC" in self.yoke("devices", "--devices", "cuda"), "nvrtc")
        del self.env["LD_PRELOAD"]
        leave = [sys.executable, "-B", Path(__file__).resolve().with_name("leave.py")]
        self.execute(*leave, "main")
        for opener, call in (("main", "cuInit"), ("other", "cuDevicePrimaryCtxRetain")):
            with self.subTest(opener):
                (self.folder / "lingering").unlink(missing_ok=True)
                self.execute(*leave, opener, MOCK_LINGER=call)

    def test_long_work_wakes_the_cards_in_one_launch_or_over_many(self):
        need("with NVRTC" in self.yoke("devices", "--devices", "cuda"), "nvrtc")
        del self.env["LD_PRELOAD"]
        spin = "uint x = y[i]; for (int k = 0; k < 20000; k++) x = x * x + k; y[i] = x;"
        self.write("k.cl", f"kernel void k(global uint *y) {{ int i = get_global_id(0); {spin} }}")
        for items, launches in ((1_000_000, 1), (1000, 2000)):
            before = self.loads()
            for more in (1, 4, 16, 64):  # A fast machine needs more work for it to be long.
                size, times = (items * more, 1) if launches == 1 else (items, launches * more)
                args = ["--global", str(size), f"y=zeros:{size}", "--repeat", str(times)]
                _, report = self.launch("k.cl", "k", *args, "--devices", "cpu:threads=1,cuda:0")
                if self.loads() > before or report["seconds"] * times > 1:
                    break
            self.assertGreater(self.loads(), before)


class WithNvrtc(Mocked):
    def setUp(self):
        super().setUp()
        need("with NVRTC" in self.yoke("devices", "--devices", "cuda"), "nvrtc")

    def test_the_cpu_takes_over_from_a_card_that_fails(self):
        for failure in (
            "cuDevicePrimaryCtxRetain=2",
            "cuModuleLoadDataEx=209",
            "cuMemAlloc_v2=2",
            "cuMemcpyHtoDAsync_v2=999",
            "cuLaunchKernelEx=701",
            "cuStreamCreate=700",  # an earlier fault in the process
            "cuStreamQuery=214",
        ):
            y, report = self.launch(*SIX, "--devices", "cuda:0,cpu", "--chunks", "2", MOCK_FAIL=failure)
            self.assertEqual(y.tolist(), [0, 2, 4, 6, 8, 10])
            self.assertRegex(report["devices"][0]["why_idle"], rf"\({failure.split('=')[1]}\)")

    def test_a_kernel_that_faults_is_not_run_again(self):
        faults = [f"cuStreamQuery={code}" for code in (700, 702, 710, 714, 715, 716, 717, 718, 719)]
        for failure in (*faults, "cuMemcpyDtoHAsync_v2=700"):
            message = self.yoke("run", *SIX, "--devices", "cuda:0,cpu", "--chunks", "1", status=1, MOCK_FAIL=failure)
            self.assertRegex(message, rf"(?s)\({failure[-3:]}\).*verify")

    def test_the_cpu_goes_on_after_a_fault(self):
        self.assertIn("(700), for an access outside all memory", self.check_fault("cuda:0", MOCK_FAIL="kernel=700"))

    def test_a_card_whose_memory_is_taken_works_in_what_is_left(self):
        count = 4_000_000  # The mock runs nothing, which is right for a=0.
        args = ["k.cl", "saxpy", "--global", str(count), "a=0", f"x=zeros:{count}", f"y=range:0:{count}"]
        for chunks in ([], ["--chunks", "1"]):
            y, _ = self.launch(*args, *chunks, "--devices", "cuda:0", MOCK_FREE="1500000")
            np.testing.assert_array_equal(y, np.arange(count))

    def test_two_cards_run_at_once(self):
        _, report = self.launch(*SIX, "--devices", "cuda", "--chunks", "2", MOCK_MEET="1")
        self.assertEqual([device["items"] for device in report["devices"]], [3, 3])

    def test_spread_arrays_run_their_interiors_while_halos_travel(self):
        self.execute("tests/backends/spread", MOCK_ORDER="order", MOCK_SECONDS="0.001", MOCK_FREE="10100000")
        before, recorded, work = {}, {}, []  # what each stream and event lies behind; each copy and kernel
        done = frozenset()  # what the host has seen finish needs no wait
        for what, stream, detail in map(str.split, (self.folder / "order").read_text().splitlines()):
            seen = before.get(stream, frozenset()) | done
            if what == "record":
                recorded[detail] = seen
            elif what == "passed":
                done |= recorded[detail]
            elif what == "wait":
                before[stream] = seen | recorded[detail]
            else:
                before[stream] = seen | {len(work)}
                work.append((len(work), what, int(detail), seen))
        for step in range(1, 7):  # from the end: two halos, and then each card's interior and edge
            ids, kinds, sizes, follows = zip(*work[len(work) - 6 * step :][:6], strict=True)
            self.assertEqual(kinds, ("copy",) * 2 + ("kernel",) * 4)
            self.assertEqual((sizes[:2], sizes[3], sizes[5]), ((4, 4), 1, 1))
            self.assertEqual([seen & set(ids) for seen in follows], [set(), set(), set(), {ids[0]}, set(), {ids[1]}])
            for seen in follows:
                self.assertLessEqual(set(range(ids[0] - 6, ids[0])), seen)

    def test_the_measuring_kernels_compile_and_stay_on_the_card(self):
        self.assertRegex(self.yoke("bench", "--devices", "cuda:0:mem=8M", YOKE_TRACE="t"), r"cuda:0( +[\d.e+]+){6} +-")
        names = [event["name"] for event in json.loads((self.folder / "t").read_text())["traceEvents"]]
        self.assertNotIn("pack", names[names.index("read4") : names.index("nothing")])

    def test_waiting_burns_no_core(self):
        self.check_waiting_sleeps("cuda:0")

    def test_a_tall_launch_is_several_grids(self):
        self.write("k.cl", "kernel void k(global int *y) { y[get_group_id(1)] = 1; }")
        tall = ["--global", "1,70000", "--local", "1,1", "--chunks", "1"]
        self.yoke("run", "k.cl", "k", *tall, "y=zeros:70000", "--devices", "cuda:0", MOCK_LOG="log")
        self.assertEqual((self.folder / "log").read_text(), "1 65535 1\n1 4465 1\n")

    def test_cuda_c_errors_name_the_users_line(self):
        self.write("my k.cu", "\ufeff__global__ void k() {\r\n  oops();\r\n}\r\n")
        self.assertIn("my k.cu(2)", self.yoke("check", "my k.cu", status=1))

    def test_every_case_compiles(self):
        kernels = (Path(__file__).parent.parent.parent / "bench" / "kernels").glob("*.cl")
        cases = [(path.name, path.read_text(), []) for path in kernels]
        cases += [
            (case.name, case.text, case.options) for name in ("accepted.txt", "results.txt") for case in own_cases(name)
        ]
        compiled = 0
        for name, text, options in cases:
            self.write("k.cl", text)
            command = [BUILD.resolve() / "yoke", "check", "k.cl", *options, "--emit", "cuda", "--devices", "cuda"]
            printed = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True)
            if printed.returncode:
                self.assertRegex(printed.stderr, b"OpenCL driver|drivers differ|only the driver|HALF_", name)
                continue
            with self.subTest(name):
                self.write("k.cu", printed.stdout)
                self.yoke("check", "k.cu", "--devices", "cuda:0")
                compiled += 1
        self.assertGreater(compiled, 0.8 * len(cases))

    def test_rsqrt_flushes_only_what_cannot_be_subnormal(self):
        for operand, is_safe in [
            ("a * a + b * b + 0.01f", True),
            ("dot((float2)(a, b), (float2)(a, b)) + 1e-30f", True),
            ("a * a + b * b", False),
            ("a * b + 0.01f", False),
            ("a * a + b", False),
            ("a * a - 0.01f", False),
            ("1 - a * a", False),
            ("a * a + 1e-40f", False),
            ("(a * a + 1) * 1e-38f", False),
        ]:
            self.write("k.cl", f"kernel void k(global float *y, float a, float b) {{ *y = rsqrt({operand}); }}")
            body = self.yoke("check", "k.cl", "--emit", "cuda").split("namespace for_k")[1]
            self.assertEqual("native_rsqrt" in body, is_safe, operand)

    def test_nvcc_takes_what_is_printed(self):
        need(shutil.which("nvcc"), "nvcc")
        self.write("k.cu", self.yoke("check", "k.cl", "--emit", "cuda"))
        self.assertIn('#line 1 "k.cl"', (self.folder / "k.cu").read_text())
        subprocess.run(["nvcc", "-c", "k.cu"], cwd=self.folder, check=True)


if __name__ == "__main__":
    unittest.main()
