"""A scratch folder with the README's program, and ways to put Yoke beside it."""

from blocks import block_with
from scratch import BUILD, InScratch

PRINTED = "12 24 36\n"
# Ranks on one machine, over shared memory.
LOCAL_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}
HAS_MPI = (BUILD / "libyoke_mpi.so").exists()


class WithApp(InScratch):
    def setUp(self):
        super().setUp()
        self.write("app.c", block_with("README.md", "int main").text)

    def install(self, prefix, *options):
        """Returns the folder of the libraries."""
        self.call("cmake", "--install", BUILD, "--prefix", prefix, *options)
        return self.libraries_in(prefix)

    def libraries_in(self, prefix):
        return next((self.folder / prefix).rglob("libyoke.so")).parent
