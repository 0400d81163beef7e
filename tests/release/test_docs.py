"""Every code block in the README and docs/ is run, or is listed here with the reason why not.

| block                                 | what happens                                                        |
| C whose first line is `/* name.c */`  | it becomes that file, which a command on the page must then use     |
| other C                               | around/PAGE.c.in takes it in with `#block WORDS [FIRST:END]`        |
| `sh`                                  | it must succeed                                                     |
| `python`                              | bindings/python runs it: test-install, or tests/test_recipes.py     |
| commands after `$ `                   | each must print what the page shows, but for times                  |
"""

import os
import re
import shutil
import unittest
from pathlib import Path

import numpy as np
from blocks import PAGES, block_with, blocks_of
from installed import HAS_MPI, LOCAL_MPI, WithApp
from scratch import BUILD, ROOT

AROUND = Path(__file__).resolve().with_name("around")

# Each table names a block by its page and some words that only it has.
NOT_RUN_HERE = {
    ("README.md", "scripts/test"): "it runs this test",
    ("install.md", "sudo cmake"): "it needs root; test_install.py installs into a folder",
    ("install.md", "build-deb"): "it needs root; test_install.py unpacks the package into a folder",
    ("install.md", "find_package"): "test_install.py builds it",
    ("install.md", "FetchContent"): "test_subproject.py builds it",
    ("c-kernels.md", "find_package"): "test_install.py builds it",
    ("c-kernels.md", "CFLAGS"): "gen/test_projects.py builds it",
    ("command.md", "[####"): "it is a picture; test_terminal.py draws the bar",
    ("cluster.md", "#SBATCH"): "it needs Slurm",
    ("dotnet.md", "ForSum"): "bindings/dotnet/test runs it",
    ("dotnet.md", "const string source"): "bindings/dotnet/test runs it",
    ("dotnet-kernels.md", "[Kernel]"): "bindings/dotnet/tests/MethodTests.cs runs it on integers",
    ("README.md", "devices.For"): "it is part of bindings/dotnet/examples/Loops.cs",
    ("dotnet.md", "open Yoke"): "bindings/dotnet/test runs it",
    ("dotnet.md", "nuget add source"): "it changes the user's settings; bindings/dotnet/test does so in a folder",
    ("dotnet.md", "add package"): "it needs those settings",
}
# Messages that a page shows without the command that causes them.
MESSAGES = {
    ("splitting.md", "kernel 'saxpy'"): "yoke run saxpy.cl saxpy --global 1001 a=2 x=zeros:1001 y=zeros:1000",
    ("splitting.md", "kernel 'own'"): "yoke run own.cl own --global 8 y=zeros:40 --declare y=per-item:4 --verify",
    ("splitting.md", "kernel 'scatter'"): "yoke run scatter.cl scatter --global 1000000 table=zeros:1000000 "
    "first=zeros:1 y=zeros:1000000 --devices sim:mem=2M",
}
# These must succeed, but print what depends on the machine.
VARYING = [("measuring.md", "$ yoke bench"), ("measuring.md", "$ cc best.c")]
FAILING = [("tutorial.md", "writes x[4]")]
STRICTLY = "-O1 -Wall -Wextra -Werror -I."
BUILD_AND_RUN = {
    "c-kernels.md": f"yoke gen app.c -- cc {STRICTLY} $(pkg-config --cflags yoke)\n"
    f"cc {STRICTLY} app.c app.yoke.c app.yoke.o $(pkg-config --cflags --libs yoke) -lm && ./a.out",
    "cluster.md": f"mpicc {STRICTLY} app.c $(pkg-config --cflags --libs yoke-mpi) && mpirun -n 2 ./a.out",
}


def listed(table, page):
    return {block_with(*key): key for key in table if key[0] == page}


def plain(text):
    """Without times, and without the line breaks that a page adds."""
    return " ".join(re.sub(r"[\d.]+ ms", "some ms", text).split())


