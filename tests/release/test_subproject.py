"""An outside project that fetches Yoke from a git repository and builds it as a part of itself."""

import shutil
import unittest

from blocks import block_with
from installed import PRINTED, WithApp
from scratch import ROOT

MORE = """add_executable(with_kernels)
yoke_add_kernels(with_kernels single_source.c)
target_link_libraries(with_kernels PRIVATE yoke::static)
"""


class Subproject(WithApp):
    def setUp(self):
        super().setUp()
        # A repository of its own has uncommitted work too. It lacks the tests and examples, so they cannot be built.
        repository = self.folder / "yoke"
        for name in ("cli", "cmake", "include", "src"):
            shutil.copytree(ROOT / name, repository / name)
        shutil.copy(ROOT / "CMakeLists.txt", repository)
        shutil.copy(ROOT / "examples/single_source.c", self.folder)
        for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Yoke"]):
            self.call(
                "git", "-C", "yoke", "-c", "user.name=test", "-c", "user.email=", *step, GIT_CONFIG_GLOBAL="/dev/null"
            )
        self.source = [f"-DYOKE_URL={repository.as_uri()}", "-DYOKE_COMMIT=main"]

    def configure(self, more):
        self.write("CMakeLists.txt", block_with("install.md", "FetchContent").text + more)
        self.call("cmake", "-B", "build", "-G", "Ninja", *self.source)

    def test_it_builds_and_needs_only_what_is_used(self):
        self.configure("")
        self.call("cmake", "--build", "build", "-j2")
        self.assertEqual(self.call("build/app"), PRINTED)
        for unused in ("libyoke.a", "yoke"):
            self.assertFalse((self.folder / "build/_deps/yoke-build" / unused).exists())

        self.configure(MORE)
        self.call("cmake", "--build", "build", "-j2")
        self.assertIn("100000 of 100000", self.call("build/with_kernels"))

        cache = (self.folder / "build/CMakeCache.txt").read_text()
        self.assertNotRegex(cache, r"(?m)^(CMOCKA|PNG|MPI|_?Python3|PKG_CONFIG|CPACK)_")
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", cache)
        self.call("cmake", "--install", "build", "--prefix", "prefix")
        self.assertFalse((self.folder / "prefix").exists())


if __name__ == "__main__":
    unittest.main()
