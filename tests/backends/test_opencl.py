"""SPIR-V, enqueue_kernel and sub-devices, on whichever OpenCL driver has them."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import numpy as np
from command import SAXPY, WithCommand, need
from library import BUILD

MORE = """
typedef struct { int a; float b; } pair;
__attribute__((reqd_work_group_size(2, 1, 1)))
kernel void mixed(global int4 *y, local short *held, pair one, int2 two, constant uchar *table) {
    held[get_local_id(0)] = table[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = (int4)(held[1 - get_local_id(0)], one.a, two);
}
kernel void advance(global const int *in, global int *out, int more) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)] + more;
}
"""
NESTED = """
kernel void parent(global int *y) {
    int i = get_global_id(0);
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(2),
                   ^{ y[2 * i + get_global_id(0)] = i + 1; });
}
kernel void advance(global const int *in, global int *out, int more) {
    if (get_global_id(0)) return;
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(get_global_size(0)),
                   ^{ out[get_global_id(0)] = 2 * in[get_global_id(0)] + more; });
}
"""
UNREAD = """
typedef struct __attribute__((packed)) { char a; int b; } tight;
kernel void idle(void) {}
kernel void add(global int *y, tight p) __attribute__((vec_type_hint(int))) {
    y[get_global_id(0)] = __builtin_choose_expr(1, p.a + p.b, 0);
}
"""


def build_spirv(folder):
    need(shutil.which("llvm-spirv-14"), "llvm-spirv")
    clang = "clang-14 -c -target spir64 -O0 -emit-llvm -fno-discard-value-names -Xclang -finclude-default-header k.cl"
    for command in (clang, "llvm-spirv-14 k.bc -o k.spv"):
        subprocess.run(command.split(), cwd=folder, check=True)


class WithIntel(WithCommand):
    """$YOKE_TEST_INTEL may name a conda prefix with intel-opencl-rt, which then joins the system's drivers."""

    def setUp(self):
        super().setUp()
        if prefix := os.environ.get("YOKE_TEST_INTEL"):
            for icd in [*Path("/etc/OpenCL/vendors").glob("*.icd"), *Path(prefix, "etc/OpenCL/vendors").glob("*.icd")]:
                shutil.copy(icd, self.folder)
            # It needs a newer C++ library than PoCL would have loaded.
            self.env |= {"OCL_ICD_VENDORS": str(self.folder), "LD_PRELOAD": f"{prefix}/lib/libstdc++.so.6"}


class Spirv(WithIntel):
    def setUp(self):
        super().setUp()
        self.write("k.cl", SAXPY + MORE)
        build_spirv(self.folder)

    def test_it_runs_whole_with_its_own_signature(self):
        need("Intel(R) OpenCL" in self.yoke("devices", "--devices", "opencl,cpu"), "spirv")
        y, report = self.launch(
            "k.spv", "saxpy", "--global", "3", "a=2", "x=range:0:3", "y=range:1:3", "--devices", "cpu,sim"
        )
        self.assertEqual(y.tolist(), [1, 4, 7])
        self.assertIn("SPIR-V", report["why_whole"])
        self.write("one.bin", np.int32([9, 0]).tobytes())
        args = ["y=zeros:2", "held=local:2", "one=one.bin", "two=3,4", "table=range:7:2"]
        self.assertEqual(self.launch("k.spv", "mixed", "--global", "2", *args)[0].tolist(), [8, 9, 3, 4, 7, 9, 3, 4])

    def test_it_works_in_every_flow(self):
        need("Intel(R) OpenCL" in self.yoke("devices", "--devices", "opencl,cpu"), "spirv")
        self.check_flows("k.spv", "cpu,sim", "portable,Intel(R) OpenCL")

    def test_without_a_device_for_it_the_message_says_so(self):
        self.assertIn(
            "is SPIR-V, which none of the devices takes", self.yoke("check", "k.spv", "--devices", "portable", status=1)
        )

    def test_a_cut_file_is_refused(self):
        whole = (self.folder / "k.spv").read_bytes()
        for size in (0, 7, 20, 41, 64):
            self.write("cut.spv", whole[:size])
            self.assertIn("'cut.spv' is not SPIR-V", self.yoke("check", "cut.spv", status=1))


