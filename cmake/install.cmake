include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/yoke)

set_target_properties(yoke_static PROPERTIES EXPORT_NAME static)
set_target_properties(yoke_command PROPERTIES EXPORT_NAME command)
install(TARGETS yoke yoke_static yoke_command EXPORT yoke-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT yoke-targets NAMESPACE yoke:: DESTINATION ${package_folder})
write_basic_package_version_file(yoke-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/yoke-config.cmake cmake/yoke_add_kernels.cmake ${CMAKE_CURRENT_BINARY_DIR}/yoke-config-version.cmake
        DESTINATION ${package_folder})
