"""What is particular to Windows: paths, DLLs, Ctrl+C, the end of a process, and `yoke exec`."""

import json
import os
import shutil
import signal
import unittest
from pathlib import Path

import numpy as np
from test_command import SOURCE, InFolder

BUILD = Path(os.environ["YOKE_WINDOWS_BUILD"])
OWN = BUILD / "tests/windows"
WINE = Path(__file__).resolve().with_name("wine")
SAXPY = ["saxpy", "--global", "3", "a=2", "x=range:1:3", "y=zeros:3", "--devices", "cpu"]


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Paths(InFolder):
    def test_drives_backslashes_other_scripts_and_crlf(self):
        home = self.folder / "Пользователь 山田 🙂"
        (home / "sub dir").mkdir(parents=True)
        (home / "sub dir" / "köpf.h").write_bytes(b"\xef\xbb\xbf#define SCALE \\\r\n 10\r\n")
        (home / "ядро.cl").write_bytes(
            '#include "sub dir\\KÖPF.h"\r\n#include <köpf.h>\r\n'
            "kernel void k(global int *y) { y[get_global_id(0)] *= SCALE; }\r\n".encode()
        )
        np.savez(home / "入.npz", y=[1, 2, 3])
        at = windows_path(home)
        args = ["run", at + "\\ядро.cl", "k", "--global", "3", "-I", at + "\\sub dir", f"y={at}\\入.npz:y"]
        self.call("yoke", *args, "--save", f"y={at}\\出.npz", "--save", f"y={at}/出.csv", "--trace", at + "\\跡.json")
        self.assertEqual(np.load(home / "出.npz")["y"].tolist(), [10, 20, 30])
        self.assertEqual((home / "出.csv").read_text().split(), ["10", "20", "30"])
        self.assertTrue(json.loads((home / "跡.json").read_text()))

    def test_a_path_may_be_longer_than_260(self):
        deep = self.folder.joinpath(*["a folder with a long name" * 2] * 7)
        deep.mkdir(parents=True)
        (deep / "k.cl").write_text(SOURCE)
        self.call("yoke", "run", windows_path(deep / "k.cl"), *SAXPY, "--save", "y=" + windows_path(deep / "y.npy"))
        self.assertEqual(np.load(deep / "y.npy").tolist(), [2, 4, 6])

    def test_names_that_differ_in_case_are_one_file(self):
        self.call("yoke", "run", "k.cl", *SAXPY, "--save", "x=é.npy", "--save", "y=É.NPY")
        self.assertIn("'É.NPY' is saved twice", self.summary)

    def test_a_forbidden_name_is_explained(self):
        self.assertIn("Windows forbids", self.call("yoke", "run", "k.cl", *SAXPY, "--save", "y=a?.npy", status=1))

    def test_an_input_may_be_replaced(self):
        np.save(self.folder / "y.npy", np.ones(3, np.float32))
        self.call("yoke", "run", "k.cl", *SAXPY[:5], "y=y.npy", "--save", "y=y.npy")
        self.assertEqual(np.load(self.folder / "y.npy").tolist(), [3, 5, 7])

    def test_the_cache_is_under_local_app_data_unless_others_can_write_there(self):
        cache = next(BUILD.glob("wine/drive_c/users/*/AppData/Local")) / "yoke"
        shutil.rmtree(cache, ignore_errors=True)
        self.call("yoke", "run", "k.cl", *SAXPY[:-2], YOKE_CACHE="")
        self.assertTrue(list((cache / "cache").iterdir()))
        (self.folder / "open").mkdir()
        (self.folder / "open").chmod(0o777)
        self.call("yoke", "run", "k.cl", *SAXPY[:-2], YOKE_CACHE="open")
        self.assertEqual(list((self.folder / "open").iterdir()), [])


class Drivers(InFolder):
    def test_a_planted_dll_is_not_loaded(self):
        for file in (OWN / "nvcuda.dll", BUILD / "yoke.exe"):
            shutil.copy(file, self.folder)
        listing = self.call(WINE, "yoke.exe", "devices", WINEPATH=windows_path(self.folder), MOCK_LOADS="loads")
        self.assertNotIn("Mock card", listing)
        self.assertFalse((self.folder / "loads").exists())

    def test_the_cpu_needs_no_driver(self):
        self.call("yoke", "run", "k.cl", *SAXPY[:-2], "--save", "y=y.npy", WINEDLLOVERRIDES="opencl=d")
        self.assertEqual(np.load(self.folder / "y.npy").tolist(), [2, 4, 6])

    def test_opencl_shares_a_launch(self):
        more = ["--devices", "opencl,sim,sim", "--chunks", "3", "--save", "y=y.npy", "--report", "r.json"]
        self.call("yoke", "run", "k.cl", *SAXPY[:-2], *more)
        self.assertEqual(np.load(self.folder / "y.npy").tolist(), [2, 4, 6])
        self.assertEqual([d["items"] for d in json.loads((self.folder / "r.json").read_text())["devices"]], [1, 1, 1])

    def test_a_compiler_is_refused_clearly(self):
        message = self.call("yoke", "run", "k.cl", *SAXPY, status=1, YOKE_CC="gcc", WINEDLLOVERRIDES="opencl=d")
        self.assertIn("YOKE_CC is set", message)


