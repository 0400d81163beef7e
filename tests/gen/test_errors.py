"""What cannot run on a device, and wrong calls, fail the build with a place and a way out."""

import re
import unittest

from scratch import BUILD, ROOT, InScratch

HEADERS = ["assert", "math", "stdio", "stdint", "stdlib", "string", "yoke_kernel"]
START = "".join(f"#include <{name}.h>\n" for name in HEADERS)
INCLUDE = f"-I{ROOT}/include"


def kernel(body, before="", params="int *x"):
    return f"{START}{before}\nYOKE_KERNEL void k({params}) {{\n{body}\n}}\n"


# An @ stands where the error must point.
REFUSED = [
    (kernel("    int   *p =   @malloc(4); *x = *p;"), "'malloc' cannot run on a device. Allocate on the host"),
    (kernel("*x = f(3);", "int f(int n) { return n ? @f(n - 1) : 0; }"), "no recursion. Write a loop"),
    (kernel("*x = f(3);", "int f(int); int g(int n) { return @f(n); } int f(int n) { return g(n); }"), "no recursion"),
    (kernel("int (@*f)(int) = g; *x = f(1);", "int g(int n) { return n; }"), "no function pointers. Call the function"),
    (kernel("op f = g; *x = f(1);", "typedef int (@*op)(int); int g(int n) { return n; }"), "no function pointers"),
    (kernel('*x = (int)@strlen("abc");'), "'strlen' cannot run on a device. Devices have no string functions"),
    (kernel("@memset(x, 0, 4);"), "write the loop"),
    (kernel('@puts("a");'), "Use printf"),
    (kernel("*x = @elsewhere();", "int elsewhere(void);"), "define it here"),
    (kernel("*x = @count;", "int count;"), "'count' is a variable of the host. Pass it to the kernel"),
    (kernel("*x = @step;", "extern const int step;"), "'step' is a variable of the host"),
    (kernel("@static int calls; *x = calls++;"), "a static variable lives on the host"),
    (
        kernel("x->n = 0;", "struct list { int n; struct list *next; };", "struct list *@x"),
        "struct list holds a pointer",
    ),
    (kernel("**x = 0;", params="int **@x"), "Pass one flat array"),
    (
        kernel("x->a = 0;", "struct s { int a @: 3; };", "struct s *x"),
        "bit-fields out differently. Use a whole integer",
    ),
    (kernel("x->a = 0;", "typedef struct { @long double a; } s;", "s *x"), "no long double. Use double"),
    (kernel("int t[@*x]; t[0] = 1;"), "no arrays of variable length"),
    (kernel("int own = 0, *p = x; if (*x) @p = &own; *p = 1;"), "Use a pointer for each"),
    (kernel("*@(int *)(uintptr_t)x = 0;"), "cannot tell which memory"),
    (kernel("if (*x) { YOKE_LOCAL int @t[4]; t[0] = 0; }"), "outermost block"),
    (kernel("*x = f(x);", "int f(int *p) { return @yoke_length(p); }"), "Pass the length on"),
    (kernel("@j(x);", "YOKE_KERNEL void j(int *p) { *p = yoke_length(p); }"), "can only be launched"),
    (kernel("FILE *@f = 0;"), "holds a pointer"),
    (kernel("*x = _Generic(1L, @long long: 1, default: 2);"), "cannot tell long long from long"),
    (kernel("*x = _Generic(1LL, @int64_t: 1, default: 2);"), "cannot tell long long from long"),
    (kernel("*x = _Generic((int8_t)1, @char: 1, default: 2);"), "nor signed char from char"),
    (kernel("char t[2]; static const int n = sizeof @t; *x = n;", "const char t[9] = {0};"), "Make that static too"),
    (kernel("*x = e;", "static const double e = @__builtin_exp(1);"), "cannot call a function. Write the number"),
    (kernel("@_Atomic int n = 0; *x = n;"), "with atomic_add() and its kin"),
    (kernel("*x = (unsigned @__int128)1;"), "Use two integers"),
    (kernel("*x = (1 + x[0@);"), "expected ']', for the '[' on line 10"),
    (kernel("", "@}"), "closes nothing"),
    (START + "YOKE_KERNEL void k(int *x) @{ *x = 1;", "never closed"),
    (START + "YOKE_KERNEL int @k(void) { return 0; }", "must return void"),
    (START + "@static YOKE_KERNEL void k(void) {}", "cannot be static"),
    ("@int main(void) { return 0; }", "mark one with YOKE_KERNEL"),
]