class Nested(WithIntel):
    def setUp(self):
        super().setUp()
        self.write("k.cl", NESTED)

    def test_the_queue_is_made_for_the_user(self):
        listing = self.yoke("devices", "--devices", "opencl,cpu")
        need("Intel(R) OpenCL" in listing or "NVIDIA" in listing, "enqueue_kernel")
        y, report = self.launch("k.cl", "parent", "--global", "3", "y=zeros:6")
        self.assertEqual((y.tolist(), report["why_whole"]), ([1, 1, 2, 2, 3, 3], "it launches kernels"))
        printed = subprocess.check_output(
            [BUILD.resolve() / "examples" / "subdivision"], env=self.env, text=True, timeout=120
        )
        self.assertIn("agrees with", printed)

    def test_it_works_in_every_flow(self):
        listing = self.yoke("devices", "--devices", "opencl,cpu")
        need("Intel(R) OpenCL" in listing or "NVIDIA" in listing, "enqueue_kernel")
        self.check_flows("k.cl", "gpu,cpu,sim", "opencl")

    def test_without_a_device_for_it_the_message_says_so(self):
        self.assertIn(
            "enqueue_kernel, which none of the devices has",
            self.yoke("check", "k.cl", "--devices", "portable", status=1),
        )


class Unread(WithCommand):
    def test_a_kernel_without_parameters_leaves_the_others_usable(self):
        self.write("k.cl", UNREAD)
        self.write("p.bin", b"\x02" + np.int32(40).tobytes())
        self.write("short.bin", b"\x02")
        for device in re.findall(r"^opencl:\d+", self.yoke("devices", "--devices", "opencl"), re.MULTILINE):
            on = ["--global", "2", "--devices", device]
            y, report = self.launch("k.cl", "add", *on, "y=zeros:2", "p=p.bin")
            self.assertEqual(y.tolist(), [42, 42])
            self.assertIn("only the driver", report["why_whole"])
            self.yoke("run", "k.cl", "idle", *on)
            refusal = self.yoke("run", "k.cl", "add", *on, "y=zeros:2", "p=short.bin", status=1)
            self.assertIn("tight (5 bytes each)", refusal)


class AsGpu(WithCommand):
    """A layer in the loader makes PoCL a GPU, which can be slow or fail."""

    SIX = ("k.cl", "saxpy", "--global", "6", "a=2", "x=range:0:6", "y=zeros:6", "--devices", "portable,cpu")

    def setUp(self):
        super().setUp()
        self.env["OPENCL_LAYERS"] = str(BUILD.resolve() / "tests/backends/libmock_layer.so")
        need(" gpu, " in self.yoke("devices", "--devices", "portable"), "opencl-layers")

    def test_it_has_every_figure(self):
        self.assertRegex(self.yoke("bench", "--devices", "portable:mem=8M"), r"opencl:\d( +[\d.]+){7}  ")

    def test_the_cpu_takes_over_where_no_kernel_is_to_blame(self):
        self.assertEqual(self.launch(*self.SIX, "--chunks", "2")[1]["devices"][0]["items"], 3)
        for failure in (
            "clEnqueueWriteBuffer=-36",
            "clEnqueueWriteBuffer=-5",
            "clEnqueueReadBuffer=-30",
            "upload=-4",
            "kernel=-4",
        ):
            with self.subTest(failure):
                y, report = self.launch(*self.SIX, "--chunks", "2", MOCK_FAIL=failure)
                self.assertEqual(y.tolist(), [0, 2, 4, 6, 8, 10])
                self.assertRegex(report["devices"][0]["why_idle"], rf"\({failure.split('=')[1]}\)")

    def test_what_a_kernel_may_have_caused_is_not_run_again(self):
        for failure in ("kernel=-5", "kernel=-9999", "clEnqueueReadBuffer=-36", "clEnqueueReadBuffer=-5"):
            with self.subTest(failure):
                message = self.yoke("run", *self.SIX, "--chunks", "1", status=1, MOCK_FAIL=failure)
                self.assertRegex(message, rf"(?s)\({failure.split('=')[1]}\).*verify")

    def test_waiting_burns_no_core(self):
        self.check_waiting_sleeps("portable")

    def test_spirv_never_reaches_a_driver_without_the_function_for_it(self):
        build_spirv(self.folder)
        message = self.yoke("check", "k.spv", "--devices", "portable", status=1, MOCK_VERSION="OpenCL 1.2 mock")
        self.assertIn("none of the devices takes", message)


class SubDevices(WithCommand):
    def test_two_parts_share_a_launch(self):
        need(", 1 units" not in self.yoke("devices", "--devices", "portable"), "second core")
        parts = ["--devices", "portable:units=1,portable:units=1", "--chunks", "8"]
        y, report = self.launch("k.cl", "saxpy", "--global", "80000", "a=2", "x=range:0:80000", "y=zeros:80000", *parts)
        np.testing.assert_array_equal(y, 2 * np.arange(80000))
        self.assertEqual([device["items"] for device in report["devices"]], [40000, 40000])


if __name__ == "__main__":
    unittest.main()
