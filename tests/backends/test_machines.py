"""Laptops, older cards, other vendors' drivers, and bare environments."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import numpy as np
from command import WithCommand, need
from library import BUILD
from packages import fetch

MOCKS = BUILD.resolve() / "tests/backends"
SIX = ["k.cl", "saxpy", "--global", "6", "a=2", "x=range:0:6", "y=zeros:6"]
MANY = ["k.cl", "saxpy", "--global", "300000", "a=2", "x=range:0:300000", "y=range:1:300000"]


def with_libraries(*folders):
    return {"LD_LIBRARY_PATH": ":".join([*(str(MOCKS / name) for name in folders), os.getenv("LD_LIBRARY_PATH", "")])}


def working(report):
    return [device["id"] for device in report["devices"] if device["items"]]


class Layered(WithCommand):
    def setUp(self):
        super().setUp()
        self.env["OPENCL_LAYERS"] = str(MOCKS / "libmock_layer.so")
        need(" gpu, " in self.yoke("devices", "--devices", "portable"), "opencl-layers")

    def awkward(self, what, devices="portable", **env):
        return self.execute("tests/backends/awkward", devices, what, **env)


class OtherVendors(Layered):
    def test_a_card_outranks_an_integrated_gpu(self):
        self.env |= with_libraries(".")
        need("with NVRTC" in self.yoke("devices", "--devices", "cuda"), "nvrtc")
        iris = {"MOCK_VENDOR": "0x8086", "MOCK_UNITS": "96", "MOCK_EXTENSIONS": ""}
        real = "#ifdef cl_khr_fp64\n#define real double\n#else\n#define real float\n#endif\n"
        ticket = "kernel void k(global %s *y, global int *n) { y[atomic_inc(n)] = 1; }"
        args = ["k.cl", "k", "--global", "4", "y=zeros:4", "n=zeros:1", "--devices", "portable,cuda:0"]
        for source in (ticket % "double", real + ticket % "real"):
            self.write("k.cl", source)
            y, report = self.launch(*args, **iris)
            self.assertEqual((y.dtype, working(report)), (np.float64, ["cuda:0"]))

    def test_a_reset_ends_the_wait(self):
        self.assertIn("(-5)", self.yoke("run", *SIX, "--devices", "portable", status=1, MOCK_RESET="1"))
        self.assertIn("(-5)", self.awkward("reset"))

    def test_yokes_local_size_is_within_the_kernels_limit(self):
        self.write("k.cl", "kernel void k(global int *y) { y[get_global_id(0)] = get_local_size(0); }")
        args = ["k.cl", "k", "--global", "1024", "y=zeros:1024", "--devices", "portable,cpu", "--chunks", "2"]
        y, report = self.launch(*args, MOCK_GROUP="64")
        self.assertEqual((set(y), len(working(report))), ({64}, 2))

    def test_arrays_need_not_start_where_a_sub_buffer_can(self):
        self.assertEqual(self.awkward("slices", MOCK_ALIGNMENT="512"), "7")
        self.assertEqual(self.awkward("overlap", "portable,sim", MOCK_ALIGNMENT="128"), "7")
        self.assertIn("pass one array and an index", self.awkward("overlap", MOCK_ALIGNMENT="512"))
        self.assertEqual(self.awkward("overlap", MOCK_ALIGNMENT="512", MOCK_UNIFIED="1"), "7")

    def test_locked_memory_may_exceed_the_largest_buffer(self):
        self.assertEqual(self.awkward("locked", MOCK_ALLOCATION=str(9 << 20)), "7")

    def test_a_fill_stays_under_2_gib(self):
        self.assertEqual(self.awkward("huge"), "7")

    def test_a_grid_stays_under_2_to_the_32_items(self):
        self.write("k.cl", "kernel void k(global int *y) { if (!get_global_id(0)) *y = 1; }")
        args = ["k.cl", "k", "--global", str(5 << 30), "y=zeros:1", "--devices", "portable", "--chunks", "1"]
        self.assertEqual(self.launch(*args, MOCK_GRIDS="grids")[0].tolist(), [1])
        self.assertEqual(sum(map(int, (self.folder / "grids").read_text().split())), 5 << 30)


class Integrated(Layered):
    def setUp(self):
        super().setUp()
        self.env["MOCK_UNIFIED"] = "1"

    def check(self, devices, **env):
        y, report = self.launch(*MANY, "--devices", devices, "--chunks", "6", **env)
        np.testing.assert_array_equal(y, 3 * np.arange(300000) + 1)
        return report["devices"][0]["bytes_up"]

    def test_it_works_in_place(self):
        self.assertIn("shares host memory", self.yoke("devices", "--devices", "portable"))
        self.assertEqual(self.check("portable,cpu"), 0)
        self.assertEqual(self.awkward("steps"), "100")

    def test_it_gets_copies_where_its_driver_would_make_them(self):
        self.assertEqual(self.check("portable", MOCK_COPIES="1"), 2400000)

    def test_an_array_may_exceed_the_largest_buffer(self):
        self.check("portable", MOCK_ALLOCATION="1000000")

    def test_its_atomics_never_meet_the_cpus(self):
        self.write("k.cl", "kernel void k(global int *y) { atomic_inc(y + get_global_id(0) % 4); }")
        y, report = self.launch(
            "k.cl", "k", "--global", "4000", "y=zeros:4", "--devices", "portable,cpu", "--chunks", "2"
        )
        self.assertEqual((y.tolist(), report["devices"][0]["bytes_down"]), ([1000] * 4, 16))


class Cards(WithCommand):
    def listing(self, architecture, driver, *folders, **env):
        mocked = {"MOCK_ARCHITECTURE": str(architecture), "MOCK_DRIVER": str(driver), "CUDA_HOME": str(self.folder)}
        self.env |= with_libraries(*folders) | mocked | env
        return self.yoke("devices")

    def need_nvrtc_13(self):
        need("with NVRTC 13" in self.listing(90, 13000, "."), "nvrtc")

    def test_an_old_card_takes_an_older_nvrtc(self):
        self.need_nvrtc_13()
        self.assertIn("with NVRTC 12.0", self.listing(61, 13000, ".", "nvrtc"))
        self.assertIn("with NVRTC 13", self.listing(86, 13000, ".", "nvrtc"))
        listing = self.listing(61, 13000, ".")
        if "with NVRTC 12" not in listing:
            self.assertRegex(listing, r"NVRTC 13\.\d+ cannot build for Mock card \(sm_61\).*Install libnvrtc.so.12,")

    def test_a_new_card_takes_ptx_that_its_driver_can_read(self):
        self.assertIn("with NVRTC 12.0, through PTX", self.listing(120, 12080, ".", "nvrtc"))
        self.assertIn("libnvrtc.so.12 of 12.8 or later", self.listing(120, 12080, ".", "nvrtc", MOCK_NVRTC="9"))
        self.need_nvrtc_13()
        self.assertIn("through PTX", self.listing(150, 13090, "."))
        self.assertEqual(working(self.launch(*SIX, "--devices", "cuda:0")[1]), ["cuda:0"])

    def test_a_driver_for_12_4_has_parts_and_takes_ptx(self):
        self.listing(90, 12040, "12.4")
        self.write("k.ptx", "// Generated by NVIDIA\n.version 8.0")
        self.yoke("check", "k.ptx", "--devices", "cuda:0:units=4")

    def test_two_cards_are_opened_to_each_other(self):
        self.need_nvrtc_13()
        self.launch(*SIX, "--devices", "cuda:0", MOCK_PEERS="peers")
        self.assertFalse((self.folder / "peers").exists())
        self.launch(*SIX, "--devices", "cuda", "--chunks", "2", MOCK_PEERS="peers")
        self.assertGreaterEqual(len((self.folder / "peers").read_text().split()), 2)

    def test_an_integrated_card_works_in_place_if_it_reaches_all_memory(self):
        self.need_nvrtc_13()
        for integration, moved in (("1", 48), ("2", 0)):
            report = self.launch(*SIX, "--devices", "cuda:0", MOCK_INTEGRATED=integration)[1]
            self.assertEqual(report["devices"][0]["bytes_up"], moved)


class Rusticl(WithCommand):
    """Mesa's driver, on the CPU. It has no fp64."""

    def setUp(self):
        super().setUp()
        self.write("rusticl.icd", str(fetch("mesa-opencl-icd")))
        shutil.copy("/etc/OpenCL/vendors/pocl.icd", self.folder)
        self.env |= {"OCL_ICD_VENDORS": str(self.folder), "RUSTICL_ENABLE": "llvmpipe,swrast", "LP_CL": "1"}
        need("llvmpipe" in self.yoke("devices", "--devices", "opencl"), "rusticl")

    def test_it_shares_a_launch(self):
        y, report = self.launch(*MANY, "--devices", "rusticl,sim", "--chunks", "6")
        np.testing.assert_array_equal(y, 3 * np.arange(300000) + 1)
        self.assertEqual(len(working(report)), 2)
        self.assertEqual(self.execute("tests/backends/awkward", "rusticl", "steps"), "100")

    def test_it_prints_reals(self):
        self.write("k.cl", 'kernel void k(float v) { printf("%f %g %g %g %g", v, v * 0.5, -0.0, 1e-40, HUGE_VAL); }')
        printed = self.yoke("run", "k.cl", "k", "--global", "1", "v=3", "--devices", "rusticl")
        self.assertEqual(printed, "3.000000 1.5 -0 9.99995e-41 inf")

    def test_it_does_not_round_a_part_of_the_doubles(self):
        self.write("k.cl", "kernel void k(global float *y) { y[get_global_id(0)] += 0.1; y[get_global_id(0)] *= 0.3; }")
        y, report = self.launch(
            "k.cl", "k", "--global", "99", "y=range:0:99", "--devices", "rusticl,sim", "--chunks", "2"
        )
        np.testing.assert_array_equal(y, np.float32(np.float32(np.arange(99) + 0.1).astype(float) * 0.3))
        self.assertIn("write 0.1f", report["devices"][0]["why_idle"])

    def test_a_card_under_two_drivers_appears_once_and_under_its_vendors(self):
        self.env |= {"OPENCL_LAYERS": str(MOCKS / "libmock_layer.so"), "MOCK_VENDOR": "0x1002"}
        for extensions in ("", "cl_khr_pci_bus_info", "cl_amd_device_attribute_query"):
            listing = self.yoke("devices", "--devices", "gpu", MOCK_EXTENSIONS=extensions, MOCK_BUS="3")
            self.assertEqual(len(re.findall("^opencl:", listing, re.MULTILINE)), 1)
            self.assertIn("Portable", listing)


