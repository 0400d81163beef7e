# What `cmake --install` gives.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME core)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/yoke)

set_target_properties(yoke_command PROPERTIES EXPORT_NAME command)
install(TARGETS yoke yoke_command EXPORT yoke-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE PATTERN yoke_mpi.h EXCLUDE)
include(cmake/install_${system}.cmake)

install(EXPORT yoke-targets NAMESPACE yoke:: DESTINATION ${package_folder})
write_basic_package_version_file(yoke-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/yoke-config.cmake cmake/yoke_add_kernels.cmake ${PROJECT_BINARY_DIR}/yoke-config-version.cmake
        DESTINATION ${package_folder})
