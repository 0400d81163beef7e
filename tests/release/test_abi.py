"""The ABI check passes and fails the right changes. Each is made to the headers, and built as empty functions."""

import re
import shutil
import sys
import unittest

from scratch import ROOT, InScratch

LAST_OF_LAUNCH = r"(?=\} yoke_launch;)"
ALLOWED = {
    "a new function": (r"(?=YOKE_EXPORT void yoke_close)", "YOKE_EXPORT int yoke_novel(void);\n"),
    "a status at the end": (r"(?=\} yoke_status;)", ", YOKE_ERROR_NOVEL"),
    "a mode at the end": (r"(?=\} yoke_math;)", ", YOKE_MATH_NOVEL"),
    "an option at the end": (LAST_OF_LAUNCH, "uint64_t novel, other;"),
    "an option in the reserved field": (r"reserved(?=;\n\} yoke_declaration;)", "novel"),
    "a report's field at the end": (r"(?=\} yoke_report;)", "uint32_t novel; double other;"),
    "a device's field at the end": (r"(?=\} yoke_device_info;)", "const char *novel;"),
    "a handle's insides": (r"int inside;", "double other, inside;"),
    "a private function": (r"yoke_private_one\(void\)", "yoke_private_other(int)"),
}
# Each with a word of the complaint.
REFUSED = {
    "a function is gone": (r"YOKE_EXPORT void yoke_event_cancel.*", "", "yoke_event_cancel"),
    "a function of MPI is gone": (r"YOKE_EXPORT void yoke_mpi_close.*", "", "yoke_mpi_close"),
    "a narrower parameter": (r"(?<=yoke_array \*array, )uint64_t(?= count\);)", "uint32_t", "yoke_array_resize"),
    "one more parameter": (r"(?<=yoke_event_wait\()", "int flags, ", "yoke_event_wait"),
    "another result": (r"uint32_t(?= yoke_device_count)", "uint64_t", "yoke_device_count"),
    "a callback's parameter": (r"(?<=yoke_lost_fn\)\()", "int first, ", "yoke_lost_fn"),
    "fields of one type swap": (r"row_pitch, slice_pitch; /\* bytes from", "slice_pitch, row_pitch; /*", "yoke_image"),
    "a field in the middle": (r"(?=const char \*why_whole;)", "double novel;", "yoke_report"),
    "a field is gone": (r"uint32_t is_const;", "", "is_const"),
    "another type, beside growth": (
        r"(?s)double( time_limit;.*?)(?=\} yoke_launch;)",
        r"uint64_t\1 long a;",
        "time_limit",
    ),
    "yoke_arg grows": (r"(?=\} yoke_arg;)", "uint64_t novel;", "yoke_arg"),
    "yoke_frame grows": (r"(?=\} yoke_frame;)", "uint64_t novel;", "yoke_frame"),
    "an option in what was padding": (r"(?=\} yoke_padded;)", "uint32_t novel;", "yoke_padded"),
    "a status in the middle": (r"(?=YOKE_ERROR_FILE,)", "YOKE_ERROR_NOVEL, ", "YOKE_ERROR_FILE was 3"),
    "an enum that no function names": (r"YOKE_WRITE = 2", "YOKE_WRITE = 4", "YOKE_WRITE was 2, and is 4"),
    "an enum's value is gone": (r",\s*YOKE_REDUCE_XOR", "", "YOKE_REDUCE_XOR was 6, and is gone"),
    "a macro's value": (r"(?<=YOKE_ALL_DEVICES )UINT32_MAX", "255", "YOKE_ALL_DEVICES"),
}
MORE_HEADER = """typedef struct yoke_padded { uint64_t size; uint32_t last; } yoke_padded;
YOKE_EXPORT void yoke_takes_padded(const yoke_padded *padded);
"""
INSIDES = "struct yoke_context { int inside; };\nYOKE_EXPORT void yoke_private_one(void) {}\n"


class Abi(InScratch):
    def setUp(self):
        super().setUp()
        self.files = {f"include/{path.name}": path.read_text() for path in (ROOT / "include").glob("*.h")}
        self.files["include/yoke_embedded.h"] += MORE_HEADER
        self.files["insides.c"] = INSIDES
        self.write("mpi/mpi.h", "typedef struct communicator *MPI_Comm;\n")
        self.build(self.files)
        self.check("--force")

    def build(self, files, debug="-g"):
        for name, text in files.items():
            self.write(name, text)
        for library, is_mpi in (("libyoke", False), ("libyoke_mpi", True)):
            headers = "".join(text for name, text in files.items() if ".h" in name and ("mpi" in name) == is_mpi)
            functions = [f"{head} {{}}\n" for head in re.findall(r"^YOKE_EXPORT [^;]*", headers, re.M)]
            start = f'#include <yoke_{"mpi" if is_mpi else "embedded"}.h>\n#include "insides.c"\n'
            self.write("empty.c", start + "".join(functions))
            self.call("gcc", debug, "-w", "-shared", "-fPIC", "-Iinclude", "-Impi", "empty.c", "-o", f"{library}.so")

    def change(self, files, pattern, replacement):
        changed = {name: re.sub(pattern, replacement, text, count=1) for name, text in files.items()}
        self.assertNotEqual(changed, files, f"nothing matches {pattern}")
        return changed

    def check(self, *args, **options):
        places = ["--build", ".", "--headers", "include", "--against", "record"]
        return self.call(sys.executable, "-B", ROOT / "tests/release/abi.py", *places, *args, **options)

    def test_growth_passes_and_is_then_held_too(self):
        files = self.files
        for change in ALLOWED.values():
            files = self.change(files, *change)
        self.build(files)
        self.assertIn("holds", self.check())
        self.check("--record")
        self.build(self.files)
        self.assertRegex(self.check(fails=True), r"(?s)YOKE_MATH_NOVEL.*yoke_novel")

    def test_breaks_fail_and_are_not_recorded(self):
        shutil.copytree(self.folder / "record", self.folder / "before")
        for name, (pattern, replacement, complaint) in REFUSED.items():
            with self.subTest(name):
                self.build(self.change(self.files, pattern, replacement))
                self.assertRegex(self.check("--record", fails=True), f"(?s){complaint}.*breaks the ABI")
        self.call("diff", "-r", "before", "record")

    def test_a_build_without_types_cannot_pass(self):
        self.build(self.files, debug="-g0")
        self.assertIn("no debug information", self.check(fails=True))

    def test_the_record_has_no_paths(self):
        for library in ("libyoke", "libyoke_mpi"):
            self.assertNotRegex((ROOT / f"tests/release/record/{library}.xml").read_text(), r"='[^']*/|yoke_private")


if __name__ == "__main__":
    unittest.main()
