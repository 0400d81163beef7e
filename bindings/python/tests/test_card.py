"""Other libraries' arrays on a real card. Each test is skipped without its library."""

import importlib.util
import os
import unittest

import numpy as np
from common import Case, opened

SAXPY = """kernel void saxpy(float a, global const float *x, global float *y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}"""


class OnCard(Case):
    def library(self, name):
        if not any(device.id.startswith("cuda") for device in opened("all")):
            self.assertNotIn("cuda", os.environ.get("YOKE_TEST_REQUIRE", "").split(","))
            self.skipTest("this machine has no CUDA card")
        if not importlib.util.find_spec(name):
            self.skipTest(f"{name} is not installed")
        return importlib.import_module(name)

    def check(self, up, down):
        d, x = opened("all"), np.random.default_rng(1).integers(-999, 999, 300_000).astype("f4")
        y = up(x) + 1  # which may still be running
        d.compile(SAXPY).run("saxpy", len(x), 2.0, up(x), y)
        self.same(down(y), 3 * x + 1)
        self.same(d.sum(y), opened("cpu").sum(3 * x + 1))
        self.same(d.scan(y), opened("cpu").scan(3 * x + 1))
        d.sort(y)
        self.same(down(y), np.sort(3 * x + 1))
        with self.refused("'x' is on a GPU, and not contiguous"):
            d.sum(y[::2])

    def test_cupy(self):
        cupy = self.library("cupy")
        self.check(cupy.asarray, cupy.asnumpy)
        with cupy.cuda.Stream(non_blocking=True):
            self.check(cupy.asarray, cupy.asnumpy)

    def test_pytorch(self):
        torch = self.library("torch")
        self.check(lambda x: torch.from_numpy(x).cuda(), lambda y: y.cpu().numpy())
        self.assertEqual(opened("all").sum(torch.arange(5)), 10)
        with self.refused("'x' cannot be shared"):
            opened("all").sum(torch.ones(3, requires_grad=True))


if __name__ == "__main__":
    unittest.main()