class Page(WithApp):
    """The folder looks like a built checkout, and Yoke is installed too."""

    def setUp(self):
        super().setUp()
        shutil.copytree(AROUND, self.folder, dirs_exist_ok=True)
        shutil.copy(ROOT / "examples/saxpy.cl", self.folder)
        for name in "xy":
            np.save(self.folder / name, np.ones(1000000, np.float32))
        links = {"build": BUILD, "build-release": BUILD, "examples": ROOT / "examples", "include": ROOT / "include"}
        for name, target in links.items():
            (self.folder / name).symlink_to(target)
        libraries = self.install("prefix")
        self.env = LOCAL_MPI | {
            "HOME": str(self.folder),
            "PATH": f"{self.folder}/prefix/bin:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": f"{libraries}:{os.environ.get('LD_LIBRARY_PATH', '')}",
            # Relative, because a shell splits $(pkg-config) at spaces.
            "PKG_CONFIG_PATH": str(libraries.relative_to(self.folder) / "pkgconfig"),
        }

    def shell(self, script, **options):
        return self.call("bash", "-o", "pipefail", "-ec", script, **self.env, **options)

    def lacks(self, what):
        self.assertNotIn(what, os.environ.get("YOKE_TEST_REQUIRE", "").split(","))
        self.skipTest(f"this machine has no {what}")

    def find_a_driver_for_spirv(self):
        if prefix := os.environ.get("YOKE_TEST_INTEL"):
            self.env |= {
                "OCL_ICD_VENDORS": f"{prefix}/etc/OpenCL/vendors",
                "LD_PRELOAD": f"{prefix}/lib/libstdc++.so.6",
            }
        if not shutil.which("llvm-spirv-14"):
            self.lacks("llvm-spirv")
        if "Intel(R) OpenCL" not in self.shell("yoke devices --devices opencl,cpu"):
            self.lacks("spirv")

    def run_fragments(self, page):
        """Returns the blocks that it ran."""
        around, taken = AROUND / page.replace(".md", ".c.in"), set()

        def take(found):
            block = block_with(page, found[1])
            taken.add(block)
            first, end = int(found[2] or 0), int(found[3]) if found[3] else None
            return "\n".join([f'#line {block.line + first} "{page}"', *block.text.splitlines()[first:end]])

        if around.exists():
            self.write("app.c", re.sub(r"^#block (.*?)(?: \[(\d*):(\d*)\])?$", take, around.read_text(), flags=re.M))
            self.shell(BUILD_AND_RUN.get(page, f"cc {STRICTLY} app.c $(pkg-config --cflags --libs yoke) && ./a.out"))
        return taken

    def run_block(self, block):
        if message := listed(MESSAGES, block.page).get(block):
            self.assertIn(plain(block.text), plain(self.shell(MESSAGES[message], fails=True)))
        elif block.file_name:
            self.write_file(block)
        elif block.language == "sh":
            if "llvm-spirv" in block.text:
                self.find_a_driver_for_spirv()
            self.shell(block.text)
        elif block.text.startswith("$ "):
            for command, shown in block.commands:
                printed = self.shell(command, fails=block in listed(FAILING, block.page))
                if block not in listed(VARYING, block.page):
                    self.assertEqual(plain(printed), plain(shown))
        else:
            self.fail(f"Nothing runs {block}. The top of {Path(__file__).name} has the ways.")

    def write_file(self, block):
        name, others = block.file_name, [other for other in blocks_of(block.page) if other != block]
        self.write(name, block.text)
        if name.endswith(".c"):
            self.shell(f"cc {STRICTLY} -fsyntax-only {name} $(pkg-config --cflags yoke)")
            uses = [command for other in others for command, _ in other.commands if f" {name} " in command]
        else:
            uses = [other for other in others if f'"{name}"' in other.text]
        self.assertTrue(uses, f"nothing on the page uses {name}")

    def check(self, page):
        if page == "cluster.md" and not HAS_MPI:
            self.lacks("mpi")
        for block in blocks_of(page):
            if block.file_name and block.file_name.endswith(".cl"):
                self.write(block.file_name, block.text)  # for the fragments
        done = self.run_fragments(page) | set(listed(NOT_RUN_HERE, page))
        for block in blocks_of(page):
            if block not in done and block.language != "python":
                with self.subTest(str(block)):
                    self.run_block(block)


for name in PAGES:
    if blocks_of(name):
        setattr(Page, f"test_{name[:-3]}", lambda self, page=name: self.check(page))

if __name__ == "__main__":
    unittest.main()
