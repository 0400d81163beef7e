"""What needs a real card: living beside other CUDA code, parts, and CUDA's own formats.

One test takes nearly all of the card's memory, so run nothing else on the card meanwhile."""

import ctypes as c
import json
import os
import re
import shutil
import subprocess
import unittest

import numpy as np
from command import SAXPY, WithCommand, need
from library import BUILD, Context, DeviceArray, Program, Range, YokeError, fields, last_report, lib

CUDA_C = """
struct pair { int a; float b; };
extern "C" __global__ void saxpy(float a, const float *__restrict__ x, float *y, unsigned long long n, pair more) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i] + more.a;
}
__global__ void reverse(int *y, int add) {
    extern __shared__ int held[];
    held[threadIdx.x] = y[threadIdx.x];
    __syncthreads();
    y[threadIdx.x] = held[blockDim.x - 1 - threadIdx.x] + add;
}
__global__ void where(int *y) {
    int unit;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(unit));
    for (long start = clock64(); clock64() - start < 100000;) continue;
    y[unit] = 1;
}
__global__ void advance(const int *in, int *out, int more) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 2 * in[i] + more;
}
"""
NESTED = """
__global__ void child(int *row, int value) { row[threadIdx.x] = value; }
__global__ void parent(int *y) { child<<<1, 2>>>(y + 2 * threadIdx.x, threadIdx.x + 1); }
"""
NESTED_ADVANCE = """
__global__ void each(const int *in, int *out, int more) { out[threadIdx.x] = 2 * in[threadIdx.x] + more; }
__global__ void advance(const int *in, int *out, int more) {
    int first = blockIdx.x * blockDim.x;
    if (threadIdx.x == 0) each<<<1, blockDim.x>>>(in + first, out + first, more);
}
"""


class Handles(c.Structure):
    _fields_ = fields(size=c.c_uint32, api=c.c_uint32, device=c.c_uint64, context=c.c_void_p, queue=c.c_void_p)


def setUpModule():
    try:
        Context("cuda:0").__exit__()
    except YokeError:
        need(False, "cuda")


