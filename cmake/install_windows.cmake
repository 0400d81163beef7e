# What is installed on Windows alone.

# MSVC's linker misreads the import libraries that GNU's makes.
find_program(LLVM_DLLTOOL llvm-dlltool REQUIRED)
target_link_options(yoke PRIVATE LINKER:--output-def,${PROJECT_BINARY_DIR}/yoke.def)
add_custom_command(TARGET yoke POST_BUILD COMMAND ${LLVM_DLLTOOL} -m i386:x86-64 -D yoke.dll -d yoke.def -l yoke.lib
                   BYPRODUCTS yoke.lib VERBATIM)
install(FILES ${PROJECT_BINARY_DIR}/yoke.lib TYPE LIB)

install(TARGETS yoke_opencl yoke RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR}/yoke-opencl
        ARCHIVE COMPONENT unused EXCLUDE_FROM_ALL)
install(FILES LICENSE DESTINATION . RENAME LICENSE.txt)
if(YOKE_WINDOWS_LIBRARIES)
  install(DIRECTORY ${YOKE_WINDOWS_LIBRARIES}/licences DESTINATION . REGEX cmocka|libpng EXCLUDE)
endif()
