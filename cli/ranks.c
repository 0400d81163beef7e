/* yoke run --mpi. MPI is loaded only then, so the command starts on a machine without it. */
#include "command.h"

yoke_status join_ranks(const command *c, yoke_cluster **cluster, bool *is_root) {
    void *library;
    TRY(open_mpi_library(&library));
    transport (*start_world)(void) = (transport(*)(void))os_library_symbol(library, "yoke_private_world");
    if (!start_world) return fail(YOKE_ERROR_NO_DEVICE, "'%s' is of another version of Yoke", os_library_path(library));
    transport world = start_world();
    *is_root = !world.rank;
    return (*cluster = yoke_private_cluster_open(world, c->devices)) ? YOKE_OK : yoke_error_status();
}