class Bare(WithCommand):
    def test_no_path_is_needed(self):
        for path in ({}, {"PATH": str(self.folder), "YOKE_CC": shutil.which("cc")}):
            self.env = {"YOKE_CACHE": "off", "POCL_CACHE_DIR": str(self.folder)} | path
            y, report = self.launch(*SIX, "--devices", "cpu")
            self.assertEqual((y[5], working(report)), (10, ["cpu:0"]))
            self.assertIn("`ld` on PATH", self.yoke("run", *SIX, "--devices", "portable", status=1))

    def test_a_typo_neither_loads_a_driver_nor_prints(self):
        self.env["YOKE_CACHE"] = str(self.folder / "cache")
        self.launch(*SIX, "--devices", "cpu")
        typos = [
            "y[get_globl_id(0)] = 1;",
            "*y = 1 }",
            "flaot v;",
            "*y = (1 + ;",
            "*y = x;",
            "y.x = 1;",
            "*y = 1.5f % 2;",
        ]
        typos += ["*y = pipeline;", "*y = 1; else *y = 2;", "if *y return;", "*y = (int4)1;", "*y = sqrt(y);"]
        for typo in [*typos, "k(y);", "*y = min(1);", "*y = 1 @ 2;", "if (*y) {"]:
            self.write("k.cl", f"kernel void k(global int *y) {{ {typo} }}")
            args = ["run", "k.cl", "k", "--global", "1", "y=zeros:1", "--devices", "cpu"]
            self.assertEqual(len(self.yoke(*args, status=1).splitlines()), 3, typo)
            self.assertEqual(self.yoke(*args, status=1, LD_DEBUG="files").count("libpocl"), 0, typo)

    def test_openmps_pinning_leaves_every_core(self):
        need(len(os.sched_getaffinity(0)) > 1, "second core")
        library = subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"], text=True).strip()
        need(Path(library).exists(), "openmp")
        pinned = self.yoke("devices", "--devices", "cpu", LD_PRELOAD=library, OMP_PROC_BIND="true")
        self.assertEqual(pinned, self.yoke("devices", "--devices", "cpu"))


if __name__ == "__main__":
    unittest.main()
