"""Arguments, lifetimes, events and sequences."""

import _thread
import array
import asyncio
import contextlib
import ctypes
import enum
import gc
import io
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import unittest
import weakref

import numpy as np
import yoke
from common import Case, opened
from yoke import Algorithm, Launch, Operation, Sequence, _native

SOURCE = """
#define I get_global_id(0)
typedef struct { float3 at; int id; struct { short a, b[2]; } more; } body;
kernel void saxpy(float a, global const float *x, global float *y) { y[I] += a * x[I]; }
kernel void add(global long *x, long more) { x[I] += more; }
kernel void step(global const long *in, global long *out, global const long *total) { out[I] = in[I] + *total; }
kernel void move(global body *all, body by) { all[I].at += by.at; all[I].id += by.more.b[1]; }
kernel void shift(global float3 *p, float3 by, half h, float2 z) { p[I] += by + (float)h + z.y; }
kernel void ids(global int *y, local int *room) {
    room[0] = get_local_size(0);
    y[get_global_linear_id()] = room[0] * 100 + get_global_id(1);
}
kernel void say(int n) { printf("%d é\\n", n); }
kernel void peek(global int *x) { x[0] = x[3]; }
kernel void mirror(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, s, (int2)(get_image_width(in) - at.x, at.y)));
}
"""
SLOW = "sim:rate=2K"


def program(selector="sim,cpu"):
    return opened(selector).compile(SOURCE)


class Tensor:
    """Another library's, which offers DLPack alone."""

    def __init__(self, inner):
        self.__dlpack__, self.__dlpack_device__ = inner.__dlpack__, inner.__dlpack_device__


