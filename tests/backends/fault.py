"""fault.py DEVICE: a wild pointer on that device, then more work. A fault lasts, so this has a process of its own."""

import sys

import numpy as np
from command import SAXPY
from library import Context, Program, Range, YokeError, last_report

KERNEL_ERROR = 10
WILD = "kernel void wild(global const long *at, global int *y) { y[at[get_global_id(0)]] = 1; }"


def check_saxpy(program, **options):
    x, y = np.arange(1000, dtype="f4"), np.ones(1000, "f4")
    program.bind("saxpy", Range([1000]), [np.float32(2), x, y], **options)()
    np.testing.assert_array_equal(y, 2 * x + 1)
    assert last_report().devices[1].contents.items == 1000


selector = f"{sys.argv[1]},cpu"
with Context(selector) as context, Program(context, SAXPY + WILD) as program:
    try:
        # The one chunk goes to the first device. On the CPU it would kill the process.
        program.bind("wild", Range([64]), [np.full(64, 1 << 42), np.zeros(64, "i4")], chunks=1)()
        sys.exit("the wild pointer was a success")
    except YokeError as error:
        assert error.status == KERNEL_ERROR, error
        print(error)
    check_saxpy(program, devices="cpu")
    check_saxpy(program, chunks=2)
with Context(selector) as context, Program(context, SAXPY) as program:
    if sys.argv[1].startswith("cuda"):  # OpenCL may recover with its new context
        check_saxpy(program, chunks=2)
