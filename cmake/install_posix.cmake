# What is installed on Linux alone. The components are `core` and `mpi`, and `icd` for those who ask for it.

# A .pc file finds the rest from where it lies, so the prefix may be chosen at install time, or moved.
function(install_pc name component)
  foreach(folder IN ITEMS LIBDIR INCLUDEDIR)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${folder} BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
               OUTPUT_VARIABLE to_${folder})
  endforeach()
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT ${component})
endfunction()

# The command loads libyoke_mpi by name.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE to_libraries)
set_target_properties(yoke_command PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries})
set_target_properties(yoke_static PROPERTIES EXPORT_NAME static)
install(TARGETS yoke_static EXPORT yoke-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS yoke_opencl LIBRARY NAMELINK_SKIP)
install(DIRECTORY ${platform_folder} DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES ${platform_folder}/yoke.icd DESTINATION /etc/OpenCL/vendors COMPONENT icd EXCLUDE_FROM_ALL)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/yoke-opencl-icd RENAME copyright COMPONENT icd
        EXCLUDE_FROM_ALL)
install(FILES docs/yoke.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/yoke RENAME copyright)
install_pc(yoke core)

if(TARGET yoke_mpi)
  set_target_properties(yoke_mpi PROPERTIES EXPORT_NAME mpi INSTALL_RPATH $ORIGIN)
  install(TARGETS yoke_mpi EXPORT yoke-mpi-targets COMPONENT mpi)
  install(EXPORT yoke-mpi-targets NAMESPACE yoke:: DESTINATION ${package_folder} COMPONENT mpi)
  install(FILES include/yoke_mpi.h TYPE INCLUDE COMPONENT mpi)
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/yoke-mpi RENAME copyright COMPONENT mpi)
  install_pc(yoke-mpi mpi)
endif()
