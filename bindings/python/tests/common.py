import functools
import os
import unittest
import warnings

import numpy as np
import yoke

NUMBERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
SEEDS = int(os.environ.get("SEEDS", 40))

opened = functools.cache(yoke.open)


@functools.cache
def real_devices():
    """Yoke's own CPU device, each GPU, and each OpenCL driver."""
    found = [device.id for device in opened("all")]
    try:
        return list(dict.fromkeys(found + [device.id for device in opened("opencl")]))
    except yoke.YokeError:
        return found


def gpus():
    return [device.id for device in opened("all") if device.kind == "gpu"]


class Case(unittest.TestCase):
    def setUp(self):
        caught = warnings.catch_warnings()
        caught.__enter__()
        self.addCleanup(caught.__exit__, None, None, None)
        warnings.simplefilter("error", yoke.YokeWarning)

    def same(self, got, expected):
        """In type, shape and bits."""
        got, expected = np.asarray(got), np.asarray(expected)
        self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
        if got.tobytes() != expected.tobytes():
            np.testing.assert_array_equal(got, expected)
            self.fail("the values are equal, but their bits are not")

    def refused(self, pattern, kind=yoke.ArgumentError):
        return self.assertRaisesRegex(kind, pattern)
