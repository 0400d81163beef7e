"""Ranks on one machine, over shared memory."""

import json
import os
import shutil
import unittest

import numpy as np
from command import WithCommand
from library import BUILD

MPIRUN = [shutil.which("mpirun"), "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-q"]
LOCAL = {"OMPI_MCA_btl": "self,vader", "OMPI_MCA_pml": "ob1", "OMPI_MCA_oob_tcp_if_include": "lo"}
YOKE = BUILD.resolve() / "yoke"
SAXPY = ["run", "k.cl", "saxpy", "--global", "9000", "--chunks", "6", "a=2", "x=range:0:9000", "y=zeros:9000", "--mpi"]
SAVES = ["--save", "y=out.npy", "--report", "report.json"]


class Ranks(WithCommand):
    def mpirun(self, *args, **options):
        return self.execute(*MPIRUN, *args, **LOCAL, **options)

    def report(self):
        return json.loads((self.folder / "report.json").read_text())

    def test_the_library(self):
        self.mpirun("-n", "3", BUILD.resolve() / "tests/cluster/test_mpi")

    def test_the_example(self):
        self.assertIn("has 685 steps", self.mpirun("-n", "2", BUILD.resolve() / "examples/cluster"))

    def test_only_the_root_has_the_files(self):
        (self.folder / "elsewhere").mkdir()
        args = [YOKE, *SAXPY, *SAVES, "--devices", "sim,cpu", "--repeat", "2"]
        self.mpirun("-n", "1", *args, ":", "-n", "2", "-wdir", self.folder / "elsewhere", *args)
        np.testing.assert_array_equal(np.load(self.folder / "out.npy"), 4 * np.arange(9000))
        self.assertEqual([device["rank"] for device in self.report()["devices"]], [0, 0, 1, 1, 2, 2])
        self.assertEqual([rank["bytes_up"] for rank in self.report()["ranks"]], [8 * 1500] * 2)
        self.assertEqual(os.listdir(self.folder / "elsewhere"), [])

    def test_each_rank_has_its_own_trace(self):
        self.mpirun("-n", "3", YOKE, *SAXPY, "--devices", "cpu", "--trace", "t.json")
        self.mpirun("-n", "3", YOKE, *SAXPY, "--devices", "cpu", YOKE_TRACE="u")
        for names in (["t.json", "t.rank1.json", "t.rank2.json"], ["u", "u.rank1", "u.rank2"]):
            traces = [json.loads((self.folder / name).read_text())["traceEvents"] for name in names]
            items = [sum(e["args"]["items"] for e in events if e.get("cat") == "kernel") for events in traces]
            self.assertEqual(items, [9000, items[1], 6000 - items[1]])

    def test_errors_are_told_once(self):
        self.assertEqual(self.mpirun("-n", "3", YOKE, *SAXPY, "z=1", status=2).count("no parameter 'z'"), 1)
        broken = ["-n", "1", "env", "YOKE_CC=false", "YOKE_CACHE=off", "OCL_ICD_VENDORS=/nowhere", YOKE, *SAXPY]
        said = self.mpirun("-n", "2", YOKE, *SAXPY, ":", *broken, status=1, YOKE_DEVICES="cpu")
        self.assertRegex(said, r"(?s)false failed.*\(on rank 2\)")

    def test_two_cards_go_to_two_ranks(self):
        mock = f"{BUILD.resolve()}/tests/backends:{os.environ.get('LD_LIBRARY_PATH', '')}"
        self.mpirun("-n", "3", YOKE, *SAXPY, *SAVES, "--devices", "cuda,cpu", "--global", "1", LD_LIBRARY_PATH=mock)
        cards = [device["rank"] for device in self.report()["devices"] if "Mock" in device["name"]]
        self.assertEqual(cards, [0, 1])

    def test_the_command_does_not_link_mpi(self):
        self.assertNotIn("mpi", self.execute(shutil.which("ldd"), YOKE))
        shutil.copy(YOKE, self.folder)
        self.assertIn("--mpi needs MPI", self.execute(self.folder / "yoke", *SAXPY, status=1))


if __name__ == "__main__":
    unittest.main()
