"""yoke_random.h, inside kernels."""

import math
import unittest

import numpy as np
from common import Case, opened, real_devices

SOURCE = """
#define YOKE_RANDOM_DOUBLE
#include <yoke_random.h>
kernel void philox(global yoke_words *words, global const ulong *keys) {
    words[get_global_id(0)] = yoke_philox(words[get_global_id(0)], keys[get_global_id(0)]);
}
#define DRAW(name, T) kernel void name(ulong seed, global T *out) { \
    yoke_random r = yoke_random_start(seed, get_global_id(0)); \
    for (int k = 0; k < 8; k++) out[8 * get_global_id(0) + k] = yoke_random_##name(&r); }
DRAW(bits, uint) DRAW(uniform, float) DRAW(normal, float) DRAW(uniform_double, double) DRAW(normal_double, double)
"""
KINDS = {"bits": "u4", "uniform": "f4", "normal": "f4", "uniform_double": "f8", "normal_double": "f8"}
N, SEED = 1 << 16, 0xFEDCBA9876543210


def draw(kind, selector="cpu", **split):
    out = np.zeros((N, 8), KINDS[kind])
    opened(selector).compile(SOURCE).run(kind, N, SEED, out, **split)
    return out


class Random(Case):
    def test_philox_gives_its_published_vectors(self):
        """Those of Random123, by its authors."""
        for device in real_devices():
            words = np.uint32([[0] * 4, [0xFFFFFFFF] * 4, [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344]])
            keys = np.uint64([0, 2**64 - 1, 0x299F31D0_A4093822])
            opened(device).compile(SOURCE).run("philox", 3, words.view("u4,u4,u4,u4"), keys)
            expected = [
                [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8],
                [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD],
                [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
            ]
            self.same(words, np.uint32(expected))

    def test_a_stream_counts_its_blocks(self):
        words = np.uint32([[block, 0, stream, 0] for stream in range(9) for block in range(2)])
        opened("cpu").compile(SOURCE).run("philox", 18, words.view("u4,u4,u4,u4"), np.full(18, SEED, "u8"))
        self.same(draw("bits")[:9], words.reshape(9, 8))

    def test_every_device_and_split_draws_the_same(self):
        for kind in KINDS:
            expected = draw(kind)
            self.same(draw(kind, "sim,cpu,sim", chunks=7), expected)
            for device in real_devices():
                self.same(draw(kind, device), expected)

    def test_normals_are_box_and_mullers(self):
        def transform(first, second, bits, fraction):
            radius = np.sqrt(
                -2 * np.log((first | first.dtype.type(1)).astype(f"f{bits // 8}").astype("f8") / 2.0**bits)
            )
            angle = ((second >> second.dtype.type(bits - fraction)) / 2.0**fraction - 0.5) * math.pi / 2
            quadrant = second.astype("u1") & 3
            return radius * np.where(quadrant & 2, -1, 1) * np.where(quadrant & 1, np.sin(angle), np.cos(angle))

        words = draw("bits")
        longs = words[:, ::2].astype("u8") << np.uint64(32) | words[:, 1::2]
        np.testing.assert_allclose(draw("normal")[:, ::2], transform(words[:, ::2], words[:, 1::2], 32, 24), 1e-6)
        np.testing.assert_allclose(
            draw("normal_double")[:, :2], transform(longs[:, ::2], longs[:, 1::2], 64, 53), 2e-15
        )

    def test_the_distributions(self):
        """Kolmogorov and Smirnov's distance passes 2 / sqrt(n) once in 1,500 times."""
        normal = np.vectorize(lambda z: (1 + math.erf(z / math.sqrt(2))) / 2)
        for kind in list(KINDS)[1:]:
            each = draw(kind)
            x = np.sort(each, None).astype("f8")
            if kind.startswith("uniform"):
                self.assertTrue(x[0] >= 0 and x[-1] < 1)
            chances = normal(x) if kind.startswith("normal") else x
            self.assertLess(abs(chances - np.arange(len(x)) / len(x)).max(), 2 / math.sqrt(len(x)))
            self.assertLess(abs(np.corrcoef(each.T) - np.eye(8)).max(), 4.5 / math.sqrt(N))


if __name__ == "__main__":
    unittest.main()