class BesideOtherCode(unittest.TestCase):
    def setUp(self):
        self.cu, self.primary = c.CDLL("libcuda.so.1"), c.c_void_p()
        self.call("cuDevicePrimaryCtxRetain", c.byref(self.primary), 0)
        self.addCleanup(self.call, "cuDevicePrimaryCtxRelease_v2", 0)
        self.addCleanup(self.call, "cuCtxSetCurrent", None)

    def call(self, name, *args):
        self.assertEqual(getattr(self.cu, name)(*args), 0, name)

    def current(self):
        context = c.c_void_p()
        self.call("cuCtxGetCurrent", c.byref(context))
        return context.value

    def test_the_callers_context_stays_current(self):
        own = c.c_void_p()
        self.call("cuCtxCreate_v2", c.byref(own), 0, 0)
        self.addCleanup(self.call, "cuCtxDestroy_v2", own)
        for wanted in (own, c.c_void_p()):
            self.call("cuCtxSetCurrent", wanted)
            y, handles = np.ones(9, "f4"), Handles(c.sizeof(Handles))
            with Context("cuda:0") as context, Program(context, SAXPY) as program:
                program.bind("saxpy", Range([9]), [np.float32(2), y, y])()
                self.assertEqual(lib.yoke_device_handles(context.handle, 0, c.byref(handles)), 0)
                self.call("cuStreamQuery", c.c_void_p(handles.queue))
            self.assertEqual((y[8], handles.api, handles.context), (3, 1, self.primary.value))
            self.assertEqual(self.current(), wanted.value)

    def test_a_device_pointer_is_used_in_place(self):
        count, address = 1 << 20, c.c_void_p()
        x, y = np.arange(count, dtype="f4"), np.zeros(count, "f4")
        self.call("cuCtxSetCurrent", self.primary)
        self.call("cuMemAlloc_v2", c.byref(address), c.c_size_t(y.nbytes))
        for selector in ("cpu,cuda:0", "cuda:0:units=2,cuda:0:units=4"):
            self.call("cuMemsetD32Async", address, 0x3F800000, c.c_size_t(count), None)
            with Context(selector) as context, Program(context, SAXPY) as program:
                program.bind(
                    "saxpy", Range([count]), [np.float32(2), x, DeviceArray(address.value, y.nbytes)], chunks=4
                )()
                self.assertEqual(last_report().devices[1].contents.bytes_down, 0)
                for wrong in (DeviceArray(y.ctypes.data, y.nbytes), DeviceArray(address.value, 1 << 40)):
                    with self.assertRaisesRegex(YokeError, "'y' is given as device memory"):
                        program.bind("saxpy", Range([count]), [np.float32(2), x, wrong])()
            self.call("cuMemcpyDtoH_v2", c.c_void_p(y.ctypes.data), address, c.c_size_t(y.nbytes))
            np.testing.assert_array_equal(y, 2 * x + 1)
        self.call("cuMemFree_v2", address)

    def test_large_arrays_run_in_the_memory_that_others_leave(self):
        count, address, free, total = 1 << 27, c.c_void_p(), c.c_size_t(), c.c_size_t()
        x = np.arange(count, dtype="i4").astype("f4") % 1000
        self.call("cuCtxSetCurrent", self.primary)
        self.call("cuMemGetInfo_v2", c.byref(free), c.byref(total))
        self.call("cuMemAlloc_v2", c.byref(address), c.c_size_t(free.value - (128 << 20)))
        self.addCleanup(self.call, "cuMemFree_v2", address)
        with Context("cuda:0") as context, Program(context, SAXPY) as program:
            for chunks in (0, 1):
                y = np.ones(count, "f4")
                program.bind("saxpy", Range([count]), [np.float32(2), x, y], chunks=chunks)()
                self.assertTrue(np.array_equal(y, 2 * x + 1))

    def test_parts_do_not_overlap(self):
        seen = np.zeros((2, 1024), "i4")
        with Context("cuda:0:units=4,cuda:0:units=10") as context, Program(context, CUDA_C, name="k.cu") as program:
            for part in (0, 1):
                program.bind("where", Range([1024 * 200], [1024]), [seen[part]], devices=f"gpu:{part}")()
        self.assertEqual((*seen.sum(1), seen.all(0).sum()), (4, 10, 0))


