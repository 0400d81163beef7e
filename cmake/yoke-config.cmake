include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/yoke-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/yoke_add_kernels.cmake")

if(mpi IN_LIST yoke_FIND_COMPONENTS)
  find_dependency(MPI COMPONENTS C)
  include("${CMAKE_CURRENT_LIST_DIR}/yoke-mpi-targets.cmake")
endif()