class Arguments(Case):
    def test_arrays_pass_in_place(self):
        p, x = program(), np.float32([1, 2, 3, 4])
        for wrap in (lambda y: y, Tensor, memoryview, lambda y: y.reshape(2, 2), lambda y: y.view("c8")):
            for _ in range(2):  # the second takes the short way
                y = np.ones(4, "f4")
                p.run("saxpy", 4, 2, array.array("f", x), wrap(y))
                self.same(y, 1 + 2 * x)

    def test_strided_and_read_only_arrays_can_be_read(self):
        p, x, y = program(), np.arange(8, dtype="f4"), np.zeros(4, "f4")
        for given in (
            x[::-2],
            Tensor(x[::-2]),
            np.frombuffer(x[::-2].tobytes(), "f4"),
            np.asfortranarray(x[::-2].reshape(2, 2)),
        ):
            p.run("saxpy", 4, np.float32(1), given, y)
        self.same(y, 4 * x[::-2])

    def test_a_strided_copy_waits_for_started_launches(self):
        p, x, y = program(SLOW), np.zeros(200, "f4"), np.zeros(100, "f4")
        p.run_async("saxpy", 200, 3.0, np.ones(200, "f4"), x)
        p.run("saxpy", 100, 1.0, x[::2], y)
        self.same(y, np.full(100, 3, "f4"))

    def test_a_refusal_names_the_parameter(self):
        p, x = program(), np.zeros(4, "f4")
        p.run("saxpy", 4, 1.0, x, x)
        for pattern, y in {
            "contiguous": np.zeros(8, "f4")[::2],
            "const|read-only": np.frombuffer(x.tobytes(), "f4"),
            "array of double": np.zeros(4),
            "byte order": np.zeros(4, ">f4"),
            "neither numbers": np.zeros(4, object),
            "given a list": [0.0] * 4,
            "given a NoneType": None,
            "given a number": 3,
            "masked": np.ma.zeros(4, "f4"),
        }.items():
            with self.assertRaisesRegex(yoke.YokeError, pattern) as caught:
                p.run("saxpy", 4, 1.0, x, y)
            self.assertIn("'y'", str(caught.exception))
        for more in (2**63, 2**70, "1", None, x):
            with self.refused("parameter 'more' of kernel 'add'"):
                p.run("add", 1, np.zeros(1, "i8"), more)
        for items in (-1, 2.0, (1, 1, 1, 1), x):
            with self.refused("'items' must be"):
                p.run("saxpy", items, 1.0, x, x)
        with self.refused(r"takes 3 arguments \(a, x, y\)"):
            p.run("saxpy", 4, x, x)
        with self.refused("'locale' is not an option", TypeError):
            p.run("saxpy", 4, 1.0, x, x, locale=2)
        with self.refused(r"writes y\[4\]", yoke.YokeError):
            p.run("saxpy", 5, 1.0, np.zeros(5, "f4"), x)
        with self.refused("zero character"):
            p.run("saxpy\0", 4, 1.0, x, x)

    def test_records_are_structs(self):
        p = program()
        body = p.dtype("move", "all")
        bodies, by = np.zeros(3, body), np.zeros((), body)
        by["at"], by["more"]["b"] = [1, 2, 3, 0], [0, 7]
        p.run("move", 3, bodies, by)
        own = np.dtype([("at", "3f4"), ("pad", "f4"), ("id", "u4"), ("rest", "3i2"), ("unused", "V6")])
        p.run("move", 3, bodies.view(own), by[()])
        self.assertEqual((bodies["at"][2, :3].tolist(), bodies["id"].tolist()), ([2, 4, 6], [14] * 3))
        for wrong in ([("at", "3f4"), ("id", "i4"), ("more", "4i4")], [("at", "4f4"), ("id", "f4"), ("more", "6i2")]):
            with self.refused("'all' .* has the type body, whose dtype is"):
                p.run("move", 3, np.zeros(3, wrong), by)
        swap = opened("cpu").compile("typedef struct { float x, y; } p; kernel void k(global p *all) {}")
        with self.refused("'all'"):
            swap.run("k", 1, np.zeros(1, [("y", "f4"), ("x", "f4")]))

    def test_vectors_and_halves(self):
        p, points = program(), np.zeros((4, 4), "f4")
        p.run("shift", 4, points, (1, 2, 3), 0.5, 10j)
        self.same(points[3, :3], np.float32([11.5, 12.5, 13.5]))
        with self.refused("'p' .* fourth column"):
            p.run("shift", 3, np.zeros((4, 3), "f4"), (1, 2, 3), 0.5, 1j)

    def test_options_and_the_report(self):
        y = np.zeros((2, 4), "i4")
        program("sim,sim").run("ids", (4, 2), y, yoke.Local(1), local=(2, 1), offset=(0, 5), chunks=2)
        self.assertEqual(y.tolist(), [[205] * 4, [206] * 4])
        report = yoke.Report.last()
        self.assertEqual(([d.items for d in report.devices], report.classes), ([4, 4], {"y": "window"}))

    def test_images(self):
        p, pixels = program(), np.arange(2 * 3 * 4, dtype="u1").reshape(2, 3, 4)
        for out in (np.zeros_like(pixels), opened("sim,cpu").create_array(pixels.shape, "u1")):
            sampler = yoke.Sampler(yoke.Addressing.CLAMP_TO_EDGE)
            p.run("mirror", (3, 2), yoke.Image(pixels, normalized=True), sampler, yoke.Image(out, normalized=True))
            self.same(out, pixels[:, [2, 2, 1]])
        with self.refused("'out' .* read-only"):
            p.run("mirror", (1, 1), np.zeros((1, 1), "f4"), sampler, np.frombuffer(bytes(4), "f4").reshape(1, 1))

    def test_cuda_arrays_need_their_card(self):
        class OnCard:
            __cuda_array_interface__ = {"version": 3, "shape": (4,), "typestr": "<f4", "data": (4096, False)}

        with self.refused("CUDA|device memory|card", yoke.YokeError):
            program("sim").run("saxpy", 4, 1.0, OnCard(), OnCard())
        OnCard.__cuda_array_interface__["strides"] = (8,)
        with self.refused("'x' .* not contiguous"):
            program("sim").run("saxpy", 4, 1.0, OnCard(), OnCard())