class Command(WithCommand):
    def card_on_opencl(self):
        found = re.search(r"^(opencl:\d+) +NVIDIA", self.yoke("devices", "--devices", "opencl,cpu"), re.MULTILINE)
        need(found, "nvidia-opencl")
        return found[1]

    def test_a_card_appears_once_and_the_report_says_how_it_ran(self):
        cards = self.yoke("devices", "--devices", "cuda").count(" units, ")
        self.assertEqual(self.yoke("devices", "--devices", "nvidia").count(" units, "), cards)
        need("NVIDIA" in self.yoke("devices", "--devices", "opencl,cpu"), "nvidia-opencl")
        self.write(
            "k.cl", "constant int a = 4; constant int *constant p = &a; kernel void k(global int *y) { *y = *p; }"
        )
        y, report = self.launch("k.cl", "k", "--global", "1", "y=zeros:1", "--devices", "gpu:0")
        self.assertEqual((y[0], report["devices"][0]["id"][:6]), (4, "opencl"))

    def test_the_cpu_goes_on_after_an_illegal_address(self):
        self.assertIn("CUDA_ERROR_ILLEGAL_ADDRESS", self.check_fault("cuda:0"))

    def test_the_cpu_goes_on_after_an_illegal_address_on_opencl(self):
        self.assertIn("OpenCL gave", self.check_fault(self.card_on_opencl()))

    def test_bench_measures_a_card_through_opencl(self):
        (card,) = json.loads(self.yoke("bench", "--json", "--devices", self.card_on_opencl()))["devices"]
        self.assertGreater(min(card[key] for key in ("single_gflops", "up_gbps", "launch_us", "queued_us")), 0)

    def test_a_fill_of_over_2_gib_ends(self):
        for device in ("cuda:0", self.card_on_opencl()):
            self.assertEqual(self.execute("tests/backends/awkward", device, "huge"), "7")

    def test_a_tall_launch_and_much_local_memory(self):
        self.write(
            "k.cl",
            "kernel void k(global int *y, local int *a, local char *b) {"
            " a[20000] = get_group_id(1); b[0] = 1; y[get_group_id(1)] = a[20000] + b[0]; }",
        )
        tall = ["--global", "1,70000", "--local", "1,1", "--chunks", "1"]
        y, _ = self.launch("k.cl", "k", *tall, "y=zeros:70000", "a=local:20001", "b=local:3", "--devices", "cuda:0")
        np.testing.assert_array_equal(y, np.arange(70000) + 1)

    def test_cuda_c_has_names_and_types(self):
        self.write("k.cu", CUDA_C)
        self.write("more.bin", np.int32([100, 0]).tobytes())
        self.assertRegex(self.yoke("check", "k.cu"), r"float a\s+global const float \*x\s+global float \*y\s+ulong n")
        y, report = self.launch(
            "k.cu", "saxpy", "--global", "4", "a=2", "x=range:0:4", "y=zeros:4", "n=3", "more=more.bin"
        )
        self.assertEqual(y.tolist(), [100, 102, 104, 0])
        self.assertIn("CUDA C", report["why_whole"])
        reverse = ["k.cu", "reverse", "--global", "3", "y=range:0:3", "add=-1", "--shared", "12"]
        self.assertEqual(self.launch(*reverse)[0].tolist(), [1, 0, -1])
        self.assertIn("offset", self.yoke("run", *reverse, "--offset", "1", status=2))

    def test_ptx_and_cubin(self):
        need(shutil.which("nvcc"), "nvcc")
        self.write("k.cu", CUDA_C)
        np.save(self.folder / "y.npy", np.int32([5, 6, 7]))
        for kind, names in (("ptx", ["_Z7reversePii_param_0", "_Z7reversePii_param_1"]), ("cubin", ["arg0", "arg1"])):
            subprocess.run(["nvcc", "-arch=native", f"-{kind}", "k.cu"], cwd=self.folder, check=True)
            args = [f"{names[0]}=y.npy", f"{names[1]}=-1", "--shared", "12"]
            self.assertEqual(
                self.launch(f"k.{kind}", "reverse", "--global", "3", *args, save=names[0])[0].tolist(), [6, 5, 4]
            )

    def test_kernels_launch_kernels(self):
        self.write("k.cu", NESTED)
        self.assertEqual(self.launch("k.cu", "parent", "--global", "3", "y=zeros:6")[0].tolist(), [1, 1, 2, 2, 3, 3])
        self.assertEqual(self.yoke("check", "k.cu").count("kernel "), 2)

    def test_ptx_works_in_every_flow(self):
        need(shutil.which("nvcc"), "nvcc")
        self.write("k.cu", CUDA_C)
        subprocess.run(["nvcc", "-arch=native", "-ptx", "k.cu"], cwd=self.folder, check=True)
        self.check_flows("k.ptx", "cpu,cuda:0", "cuda:0:units=4,cuda:0:units=10")

    def test_kernels_that_launch_kernels_work_in_every_flow(self):
        self.write("k.cu", NESTED_ADVANCE)
        self.check_flows("k.cu", "cpu,cuda:0")

    def test_kept_arrays_match_a_serial_model(self):
        part = "cuda:0:units=16"
        five = f"{part},{part}:mem=50K,{part}:mem=45K,{part}:mem=20K,cpu"
        for devices in (five, "cuda:0", "cuda:0:mem=50K", f"{part},{part}", "cuda:0,cpu", "opencl:0,cuda:0"):
            subprocess.run([BUILD / "tests/faults/test_model"], env=os.environ | {"MODEL_DEVICES": devices}, check=True)


if __name__ == "__main__":
    unittest.main()