class Hosts(InFolder):
    def host(self, *args, **options):
        """With no driver: PoCL's LLVM takes the signal with which Wine ends threads."""
        return self.call(WINE, OWN / "host.exe", *args, WINEDLLOVERRIDES="opencl=d", **options)

    def test_the_dll_may_be_freed_while_it_works(self):
        for devices in ("cpu", "sim,sim"):
            self.assertEqual(self.host("free", devices), "16.5\n")

    def test_a_process_ends_amid_launches_and_leaves_a_whole_trace(self):
        for way, status in (("return", 0), ("exit-process", 7)):
            for devices in ("cpu", "sim:rate=1M,sim:rate=1M") * 3:
                self.host(way, devices, status=status, YOKE_TRACE="trace.json")
                self.assertIn("add", str(json.loads((self.folder / "trace.json").read_text())))

    def test_a_hosts_locale_changes_no_number(self):
        self.assertEqual(self.host("german", "cpu"), f"before 1.75 {1 << 40}\n")

    def test_the_stack_unwinds_through_generated_code(self):
        for kernel in ("wild", "wild_in_groups"):
            for march in ("native", "haswell", "x86-64"):
                found = self.host(kernel, "cpu:threads=1", YOKE_MARCH=march)
                self.assertEqual(found, "reached the host after generated code\n")

    def test_ctrl_c_stops_a_kernel_and_leaves_no_file(self):
        (self.folder / "k.cl").write_text(
            "kernel void k(global int *y, volatile global const int *never) {"
            ' int i = get_global_id(0); printf("begun\\n"); while (i && !*never) y[i]++; }'
        )
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        args = ["run", "k.cl", "k", "--global", "2", "--local", "1", "--chunks", "2", "y=zeros:2", "never=zeros:1"]
        with self.start("yoke", *args, "--save", "y=y.npy", "--devices", "cpu") as process:
            self.addCleanup(process.kill)
            self.assertEqual(process.stdout.readline(), "begun\n")
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(60), 0xC000013A & 0xFF)  # STATUS_CONTROL_C_EXIT
        self.assertEqual(os.listdir(self.folder), ["k.cl"])


class Exec(InFolder):
    """Wine does not hand a DLL folder on to a child, as Windows does. So the platform lies beside the program."""

    def setUp(self):
        super().setUp()
        shutil.copy(OWN / "client.exe", self.folder / "my 程序.exe")
        shutil.copytree(BUILD / "yoke-opencl", self.folder, dirs_exist_ok=True)

    def run_client(self, *args):
        with self.start(*args) as process:
            out, self.summary = process.communicate(timeout=60)
        self.assertEqual(process.returncode, 42, self.summary)
        return out.splitlines()

    def test_the_program_sees_only_yoke_and_its_own_arguments(self):
        args = ["a b", 'say "hi"', "", "end\\", 'x\\\\"y \\', "%PATH%", "&|<^", "*", "ünï 🙂"]
        lines = self.run_client("yoke", "exec", "--summary", "--devices", "sim,cpu", "my 程序", *args)
        self.assertEqual(lines, ["1 Yoke 2 4 6", *(f"[{arg}]" for arg in args)])
        self.assertRegex(self.summary, r"twice +1 ")

    def test_a_programs_own_loader_is_told_of_the_platform(self):
        found = self.call("yoke", "exec", "--devices", "cpu", "cmd", "/c", "echo", "%OCL_ICD_FILENAMES%")
        self.assertEqual(found.strip(), windows_path(BUILD / "yoke-opencl/OpenCL.dll"))

    def test_the_platform_works_without_the_command(self):
        self.assertEqual(self.run_client(WINE, "my 程序.exe"), ["1 Yoke 2 4 6"])

    def test_a_trace_is_the_programs(self):
        self.run_client("yoke", "exec", "--devices", "cpu", "--trace", "t.json", "my 程序.exe")
        self.assertIn("twice", (self.folder / "t.json").read_text())

    def test_what_cannot_run_is_refused(self):
        (self.folder / "script.bat").write_text("echo ran > ran")
        self.assertIn("No such file", self.call("yoke", "exec", "absent", status=127))
        self.call("yoke", "exec", "script.bat", status=126)
        self.assertFalse((self.folder / "ran").exists())


if __name__ == "__main__":
    unittest.main()