class Messages(Case):
    def test_warnings_are_pythons(self):
        with self.assertWarnsRegex(yoke.YokeWarning, r"x\[3\]") as caught:
            program().run("peek", 1, np.zeros(2, "i4"))
        self.assertEqual(caught.filename, __file__)
        with self.assertWarnsRegex(yoke.YokeWarning, "-cl-misspelt"):
            opened("cpu").compile(SOURCE, opencl_options="-cl-misspelt")

    def test_compiling(self):
        with self.refused(r"mine:1:\d+: error", yoke.CompileError) as caught:
            opened("cpu").compile("kernel void k() { nothing; }", name="mine")
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).status, yoke.Status.COMPILE)
        y = np.zeros(1, "i4")
        opened("cpu").compile("kernel void k(global int *y) { *y = A + B; }", defines={"A": 4, "B": True}).run(
            "k", 1, y
        )
        self.assertEqual(y, 5)

    def test_printf_goes_to_pythons_output(self):
        with contextlib.redirect_stdout(io.StringIO()) as out:
            program().run("say", 1, 7)
        self.assertEqual(out.getvalue(), "7 é\n")

    def test_progress(self):
        seen, x = [], np.zeros(2000, "i8")
        program(SLOW).run("add", 200, x, 1, progress=seen.append, chunks=4)
        self.assertEqual(seen[-1], 1)
        with contextlib.redirect_stderr(io.StringIO()) as bar:
            program(SLOW).run("add", 2000, x, 1, progress=True, chunks=20)
        self.assertRegex(bar.getvalue(), r"(?s)\radd \[#+\.+\] \d\d%.*\r +\r\Z")
        with self.assertRaises(ZeroDivisionError):
            program(SLOW).run("add", 2000, x, 1, progress=lambda _: 1 / 0, chunks=20)

    @unittest.skipIf(sys.platform == "win32", "it needs a C compiler")
    def test_structs_and_enums_match_the_header(self):
        facts = []
        for name, kind in vars(_native).items():
            if name.startswith("yoke_"):
                for field, *_ in kind._fields_:
                    own, member = getattr(kind, field), field.rstrip("_")
                    facts.append(
                        f"offsetof({name}, {member}) == {own.offset} && sizeof((({name} *)0)->{member}) == {own.size}"
                    )
                facts.append(f"sizeof({name}) >= {ctypes.sizeof(kind)}")
            elif re.fullmatch(r"[A-Z][A-Z_\d]+", name) and type(kind) is int:
                facts.append(f"YOKE_{name} == {kind}")
        prefixes = {yoke.Status: "ERROR_", yoke.Operation: "", yoke.ChannelOrder: "ORDER_", yoke.Addressing: "ADDRESS_"}
        self.assertEqual(set(prefixes), {k for k in vars(yoke).values() if isinstance(k, enum.EnumMeta)})
        facts += [f"YOKE_{p * (m.name != 'OK')}{m.name} == {m.value}" for kind, p in prefixes.items() for m in kind]
        text = "#include <yoke.h>\n" + "".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts)
        include = os.path.join(os.path.dirname(__file__), "../../../include")
        subprocess.run(["cc", "-fsyntax-only", "-I", include, "-xc", "-"], input=text, text=True, check=True)


class Kept(Case):
    def test_elements(self):
        d = opened("sim,cpu")
        for dtype in ("i8", "c8"):
            expected = np.arange(12).astype(dtype).reshape(4, 3)
            kept, other = d.keep(expected), d.create_array((4, 3), dtype)
            for own in (kept, expected):
                own[1:3], own[-1] = 7, [1, 2, 3]
            kept.copy_to(other)
            self.same(other, expected)
            self.same(kept[2:][1], expected[3])
            self.same(kept[3:1], expected[3:1])
        with self.assertRaises(IndexError):
            kept[4]
        with self.refused("cannot be copied or pickled", TypeError):
            pickle.dumps(kept)

    def test_adopted_memory_comes_back(self):
        x = np.arange(5, dtype="i8")
        with opened("sim").adopt(x) as kept:
            program("sim").run_async("add", 5, kept, 10)
        self.assertEqual(x.tolist(), [10, 11, 12, 13, 14])

    def test_things_close_in_any_order(self):
        with yoke.open("sim") as d:
            p, kept = d.compile(SOURCE), d.keep(np.int64([1, 2]))
        p.run("add", 2, kept, 1)
        p.close()
        self.assertEqual(np.asarray(kept).tolist(), [2, 3])
        kept.close()
        for use in (lambda: d.sum([1]), lambda: p.run("say", 1, 1), kept.read):
            with self.refused("has been closed"):
                use()

    def test_the_collector_frees_a_cycle_in_order(self):
        x = np.zeros(3, "i8")
        cycle = [yoke.open("sim")]
        cycle += [cycle, cycle[0].adopt(x), cycle[0].compile(SOURCE)]
        cycle[3].run("add", 3, cycle[2], 4)
        del cycle
        for _ in range(3):
            gc.collect()
        self.assertEqual(x.tolist(), [4, 4, 4])


