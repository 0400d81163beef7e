"""How `yoke run` reads and writes its users' files and numbers."""

import io
import os
import subprocess
import unittest
import zipfile

import numpy as np
from test_command import BUILD, InFolder

TYPES = """
typedef struct { float a, b; } pair;
typedef struct { char tag; float3 at; int id; } body;
typedef struct { pair ends[2]; char name[4]; union { int whole; float real; }; } edge;
typedef struct __attribute__((aligned(16))) { float a, b, c; } padded;
"""
PNG = b"\x89PNG\r\n\x1a\n" + bytes(8)
TWELVE = np.arange(12).reshape(3, 4)


class WithKernel(InFolder):
    def launch(self, params, body, *args, items=1, **options):
        (self.folder / "k.cl").write_text(f"{TYPES}kernel void k({params}) {{ int i = get_global_id(0); {body}; }}")
        return self.call("yoke", "run", "k.cl", "k", "--global", str(items), "--devices", "cpu", *args, **options)

    def give(self, kind, given, *args, body="", **options):
        """Passes an array, or else a VALUE, as x."""
        if not isinstance(given, str):
            np.save(self.folder / "x.npy", given)
            given = "x.npy"
        return self.launch(f"global {kind} *x", body, f"x={given}", *args, **options)

    def through(self, kind, given, **options):
        self.give(kind, given, "--save", "x=out.npy", **options)
        return np.load(self.folder / "out.npy")

    def memory(self, kind, given, dtype):
        """What the kernel gets."""
        self.give(kind, given, "--save", "x=out.bin")
        return np.fromfile(self.folder / "out.bin", dtype).tolist()

    def check(self, found, expected, dtype):
        self.assertEqual((found.dtype, found.shape), (np.dtype(dtype), np.shape(expected)))
        np.testing.assert_array_equal(found, expected)

    def check_quiet(self):
        self.assertNotIn("warning", self.summary)


