"""The zip, as an outside project meets it: with mingw, and with clang in its MSVC mode."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["YOKE_WINDOWS_BUILD"])
ROOT = Path(__file__).resolve().parents[2]
WINE = ROOT / "tests/windows/wine"
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(outside C)
find_package(yoke REQUIRED)
add_executable(hello hello.c)
add_executable(single_source)
yoke_add_kernels(single_source single_source.c)
target_link_libraries(hello yoke::yoke)
target_link_libraries(single_source yoke::yoke)
"""
KERNELS = """
typedef struct { int a, b; } pair;
kernel void scale(long by, pair p, global const int *x, global long *y, local int *tile) {
    y[get_global_id(0)] = by * x[get_global_id(0)] * FACTOR + p.b;
}
"""
# Both C and C++. It includes no header of the C library, of which there is none here for MSVC.
TYPED = """
#include <yoke_flow.h>
#include <yoke_kernel.h>
#include "kernels.yoke.h"
int main(void) {
    struct { int a, b; } p = {0, 1};
    const long x[] = {1, 2};
    long long y[] = {0, 0};
    yoke_context *c = yoke_open("cpu");
    if (scale_run(c, 2, 1LL << 40, p, yoke_span(x, 2), yoke_span(y, 2), 4) || y[1] != (6LL << 40) + 1) return 1;
    YOKE_RUN(scale_program(c), "scale", 2, 5, yoke_value(p), yoke_host(x, 2), yoke_host(y, 2), yoke_local(1));
    return y[1] == 31 ? 0 : 3;
}
"""
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wgnu", "-Wlanguage-extension-token", "-Wmicrosoft", "-Werror"]


class Zip(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="yoke zip ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        shutil.unpack_archive(next(BUILD.glob("yoke-*-win-x64.zip")), self.folder)
        self.prefix = next(self.folder.iterdir())
        shutil.copy(self.prefix / "bin/yoke.dll", self.folder)

    def call(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=100)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_the_binaries_need_only_windows_and_export_only_the_api(self):
        own = {"kernel32", "ntdll", "advapi32", "shell32", "msvcrt", "yoke"}
        for name in ("yoke.exe", "yoke.dll", "yoke-opencl/OpenCL.dll", "yoke-opencl/yoke.dll"):
            dump = self.call("x86_64-w64-mingw32-objdump", "-p", self.prefix / "bin" / name)
            self.assertLessEqual(set(re.findall(r"dll name: (\w+)", dump.lower())), own)
        exported = set(re.findall(r"^\t\[ *\d+\] (\w+)$", dump, re.MULTILINE))
        on_linux = self.call("nm", "-D", "--defined-only", "-j", Path(os.environ["YOKE_LINUX"]).with_name("libyoke.so"))
        self.assertEqual(exported, set(on_linux.split()))

    def test_a_cmake_project_builds_with_mingw(self):
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        for name in ("hello.c", "single_source.c"):
            shutil.copy(ROOT / "examples" / name, self.folder)
        cross = [
            "-DCMAKE_SYSTEM_NAME=Windows",
            "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc",
            "-DCMAKE_BUILD_TYPE=Release",
        ]
        found = [f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DYOKE_HOST_COMMAND={os.environ['YOKE_LINUX']}"]
        self.call("cmake", "-G", "Ninja", ".", *cross, *found)
        self.call("ninja")
        for name in ("hello", "single_source"):
            on_linux = self.call(Path(os.environ["YOKE_LINUX"]).with_name("examples") / name)
            self.assertCountEqual(self.call(WINE, f"{name}.exe").splitlines(), on_linux.splitlines())

    def generate_for_msvc(self):
        (self.folder / "kernels.cl").write_text(KERNELS)
        self.call(WINE, self.prefix / "bin/yoke.exe", "gen", "kernels.cl", "--", "cl.exe", "/DFACTOR=3")
        self.assertFalse((self.folder / "kernels.yoke.o").exists())
        (self.folder / "main.c").write_text(TYPED)
        return ["-I", self.prefix / "include", *STRICT, "-ffreestanding", "-c"]

    def test_msvc_c_links_with_its_import_library(self):
        flags = ["--target=x86_64-pc-windows-msvc", "-std=c11", *self.generate_for_msvc()]
        self.call("clang", *flags, "-O1", "main.c", "kernels.yoke.c")
        self.assertIn("__imp_yoke_open", self.call("x86_64-w64-mingw32-nm", "main.o"))
        (self.folder / "floats.c").write_text("int _fltused;")
        self.call("x86_64-w64-mingw32-gcc", "main.o", "kernels.yoke.o", "floats.c", self.prefix / "lib/yoke.lib")
        self.call(WINE, "a.exe")

    def test_msvc_cpp_compiles(self):
        """mingw's C++ library stands in for Microsoft's."""
        search = subprocess.run(
            ["x86_64-w64-mingw32-g++", "-xc++", "-E", "-v", "-"], input="", capture_output=True, text=True
        ).stderr
        folders = [
            f
            for f in re.findall(r"^ (/\S+)$", search, re.MULTILINE)
            if "c++" in f or "/gcc/" not in os.path.normpath(f)
        ]
        mode = ["--target=x86_64-w64-mingw32", "-fms-extensions", "-fdelayed-template-parsing", "-std=c++14"]
        self.call("clang++", *mode, *(f"-isystem{f}" for f in folders), *self.generate_for_msvc(), "-xc++", "main.c")


if __name__ == "__main__":
    unittest.main()