class Started(Case):
    def test_arrays_live_as_long_as_their_launches(self):
        x, y = np.ones(400, "f4"), np.zeros(400, "f4")
        seen = weakref.ref(x)
        program(SLOW).run_async("saxpy", 400, 2.0, x, y)
        del x
        gc.collect()
        self.assertTrue(seen() is not None or y.all())
        opened(SLOW).finish()
        self.same(y, np.full(400, 2, "f4"))
        self.assertIsNone(seen())

    def test_waiting_cancelling_and_failing(self):
        p, x = program(SLOW), np.zeros(100_000, "i8")
        event = p.run_async("add", len(x), x, 1)
        with self.assertRaises(TimeoutError):
            event.wait(0.01)
        event.cancel()
        for _ in range(2):
            with self.refused("cancelled", yoke.YokeError):
                event.wait()
        p.run_async("add", len(x), x, 1, time_limit=0.01)
        with self.refused("time limit", yoke.YokeError):
            opened(SLOW).finish()

        async def awaiting():
            return await p.run_async("add", 50, x, 1)

        self.assertEqual(asyncio.run(awaiting()).devices[0].items, 50)

    def test_other_threads_run_meanwhile_and_ctrl_c_cancels(self):
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts without it
        p, x = program(SLOW), np.zeros(1_000_000, "i8")
        kept = opened(SLOW).keep(x[:20])
        for work in (
            lambda: p.run("add", len(x), x, 1),
            lambda: p.run_async("add", len(x), x, 1).wait(),
            lambda: p.run_async("add", len(x), x, 1) and opened(SLOW).finish(),
            lambda: p.run(Sequence(10**6, Launch("add", 20, kept, 1))),
        ):
            with self.assertRaises(KeyboardInterrupt):
                threading.Timer(0.2, _thread.interrupt_main).start()
                work()
            self.assertEqual(x[-1], 0)
            p.run("add", 1, np.zeros(1, "i8"), 1)

    def test_threads_share_a_program(self):
        p, arrays = program(), [np.zeros(50, "i8") for _ in range(4)]
        threads = [threading.Thread(target=lambda x=x: [p.run("add", 50, x, 1) for _ in range(300)]) for x in arrays]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        self.assertTrue((np.array(arrays) == 300).all())

    def test_python_can_exit_during_a_launch(self):
        script = f"""
import numpy, yoke
yoke.open({SLOW!r}).compile({SOURCE!r}).run_async("add", 10**6, numpy.zeros(10**6, "i8"), 1, progress=lambda _: 0)"""
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=400)
        self.assertEqual((done.returncode, done.stderr), (0, b""))


class Sequences(Case):
    def run_steps(self, rounds, **options):
        d = opened("sim,cpu")
        a, b, total = d.keep(np.int64([1, 2, 3])), d.create_array(3, "i8"), d.create_array(1, "i8")
        steps = Algorithm(Operation.SUM, a, total), Launch("step", 3, a, b, total)
        self.sequence = Sequence(rounds, *steps, swaps=[(a, b)], **options)
        done = program().run(self.sequence)
        expected = np.int64([1, 2, 3])
        for _ in range(done):
            expected += expected.sum()
        self.same(b if done % 2 else a, expected)
        return done

    def test_algorithms_are_steps(self):
        self.assertEqual(self.run_steps(9), 9)
        self.assertIn("out", self.sequence.report.classes)

    def test_rows_that_would_not_swap_are_refused(self):
        keys, a, b = (opened("sim,cpu").create_array(shape, "i4") for shape in (3, (3, 2), (3, 2)))
        with self.refused("'values' that swap"):
            program().run(Sequence(2, Algorithm(Operation.SORT, keys, a), swaps=[(a, b)]))

    def test_a_callback_stops_it(self):
        self.assertEqual(self.run_steps(9, after_round=lambda done: done < 4), 4)
        self.assertEqual(self.run_steps(3, after_round=lambda done: None), 3)


if __name__ == "__main__":
    unittest.main()