class Numbers(WithKernel):
    def test_any_order_and_type_arrives_in_c_order(self):
        cube = np.arange(24).reshape(2, 3, 4)
        for dtype in ("f4", ">f4", "f8", ">f8", "f2", "i8", ">i2", "u1", "i1", ">u8"):
            for order in "CF":
                with self.subTest(dtype=dtype, order=order):
                    found = self.through("float", cube.astype(dtype, order), body="x[i] += 100 * i", items=24)
                    self.check(found, cube * 101, "f4")
                    self.check_quiet()

    def test_whole_numbers_keep_every_bit(self):
        self.check(self.through("int", np.int64([-(2**31), 2**31 - 1])), [-(2**31), 2**31 - 1], "i4")
        self.check(self.through("long", np.array([2**63 - 1, -1], ">i8")), [2**63 - 1, -1], "i8")
        self.check(self.through("short", np.float64([-3, 4])), [-3, 4], "i2")

    def test_a_value_that_does_not_fit_is_named(self):
        for kind, given, message in [
            ("int", np.int64([[0, 1], [2**31, 3]]), "x[1, 0] is 2147483648 in 'x.npy', which int cannot hold"),
            ("uchar", np.int64([0, -1]), "x[1] is -1"),
            ("float", np.float64([np.inf, np.nan, 1e39]), "x[2] is 1e+39"),
            ("int", np.float32([1, 0.1]), "x[1] is 0.1 in"),
            ("int", np.float64([np.nan]), "x[0] is nan"),
            ("half", np.float32([65519, 65520]), "x[1] is 65520"),
            ("int", np.complex64([1]), "complex"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.give(kind, given, status=2))

    def test_halves_round_as_numpy_does(self):
        halves = np.arange(2**16, dtype="u2").view("f2")
        self.check(self.through("float", halves), halves, "f4")
        finite = np.sort(halves[np.isfinite(halves)].astype("f8"))
        ties = (finite[1:] + finite[:-1]) / 2
        reals = np.concatenate([finite, ties, np.nextafter(ties, 0), [np.inf, np.nan]])
        self.check(self.through("half", reals), reals.astype("f2"), "f2")

    def test_bits_pass_where_the_size_is_the_same(self):
        self.assertEqual(self.memory("half", np.uint16([0x3C00]), "f2"), [1])
        self.check(self.through("int", np.uint32([1, 2**32 - 1])), [1, 2**32 - 1], "u4")
        self.assertIn("warning: x[1] is 4294967295", self.summary)
        self.check(self.through("void", np.array([1.5], ">f8")), [1.5], "f8")

    def test_bools_and_complex_numbers(self):
        self.check(self.through("int", np.array([True, False])), [1, 0], "i4")
        self.check(self.through("uchar", np.array([True, False])), [True, False], "?")
        self.check(self.through("uchar", np.array([True, False]), body="x[0] = 7"), [7, 0], "u1")
        self.check(self.through("float2", np.array([1 + 2j], ">c16"), body="x[0] = x[0].yx"), [2 + 1j], "c8")

    def test_one_value_comes_from_a_file(self):
        for kind, given, total in [
            ("float", np.float64(2.5), "s"),
            ("int", np.array(2, ">i8"), "s + 0.5f"),
            ("float3", np.float64([0, 2, 0.5]), "s.y + s.z"),
            ("pair", np.array((0.5, 2), [("b", "f8"), ("a", "i2")]), "s.a + s.b"),
            ("pair", np.float32([2, 0.5]), "s.a + s.b"),
        ]:
            np.save(self.folder / "s.npy", given)
            self.assertEqual(self.launch(f"{kind} s", f'printf("%.1f", {total})', "s=s.npy"), "2.5")
        self.assertIn("'s' is one float", self.launch("float s", "", "s=s.npy", status=2))
        np.save(self.folder / "s.npy", 300)
        self.assertIn("s is 300 in 's.npy'", self.launch("uchar s", "", "s=s.npy", status=2))

    def test_empty_and_0_d_arrays_keep_their_shape(self):
        self.check(self.through("float", np.float64(3)), 3, "f4")
        self.check(self.through("float3", np.zeros((0, 3), order="F")), np.zeros((0, 3)), "f4")

    def test_an_image_takes_doubles(self):
        np.save(self.folder / "in.npy", np.asfortranarray(TWELVE, "f8"))
        body = 'printf("%g", read_imagef(in, (int2)(1, 2)).x)'
        self.assertEqual(self.launch("read_only image2d_t in", body, "in=in.npy"), "9")


class Vectors(WithKernel):
    def test_a_row_of_three_is_one_vector(self):
        points = np.arange(36).reshape(12, 3)
        for kind, dtype, given in [
            ("float3", "f4", points.astype("f4")),
            ("uchar3", "u1", points.reshape(2, 6, 3)),
            ("double3", "f8", np.asfortranarray(points[:5])),
        ]:
            found = self.through(kind, given, body="x[i] = x[i].zyx", items=given.size // 3)
            self.check(found, given[..., ::-1], dtype)
            self.check_quiet()

    def test_four_numbers_for_each_still_work(self):
        self.check(self.through("int3", TWELVE, body="x[i].x = x[i].z", items=3)[:, 0], [2, 6, 10], "i4")
        self.check_quiet()
        for flat, warns in [(np.arange(8), False), (np.tile([1, 2, 3, 0], 3), False), (np.arange(12), True)]:
            self.assertEqual(self.memory("int3", flat, "i4"), flat.tolist())
            self.assertEqual("warning" in self.summary, warns)
        self.assertIn("(N, 3)", self.give("int3", np.arange(9), status=2))

    def test_a_c_array_of_three_has_no_padding(self):
        np.save(self.folder / "x.npy", TWELVE.reshape(4, 3))
        self.assertEqual(self.launch("global int (*x)[3]", 'printf("%d", x[2][1])', "x=x.npy"), "7")

    def test_rows_that_are_not_vectors_get_a_warning(self):
        self.give("float4", np.zeros((4, 3)))
        self.assertIn("warning: 'x.npy' has rows of 3", self.summary)
        self.launch("global float *x, global float3 *y", "", "x=x.npy", "y=same:x")
        self.assertIn("warning: 'y' shares", self.summary)


class Records(WithKernel):
    def test_fields_go_by_name_and_keep_their_dtype(self):
        fields = [("tag", "i1"), ("at", "f4", 3), ("id", "i4")]
        for dtype in [
            np.dtype(fields),
            np.dtype(fields[::-1], align=True),
            np.dtype([("id", ">i8"), ("größe π", "U2"), (("a title", "at"), ">f8", 3), ("tag", "u2")]),
        ]:
            with self.subTest(dtype):
                given = np.ones((2, 2), dtype, order="F")
                given["at"], given["id"] = TWELVE.reshape(2, 2, 3), [[5, 6], [7, 8]]
                expected = given.copy()
                expected["id"], expected["at"][..., 0] = [[107, 111], [115, 119]], -1
                body = "x[i].id += 100 * x[i].tag + x[i].at.z; x[i].at.x = -1"
                self.check(self.through("body", given, body=body, items=4), expected, dtype)
                self.check_quiet()

    def test_nested_structs_strings_and_unions(self):
        dtype = [("real", "f4"), ("name", "S4"), ("ends", [("b", "f4"), ("a", "f4")], 2)]
        given = np.array([(0.5, b"abc", [(1, 2), (3, 4)])], dtype)
        body = 'printf("%g %c %g", x->real, x->name[1], x->ends[1].a)'
        self.assertEqual(self.give("edge", given, body=body), "0.5 b 4")
        self.assertIn("no field 'whole'", self.give("edge", np.zeros(1, dtype[1:]), status=2))

    def test_other_names_go_in_order(self):
        self.assertEqual(self.memory("pair", np.array([(1, 2)], "f8,f4"), "f4"), [1, 2])
        self.check_quiet()
        self.assertEqual(self.memory("pair", np.array([(1, 2)], [("x", "f4"), ("y", "f4")]), "f4"), [1, 2])
        self.assertIn("taken in order", self.summary)
        self.assertEqual(self.memory("int3", np.array([(1, 2, 3)], [(n, "i4") for n in "zyx"]), "i4"), [3, 2, 1, 0])

    def test_what_does_not_match_is_refused(self):
        for kind, given, message in [
            ("pair", np.zeros(1, [("b", "f4"), ("c", "f4")]), "no field 'a'"),
            ("pair", np.zeros(1, [("B", "f4"), ("A", "f4")]), "no field 'a'"),
            ("pair", np.zeros(1, [("a", "f4", 2), ("b", "f4")]), "holds 2 of float"),
            ("pair", np.zeros(1, [("a", "S4"), ("b", "f4")]), "holds 4 of bytes"),
            ("pair", np.array([(0, 0), (0, 1e99)], [("a", "f4"), ("b", "f8")]), "x[1].b is 1e+99"),
            ("pair", np.zeros((2, 3)), "(N, 2)"),
            ("body", np.zeros((2, 6)), "Save records"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.give(kind, given, status=2))

    def test_a_result_that_its_field_cannot_hold_is_not_saved(self):
        given = np.zeros(1, [("a", "i1"), ("b", "f4")])
        self.assertIn("x[0].a became 300", self.give("pair", given, "--save", "x=o.npy", body="x->a = 300", status=1))
        self.assertFalse((self.folder / "o.npy").exists())

    def test_rows_of_numbers_fill_equal_members(self):
        for kind, width in (("pair", 2), ("padded", 3)):
            rows = TWELVE.reshape(-1, width)
            expected = np.hstack([rows[:, 1:2], rows[:, 1:]])
            self.check(self.through(kind, rows, body="x[i].a = x[i].b", items=len(rows)), expected, "f4")

    def test_bytes_stay_bytes(self):
        self.assertEqual(self.memory("pair", np.float32([[1, 2], [3, 4]]).view("u1"), "f4"), [1, 2, 3, 4])
        self.check_quiet()

    def test_records_that_cannot_be_checked_get_a_warning(self):
        self.assertEqual(self.memory("void", np.array([(1, 2)], "i4,i4"), "i4"), [1, 2])
        self.assertIn("unchecked", self.summary)
        self.assertIn("big-endian", self.give("void", np.zeros(1, ">i4,i4"), status=2))


class Contents(WithKernel):
    def test_archives(self):
        for save in (np.savez, np.savez_compressed):
            save(self.folder / "one.npz", TWELVE)
            save(self.folder / "a:b.npz", a=[1], x=[2], b=np.arange(100_000))
            save(self.folder / "two.npz", a=[1], b=[2])
            self.check(self.through("int", "one.npz"), TWELVE, "i4")
            self.check(self.through("int", "a:b.npz"), [2], "i4")
            self.check(self.through("int", "a:b.npz:b"), np.arange(100_000), "i4")
            self.assertIn("a, b. Choose one with x=two.npz:NAME", self.give("int", "two.npz", status=2))
            self.assertIn("no array 'c'. It has: a, b.", self.give("int", "two.npz:c", status=2))

    def test_damaged_archives(self):
        np.savez(self.folder / "x.npz", np.frombuffer(b"precious", "u1"))
        whole = (self.folder / "x.npz").read_bytes()
        for content, message in [(whole[:-30], "not a whole .npz"), (whole.replace(b"precious", b"previous"), "CRC")]:
            (self.folder / "x.npz").write_bytes(content)
            self.assertIn(message, self.give("int", "x.npz", status=1))

    def test_the_content_decides(self):
        for write in (np.save, np.savez, lambda file, array: file.write(array.tobytes())):
            for name in ("x.bin", "x.raw", "x.dat", "x.weights", "x"):
                with open(self.folder / name, "wb") as file:
                    write(file, np.int32([1, 2]))
                self.check(self.through("int", name), [1, 2], "i4")
                self.check_quiet()

    def test_text_and_pictures_are_not_numbers(self):
        for name, content in [
            ("x.csv", b"1,2\n3,4\n"),
            ("x.dat", "1 2 # µm\n".encode()),
            ("x.out", "1 2\r\n".encode("utf-16")),
            ("x", PNG),
            ("x.img", b"P5\n2 2\n255\n\0\1\2\3"),
            ("x.jpg", bytes(8)),
        ]:
            with self.subTest(name):
                (self.folder / name).write_bytes(content)
                self.assertIn(f"x=raw:{name}", self.give("uchar", name, status=1))
                self.assertEqual(bytes(self.memory("uchar", f"raw:{name}", "u1")), content)
                self.check_quiet()
        (self.folder / "x.bin").write_bytes(PNG)
        self.assertEqual(bytes(self.memory("uchar", "x.bin", "u1")), PNG)
        self.assertIn("warning: 'x.bin' looks like a PNG", self.summary)

    def test_pipes_carry_npy(self):
        self.give("int", TWELVE)
        command = [BUILD / "yoke", "run", "k.cl", "k", "--global", "1", "x=/dev/stdin", "--save", "x=/dev/stdout"]
        given = (self.folder / "x.npy").read_bytes()
        done = subprocess.run(command, cwd=self.folder, input=given, capture_output=True, check=True)
        self.check(np.load(io.BytesIO(done.stdout)), TWELVE, "i4")


class Saving(WithKernel):
    def saved(self, kind, given, name):
        self.give(kind, given, "--save", f"x={name}")
        return (self.folder / name).read_bytes()

    def test_text(self):
        for kind, given, name, expected in [
            ("float", np.float32([[0.1, 2], [np.nan, -np.inf]]), "o.csv", b"0.1,2\nnan,-inf\n"),
            ("ulong", np.uint64([2**64 - 1, 0]), "o.TXT", b"18446744073709551615\n0\n"),
            ("char2", "range:-1:2", "o.tsv", b"-1\t0\n1\t2\n"),
            ("int3", TWELVE[:2, :3], "o.txt", b"0 1 2\n4 5 6\n"),
            ("body", "zeros:1", "o.csv", b"0,0,0,0,0,0\n"),
            ("pair", np.array([(1, 2)], [("b", "f4"), ("a", "f4")]), "o.csv", b"2,1\n"),
        ]:
            self.assertEqual(self.saved(kind, given, name), expected)
        self.assertIn("cannot be text", self.give("void", "zeros:4", "--save", "x=o.csv", status=2))

    def test_text_loses_nothing(self):
        for kind, dtype in (("float", "f4"), ("double", "f8")):
            reals = np.frombuffer(np.random.default_rng(1).bytes(8000), dtype)
            self.check(np.loadtxt(io.BytesIO(self.saved(kind, reals, "o.txt")), dtype), reals, dtype)

    def test_an_archive_holds_several(self):
        np.save(self.folder / "x.npy", TWELVE)
        saves = ["--save", "x=o.npz", "--save", "y=./o.npz:result", "--save", "z=o.npz"]
        params = "global int *x, global float *y, global int *z"
        self.launch(params, "y[0] = 5", "x=x.npy", "y=zeros:1", "z=zeros:0", *saves)
        self.assertIsNone(zipfile.ZipFile(self.folder / "o.npz").testzip())
        with np.load(self.folder / "o.npz") as archive:
            self.assertEqual(archive.files, ["x", "result", "z"])
            self.check(archive["x"], TWELVE, "i4")
            self.check(archive["result"], [5], "f4")
        self.assertIn("two arrays named 'x'", self.give("int", "x.npy", *saves[:2], *saves[:2], status=2))

    def test_other_names(self):
        for name in ("o.bin", "o.BIN", "o.raw", "o.f32", "o.weights"):
            self.assertEqual(self.saved("int", "range:1:2", name), np.int32([1, 2]).tobytes())
            self.assertEqual("warning" in self.summary, name == "o.weights")
        for name in ("o", "step_0.5", "tmp.Xy12ab34CD", "o.npy.part"):
            self.check(np.load(io.BytesIO(self.saved("int", "range:1:2", name))), [1, 2], "i4")

    def test_a_format_that_cannot_be_written_is_refused_before_the_launch(self):
        for name in ("o.png", "o.JPG", "o.json", "o.h5", "o.npy.gz"):
            self.assertRegex(self.give("int", "zeros:1", "--save", f"x={name}", status=2), "^yoke: --save cannot write")
            self.assertFalse((self.folder / name).exists())
        self.give("int", "zeros:1", "--report", "r.csv")
        self.assertIn("warning: --report writes JSON", self.summary)

    def test_a_full_disk_fails_each_format(self):
        for name in ("full.csv", "full.npz"):
            os.symlink("/dev/full", self.folder / name)
            self.assertIn(f"cannot write '{name}'", self.give("int", "zeros:1", "--save", f"x={name}", status=1))


class Commas(WithKernel):
    ADVICE = "If its commas group thousands"

    def test_thousands_are_refused(self):
        for items, args in [
            *((items, []) for items in ("1,000,000", "1,000,500", "1,024", "10,00,000", "1,000,000,000")),
            ("8", ["--local", "1,000"]),
            ("8", ["--offset", "1,500"]),
            ("1,500", ["--local", "4"]),
            *(("8", [option, "1,000"]) for option in ("--chunks", "--repeat", "--shared")),
        ]:
            with self.subTest(items=items, args=args):
                self.assertIn(self.ADVICE, self.give("int", "zeros:1", *args, items=items, status=2))
        for given in ("zeros:1,000", "random:1,500", "range:0:1,000"):
            self.assertIn(self.ADVICE, self.give("int", given, status=2))
        self.assertIn(self.ADVICE, self.launch("int n", "", "n=1,500", status=2))

    def test_what_may_be_meant_runs_with_a_warning(self):
        for items, body, message in [
            ("0", "", "no item runs"),
            ("4,0", "i = get_global_id(1)", "no item runs"),
            ("65,536", "", f"uses 1, so several items do the same work. {self.ADVICE}"),
            ("2,2,2", "i = get_global_id(1)", "gives 3 dimensions, but kernel 'k' uses 2"),
            ("1,024", "i = get_global_id(1)", self.ADVICE),
        ]:
            self.give("int", "zeros:1", body=body, items=items)
            self.assertRegex(self.summary, f"warning: .*{message}")
        self.launch("int2 v", "", "v=1,000")
        self.assertIn(self.ADVICE, self.summary)

    def test_dimensions_that_are_used_get_none(self):
        for items, body in [
            ("8,1,1", ""),
            ("100,100", "i = get_global_id(1)"),
            ("2,2", "if (i) i = get_local_id(1)"),
            ("2,2,2", "for (int d = 0; d < 3; d++) i += get_global_id(d)"),
        ]:
            self.give("int", "zeros:1", body=body, items=items)
            self.check_quiet()

    def test_each_lane_has_its_own_base(self):
        self.assertEqual(self.launch("int2 v", 'printf("%d %d", v.x, v.y)', "v=10,0x10"), "10 16")


if __name__ == "__main__":
    unittest.main()
