/* yoke run --mpi. MPI is loaded only then, so the command starts on a machine without it. */
#include <dlfcn.h>

#include "command.h"

yoke_status join_ranks(const command *c, yoke_cluster **cluster, bool *is_root) {
    /* Open MPI's plug-ins look for its symbols among the process's own. */
    void *library = dlopen("libyoke_mpi.so.0", RTLD_NOW | RTLD_GLOBAL);
    transport (*start_world)(void) = library ? (transport(*)(void))dlsym(library, "yoke_private_world") : NULL;
    if (!start_world)
        return fail(YOKE_ERROR_NO_DEVICE,
                    "--mpi needs MPI, and libyoke_mpi from the package yoke-mpi or a build beside MPI: %s", dlerror());
    transport world = start_world();
    *is_root = !world.rank;
    return (*cluster = yoke_private_cluster_open(world, c->devices)) ? YOKE_OK : yoke_error_status();
}