CALLED = kernel("", '#include "pair.h"', "float a, int n, const float *x, struct pair *y, struct pair p")
CALLER = """#include "pair.h"
#include "k.yoke.h"
struct other { int a, b; };
extern struct bits { int n : 3; } bits;
extern yoke_array *kept;
extern float row[2];
yoke_status f(yoke_context *d, float *x, double *wide, struct pair *y, const struct pair *fixed, struct other *o) {
    (void)x, (void)wide, (void)y, (void)fixed, (void)o;
    return k_run(d, 1, %s);
}
"""
LANGUAGES = (["gcc", "-std=c11"], ["clang", "-std=c11"], ["g++", "-std=c++11"], ["clang++", "-xc++", "-std=c++11"])
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic", "-Werror"]
RIGHT = ["2", "3", "yoke_span(x, 1)", "yoke_span(y, 1)", "*y"]
ALSO_RIGHT = [
    ["0.5f", "bits.n", "kept", "kept", "*fixed"],
    ["sizeof *x", "'a'", "yoke_kept(kept)", "yoke_span_of(struct pair, kept)", "y[0]"],
    ["2.5", "YOKE_F32", "yoke_span(row, 2)", "yoke_span_of(struct pair, yoke_kept(kept))", "*y"],
]
WRONG = {
    "k: a takes a number": (0, ["x", "*y", "kept", "1.0L", "yoke_span(x, 1)"]),
    "k: n takes an integer": (1, ["2.5", "x"]),
    "k: x takes yoke_span() of float, or a kept array": (
        2,
        ["x", "row", "3", "NULL", "*y", "yoke_span(wide, 1)", "yoke_span(1, x)", "yoke_span(kept, 1)"],
    ),
    "k: y takes yoke_span() of struct pair, not const": (3, ["yoke_span(o, 1)", "yoke_span(fixed, 1)"]),
    "k: p takes one struct pair": (4, ["*o", "y", "row", "1", "kept"]),
}


