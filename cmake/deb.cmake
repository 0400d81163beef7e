# CPack makes yoke.deb, and two more beside it, so that only those who want MPI or a new OpenCL platform get them.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The Yoke authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/deb/shrink.cmake")
set(CPACK_YOKE_STRIP "${CMAKE_STRIP}")

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PROJECT_BINARY_DIR}")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_LIST_DIR}/deb/triggers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_CORE_PACKAGE_NAME yoke)
if(NOT YOKE_IS_X86_64)
  set(CPACK_DEBIAN_CORE_PACKAGE_RECOMMENDS "gcc | clang, libc6-dev")
endif()
set(CPACK_DEBIAN_CORE_PACKAGE_SUGGESTS "ocl-icd-libopencl1, opencl-icd, yoke-mpi")
set(CPACK_DEBIAN_CORE_DESCRIPTION
    "Yoke works out which part of each array a part of the launch touches, moves
only that, and gives each device as much work as ends the launch soonest.
This package has the C library, its headers and the yoke command.")

set(CPACK_DEBIAN_MPI_PACKAGE_NAME yoke-mpi)
# It uses the core library's private symbols.
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "yoke (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_PACKAGE_RECOMMENDS "mpi-default-bin, mpi-default-dev")
set(CPACK_DEBIAN_MPI_DESCRIPTION "This package spreads a launch over the ranks of an MPI job.")

set(CPACK_DEBIAN_ICD_PACKAGE_NAME yoke-opencl-icd)
set(CPACK_DEBIAN_ICD_PACKAGE_DEPENDS "yoke (= ${PROJECT_VERSION}), ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_ICD_DESCRIPTION "This package shows Yoke to every OpenCL program, as one more platform.")

include(CPack)
