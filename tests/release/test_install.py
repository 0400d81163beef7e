"""Outside projects, against an installed folder and against the unpacked .deb."""

import platform
import shutil
import unittest

from blocks import block_with
from installed import HAS_MPI, LOCAL_MPI, PRINTED, WithApp
from scratch import BUILD, ROOT

MAKEFILE = """shared: ; cc app.c $(shell pkg-config --cflags --libs yoke) -o $@
static: ; cc app.c -l:libyoke.a -Wl,--as-needed $(shell pkg-config --static --cflags --libs yoke) -o $@
"""
PROJECT = "cmake_minimum_required(VERSION 3.21)\nproject(app C)\n"
CLUSTER = """find_package(yoke REQUIRED COMPONENTS mpi)
add_executable(app cluster.c)
target_link_libraries(app PRIVATE yoke::mpi)
"""
CALLER = """int main(void) {
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    add_twice(yoke_open("cpu"), x, y, 3);
    printf("%g %g %g\\n", y[0], y[1], y[2]);
}
"""


class Folder(WithApp):
    def test_pkg_config_after_the_folder_has_moved(self):
        self.install("first")
        (self.folder / "first").rename(self.folder / "the second")
        libraries = self.libraries_in("the second")
        self.write("Makefile", MAKEFILE)
        self.call("make", "shared", "static", PKG_CONFIG_PATH=str(libraries / "pkgconfig"))
        self.assertEqual(self.call("./shared", LD_LIBRARY_PATH=str(libraries)), PRINTED)
        self.assertIn("[libyoke.so.0]", self.call("readelf", "-d", "shared"))
        shutil.rmtree(libraries)
        self.assertEqual(self.call("./static"), PRINTED)

    def test_the_versions_agree(self):
        libraries = self.install("prefix")
        version = self.call("pkg-config", "--modversion", "yoke", PKG_CONFIG_PATH=str(libraries / "pkgconfig"))
        self.assertEqual(self.call("prefix/bin/yoke", "--version"), f"yoke {version}")
        self.assertEqual((libraries / "libyoke.so").resolve().name, f"libyoke.so.{version.strip()}")


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian or Ubuntu")
class Package(WithApp):
    def field(self, package, name):
        return self.call("dpkg-deb", "--field", package, name)

    def build(self, project, **options):
        self.write("CMakeLists.txt", project)
        said = self.call("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.folder}/root/usr", **options)
        return said if options else self.call("cmake", "--build", "build", "--clean-first")

    def check_core(self, package):
        self.assertRegex(
            self.field(package, "Depends"), r"^libc6 \([^)]*\), libjansson4 \([^)]*\), libzip\w+ \([^)]*\)$"
        )
        self.assertEqual("gcc | clang" in self.field(package, "Recommends"), platform.machine() != "x86_64")
        self.assertIn("ldconfig", self.call("dpkg-deb", "--info", package, "triggers"))
        self.call("dpkg", "-x", package, "root")
        self.assertEqual(list((self.folder / "root").rglob("*mpi*")), [])
        self.call("cmp", "root/usr/share/doc/yoke/copyright", ROOT / "LICENSE")
        self.assertIn(".TH YOKE 1", self.call("zcat", "root/usr/share/man/man1/yoke.1.gz"))

        self.build(block_with("install.md", "find_package").text)
        self.assertEqual(self.call("build/app"), PRINTED)
        self.assertIn("the package yoke-mpi", " ".join(self.build(PROJECT + CLUSTER, fails=True).split()))

        self.write("app.c", block_with("c-kernels.md", "YOKE_KERNEL void").text + CALLER)
        self.write("more.cl", "kernel void clear(global int *y) { y[get_global_id(0)] = 0; }")
        self.build(PROJECT + block_with("c-kernels.md", "find_package").text)
        self.assertEqual(self.call("build/app"), PRINTED)

    def check_mpi(self, package):
        self.assertRegex(self.field(package, "Depends"), r"yoke \(= .*mpi")
        self.call("dpkg", "-x", package, "root")
        shutil.copy(ROOT / "examples/cluster.c", self.folder)
        self.build(PROJECT + CLUSTER)
        self.assertIn("has 685 steps", self.call("mpirun", "-n", "2", "build/app", **LOCAL_MPI))

    def check_icd(self, package):
        self.assertEqual(list((self.folder / "root").rglob("vendors")), [])
        self.assertIn("yoke (= ", self.field(package, "Depends"))
        self.call("dpkg", "-x", package, "root")
        library = (self.folder / "root/etc/OpenCL/vendors/yoke.icd").read_text().strip()
        self.assertTrue((self.libraries_in("root/usr") / library).exists())

    def test_find_package(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake")
        self.check_core(*self.folder.glob("yoke_*.deb"))
        self.check_icd(*self.folder.glob("yoke-opencl-icd_*.deb"))
        if HAS_MPI:
            self.check_mpi(*self.folder.glob("yoke-mpi_*.deb"))


if __name__ == "__main__":
    unittest.main()
