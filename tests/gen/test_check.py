"""`yoke check` reads kernels in C as `yoke gen` does."""

import unittest

from scratch import BUILD, InScratch

APP = """#include <yoke_kernel.h>
#include "app.yoke.h"
#include "bins.h"
static const char other[] = "kernel void k() {}";
YOKE_KERNEL void count(const int *x, int *bins) {
    size_t i = get_global_id(0);
    atomic_add(&bins[x[i] % BINS], STEP);
}
"""
COUNTED = "app.c:7: 'bins' is only updated by one commutative atomic"
OPENCL = "kernel void k(global int *x) { x[get_global_id(0)] = STEP; }\n"


class Check(InScratch):
    def setUp(self):
        super().setUp()
        self.write("app.c", APP)
        self.write("my headers/bins.h", "enum { BINS = 4 };\n")

    def check(self, *args, **options):
        return self.call(BUILD / "yoke", "check", "--devices", "cpu", *args, **options)

    def test_lines_are_those_of_the_file(self):
        self.write("flags", "-Imy headers\n-DSTEP=1\n")
        before = sorted(self.folder.iterdir())
        self.assertIn(COUNTED, self.check("app.c", "-I", "my headers", "-D", "STEP=1"))
        self.assertIn(COUNTED, self.check("app.c", "--", "clang", "-Imy headers", "-DSTEP=1"))
        self.assertIn(COUNTED, self.check("app.c", "--flags", "flags"))
        self.assertEqual(sorted(self.folder.iterdir()), before)

    def test_emit(self):
        for language, part in (("opencl", "__kernel void count"), ("c", "12345"), ("cuda", "__global__")):
            self.assertIn(part, self.check("app.c", "count", "--emit", language, "-Imy headers", "-DSTEP=12345"))

    def test_what_a_build_refuses(self):
        self.assertRegex(self.check("app.c", "-Imy headers", fails=True), r"^app\.c:7:36: error: 'STEP'")
        self.assertRegex(self.check("app.c", fails=True), r"app\.c:3:10: .*bins\.h")
        self.write("k.c", "#include <yoke_kernel.h>\nstruct s { enum { A } e; };\nYOKE_KERNEL void k(struct s *x) {}\n")
        said = self.check("k.c", "--", "cc", "-fshort-enums", fails=True)
        self.assertRegex(said, r"k\.c:3:\d+: error: .*laid out differently")

    def test_opencl_c_stays_opencl_c(self):
        self.write("k.c", OPENCL)
        self.write("-k.cl", OPENCL)
        self.assertIn("window", self.check("k.c", "-DSTEP=1"))
        self.assertIn("window", self.check("-DSTEP=1", "--", "-k.cl"))
        self.assertIn("window", self.check("./-k.cl", "--", "cc", "-DSTEP=1"))


if __name__ == "__main__":
    unittest.main()
