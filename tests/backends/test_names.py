"""File names, defines and kernel names stay data on every back end."""

import os
import unittest

from command import WithCommand, need
from library import BUILD

ODD = os.fsdecode(b"""a"b'\\n\n#error x\r%s%n*/ /*??/ $(false);,\xe9\\""")
TICKET = "kernel void {}(global int *y) {{ if (!atomic_inc(y)) atomic_add(y, VALUE - 2); }}"


class Cpu(WithCommand):
    device, runs_kernels = "cpu", True
    kernel_names = ("class", "threadIdx", "exit", "größe", "a$b")

    def check(self, file, kernel, *more):
        """Returns the report. The device's own compiler must have taken the code."""
        saved = ["--save", "y=out.npy", "--report", "report.json"]
        args = ["--global", "2", "--devices", self.device, *more, *saved, "--", file, kernel, "y=zeros:1"]
        self.printed = self.yoke("run", *args)
        y, report = self.results()
        self.assertIsNone(report["devices"][0]["why_stand_in"])
        if self.runs_kernels:
            self.assertEqual(y.tolist(), [7])
        return report

    def test_file_and_folder_names(self):
        (self.folder / f"-{ODD}").mkdir(parents=True)
        self.write(f"-{ODD}/h.h", "int seven(void) { return 7; }")
        self.write(f"-{ODD}o", "#include <h.h>\n" + TICKET.format("k"))
        report = self.check(f"-{ODD}o", "k", "-I", f"-{ODD}", "-D", "VALUE=seven()")
        self.assertIn(f"-{ODD}o:2: ".replace("\udce9", "?"), report["why_whole"])

    def test_defines(self):
        self.write("k.cl", 'kernel void k(global int *y) { *y = VALUE; if (get_global_id(0)) printf("%s", TEXT); }')
        text = os.fsdecode(b"""TEXT="\\"' */ /* // %n \\\\ -o $(false) \xff\"""")
        for value in ("7 // 8", '/* " */ 7'):
            self.check("k.cl", "k", "-D", f"VALUE={value}", "-D", text, "-D", "UNUSED=-o x")
            if self.runs_kernels:
                self.assertEqual(self.printed, "\"' */ /* // %n \\ -o $(false) \udcff")

    def test_a_define_cannot_reach_the_next_line(self):
        self.write("k.cl", TICKET.format("k"))
        for define in ("A=1\n#define VALUE 7", "A=1\r#define VALUE 7", "A=*/ /*"):
            self.yoke(
                "run", "k.cl", "k", "--global", "1", "y=zeros:1", "--devices", self.device, "-D", define, status=(1, 2)
            )
        self.check("k.cl", "k", "-D", "A=\\", "-D", "VALUE=7")

    def test_kernel_names(self):
        for name in self.kernel_names:
            with self.subTest(name):
                self.write("k.cl", TICKET.format(name))
                self.check("k.cl", name, "-D", "VALUE=7")
        self.assertIn(
            "no kernel '-a\"b", self.yoke("run", "-D", "VALUE=7", "--global", "1", "--", "k.cl", f"-{ODD}", status=2)
        )


class Opencl(Cpu):
    device = "portable"


class Cuda(Cpu):
    """On a card if there is one, else with the real NVRTC on the mock."""

    device = "cuda:0"
    kernel_names = Cpu.kernel_names[:3]  # NVRTC refuses the others, which then need the stand-in.

    def setUp(self):
        super().setUp()
        if "cuda:0" not in self.yoke("devices"):
            self.env["LD_LIBRARY_PATH"] = f"{BUILD.resolve()}/tests/backends:{self.env.get('LD_LIBRARY_PATH', '')}"
            self.runs_kernels = False
        need("with NVRTC" in self.yoke("devices", "--devices", "cuda"), "nvrtc")

    def test_cuda_c(self):
        def check(*more, **options):
            return self.yoke("check", "--devices", self.device, *more, "--", f"-{ODD}o.cu", **options)

        (self.folder / f"-{ODD}").mkdir(parents=True)
        self.write(f"-{ODD}/h.h", "#define TEN 10\n__global__ void k(int *y) { *y = 1; }")
        self.write(f"-{ODD}o.cu", '#include <h.h>\nstatic_assert(sizeof TEXT == TEN && ADD(1, 2) == 3, "");')
        good = ["-I", "", "-I", f"-{ODD}", "-D", 'TEXT="a,b -w %\\""', "-D", "ADD(a,b)=a + b"]
        check(*good)
        self.assertIn("static assertion failed", check(*good, "-D", "sizeof=1 + sizeof", status=1))


if __name__ == "__main__":
    unittest.main()
