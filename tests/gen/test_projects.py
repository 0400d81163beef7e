"""Outside projects, against the installed package."""

import re
import unittest

from scratch import BUILD, ROOT, InScratch

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(outside C)
find_package(yoke REQUIRED)
add_executable(app)
yoke_add_kernels(app "my app.c")
target_include_directories(app PRIVATE "my headers")
target_compile_definitions(app PRIVATE OFFSET=${OFFSET} $<$<COMPILE_LANGUAGE:C>:IS_C>)
target_compile_options(app PRIVATE -Wall -Wextra -Werror)
target_link_libraries(app PRIVATE yoke::${LIBRARY})
"""
APP = """#include <math.h>
#include <stdio.h>
#include <yoke_kernel.h>
#include "my app.yoke.h"
#include "factor.h"
#ifdef IS_C
YOKE_KERNEL void gather(const int *order, const float *x, float *y) {
    YOKE_LOCAL int last;
    size_t i = get_global_id(0);
    last = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    float picked = x[order[i]];
    y[i] = FACTOR * picked + OFFSET + last * cosf(0 * picked);
}
#endif
int main(int argc, char **argv) {
    int order[] = {2, argc > 1 ? 3 : 0, 1};
    float x[] = {10, 20, 30}, y[3];
    yoke_context *devices = yoke_open(argv[argc]);
    if (gather_run(devices, 3, yoke_span(order, 3), yoke_span(x, 3), yoke_span(y, 3))) return puts(yoke_error());
    printf("%g %g %g\\n", y[0], y[1], y[2]);
    yoke_close(devices);
}
"""
LATE_FLAGS = """cmake_minimum_required(VERSION 3.21)
project(outside C)
find_package(yoke REQUIRED)
add_library(app SHARED)
yoke_add_kernels(app "my app.c")
set(CMAKE_C_FLAGS "-DIS_C -Dmain=start")
set_source_files_properties("my app.c" PROPERTIES COMPILE_FLAGS -DOFFSET=app_EXPORTS INCLUDE_DIRECTORIES
                            "${PROJECT_SOURCE_DIR}/my headers")
target_link_libraries(app PRIVATE yoke::yoke)
add_executable(caller caller.c)
target_link_libraries(caller PRIVATE app)
"""


class Projects(InScratch):
    def setUp(self):
        super().setUp()
        self.call("cmake", "--install", BUILD, "--prefix", "the prefix")
        self.write("CMakeLists.txt", PROJECT)
        self.write("my app.c", "\ufeff" + APP.replace("\n", "\r\n"))
        self.write("my headers/factor.h", "#define FACTOR 2\n")

    def build(self, *options):
        self.call(
            "cmake",
            "-B",
            "build",
            f"-DCMAKE_PREFIX_PATH={self.folder}/the prefix",
            "-DOFFSET=1",
            "-DLIBRARY=yoke",
            *options,
        )
        return self.call("cmake", "--build", "build")

    def run_bare(self, program="build/app", *args, **options):
        hidden = {"PATH": "/nowhere", "OCL_ICD_VENDORS": "/nowhere", "CUDA_VISIBLE_DEVICES": "", "YOKE_CACHE": "off"}
        return self.call(self.folder / program, *args, **hidden, **options)

    def test_it_runs_without_drivers_or_compiler_and_rebuilds_when_it_must(self):
        for generator, compiler, library in (("Ninja", "gcc", "yoke"), ("Unix Makefiles", "clang", "static")):
            with self.subTest(generator=generator):
                self.call("rm", "-rf", "build")
                self.write("my headers/factor.h", "#define FACTOR 2\n")
                options = [
                    "-G",
                    generator,
                    f"-DCMAKE_C_COMPILER={compiler}",
                    f"-DLIBRARY={library}",
                    "-DCMAKE_BUILD_TYPE=Release",
                ]
                self.build(*options)
                self.assertEqual(self.run_bare(), "64 24 44\n")
                self.assertNotIn("Generating", self.build(*options))
                self.write("my headers/factor.h", "#define FACTOR 3\n")
                self.call("cmake", "--build", "build")
                self.assertEqual(self.run_bare(), "94 34 64\n")
                self.build(*options, "-DOFFSET=2")
                self.assertEqual(self.run_bare(), "95 35 65\n")

    def test_devices_get_flags_that_come_late_or_from_cmake_itself(self):
        self.write("CMakeLists.txt", LATE_FLAGS)
        self.write("caller.c", "#undef main\nint start(int, char **);\nint main(int n, char **a) { start(n, a); }\n")
        self.build("-DCMAKE_BUILD_TYPE=Release")
        self.assertEqual(self.run_bare("build/caller"), "64 24 44\n")

    def test_gdb_stops_in_the_kernel(self):
        self.build("-DCMAKE_BUILD_TYPE=Debug")
        steps = ["break 'my app.c':13 if i == 2", "run", "print picked", "print last", "print order[i]", "kill"]
        said = self.call(
            "gdb",
            "-batch",
            "-nx",
            *(f"-ex={step}" for step in steps),
            "build/app",
            YOKE_DEVICES="cpu",
            DEBUGINFOD_URLS="",
        )
        self.assertRegex(said, r"Breakpoint 1, gather .*my app.c:13")
        self.assertIn("$1 = 20\n$2 = 3\n$3 = 1\n", said)

    def test_asan_names_the_line_of_an_overrun(self):
        self.build("-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS=-fsanitize=address")
        self.assertIn("64 24 44", self.run_bare())
        self.assertRegex(self.run_bare("build/app", "past", fails=True), r"SUMMARY: .*overflow .*my app.c:12 in gather")

    def test_the_makefile_in_the_docs(self):
        self.write("Makefile", re.search(r"```make\n(.*?)```", (ROOT / "docs/c-kernels.md").read_text(), re.S)[1])
        self.write("app.c", APP.replace("my app", "app").replace("OFFSET", "1").replace("#ifdef IS_C", "#if 1"))
        prefix = self.folder / "the prefix"
        env = {"CPATH": f"{prefix}/include", "LIBRARY_PATH": f"{prefix}/lib", "PATH": f"{prefix}/bin:/usr/bin:/bin"}
        for factor, printed in ((2, "64 24 44\n"), (3, "94 34 64\n")):
            self.write("factor.h", f"#define FACTOR {factor}\n")
            self.call("make", "-j2", "app", **env)
            self.assertEqual(self.run_bare("app", LD_LIBRARY_PATH=f"{prefix}/lib"), printed)


if __name__ == "__main__":
    unittest.main()