class Errors(InScratch):
    def generate(self, compiler="cc", *flags, file="k.c", **options):
        return self.call(BUILD / "yoke", "gen", file, "--", compiler, INCLUDE, *flags, **options)

    def test_what_devices_cannot_run(self):
        for compiler in ("gcc", "clang"):
            for source, advice in REFUSED:
                with self.subTest(compiler=compiler, source=source[len(START) :]):
                    before = source[: source.index("@")].split("\n")
                    self.write("k.c", source.replace("@", ""))
                    said = self.generate(compiler, "-O2", fails=True)
                    self.assertTrue(said.startswith(f"k.c:{len(before)}:{len(before[-1]) + 1}: error: "), said)
                    self.assertIn(advice, said)
                    self.assertEqual([path.name for path in self.folder.iterdir()], ["k.c"])

    def test_a_struct_that_flags_lay_out_differently(self):
        self.write("k.c", kernel("x->n = 1;", "struct s { enum { A } e; int n; };", "struct s *x"))
        self.generate()
        self.call("cc", INCLUDE, "-c", "k.yoke.c")
        said = self.call("cc", INCLUDE, "-fshort-enums", "-c", "k.yoke.c", fails=True)
        self.assertRegex(said, r"k\.c:9:\d+: error: .*struct s is laid out differently on devices")

    def test_wrong_arguments_do_not_compile(self):
        self.write("pair.h", "struct pair { int a, b; };\n")
        self.write("k.c", CALLED)
        self.generate()
        for language in LANGUAGES:
            check = [*language, INCLUDE, "-fsyntax-only", "caller.c"]
            for right in (RIGHT, *ALSO_RIGHT):
                self.write("caller.c", CALLER % ", ".join(right))
                self.call(*check, *STRICT)
            self.write("caller.c", CALLER % ", ".join([*RIGHT, "1"]))
            self.assertIn("arguments", self.call(*check, fails=True))
            for message, (index, wrongs) in WRONG.items():
                for wrong in wrongs:
                    with self.subTest(language=language, wrong=wrong):
                        self.write("caller.c", CALLER % ", ".join([*RIGHT[:index], wrong, *RIGHT[index + 1 :]]))
                        said = self.call(*check, "-Wall", fails=True)
                        self.assertRegex(said, rf"caller\.c:9:\d+: error: .*{re.escape(message)}")
                        self.assertEqual(said.count("error:"), 1, said)
                        self.assertLessEqual(said.count("\n"), 10, said)

    def test_a_header_of_the_first_release_still_compiles(self):
        self.write("pair.h", "struct pair { int a, b; };\n")
        self.write("k.yoke.h", (ROOT / "tests/gen/first_release.inc").read_text())
        for language in LANGUAGES:
            check = [*language, INCLUDE, "-fsyntax-only", "caller.c"]
            for right in (RIGHT, ALSO_RIGHT[-1]):
                self.write("caller.c", CALLER % ", ".join(right))
                self.call(*check, "-Wall", "-Wextra", "-pedantic", "-Werror")
            self.write("caller.c", CALLER % ", ".join(["2", "2.5", *RIGHT[2:]]))
            self.assertIn("k: n takes an integer", self.call(*check, fails=True))

    def test_the_flags_of_a_real_build(self):
        self.write("k.c", kernel("*x = 1;", '#include "k.yoke.h"'))
        self.call(BUILD / "yoke", "gen", "k.c", "--", "env", "cc", INCLUDE, "-MMD", "-MP", "-MF", "own.d")
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["k.c", *(f"k.yoke.{x}" for x in "cdho")])

    def test_c23_and_odd_host_code(self):
        before = """int old(a) int a; { return a + 1'000; }
[[maybe_unused]] static struct made { int n; } make(void) { return (struct made){1'0 + '1'}; }"""
        self.write("k.c", kernel("_Static_assert(1'0 + '1' == 59, \"it's\"); *x = make();", before, "struct made *x"))
        self.generate("gcc", "-std=c2x")
        self.call("gcc", "-std=c2x", INCLUDE, "-c", "k.yoke.c")

    def test_a_caller_in_c99(self):
        self.write("pair.h", "struct pair { int a, b; };\n")
        self.write("k.c", CALLED)
        self.generate("clang", "-std=c99")
        self.write("caller.c", CALLER % ", ".join(RIGHT))
        self.call("clang", "-std=c99", "-Werror", INCLUDE, "-fsyntax-only", "caller.c", "k.yoke.c")

    def test_wrong_calls_of_the_command(self):
        self.assertIn("cannot open 'k.c'", self.generate(fails=True))
        self.assertIn("a .c or .cl file", self.generate(file="k.cpp", fails=True))
        self.write("k.c", '#include "missing.h"\n')
        self.assertRegex(self.generate(fails=True), r"\nk\.c:1:10: .*missing\.h")
        self.assertIn("is not a program", self.generate("no-such-cc", fails=True))
        self.write("k.cl", "kernel void k(global int *x) {\n    *x = y;\n}")
        self.assertIn("k.cl:2:10: error: 'y' is not declared", self.generate(file="k.cl", fails=True))


if __name__ == "__main__":
    unittest.main()
