# What the build does for Linux alone. windows.cmake has the same names.
find_package(Threads REQUIRED)
set(system_libraries Threads::Threads ${CMAKE_DL_LIBS} m)
set(zip_needs "")
set(system_support "")
set(package_kind deb)

# Never unloaded: its threads outlive dlclose().
function(yoke_finish_library target)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
endfunction()

function(yoke_finish_platform)
  set_target_properties(yoke_opencl PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/.." BUILD_RPATH "$ORIGIN;$ORIGIN/..")
  # A loader has functions of the same names, which this library's table and calls must not reach.
  target_link_options(yoke_opencl PRIVATE LINKER:-Bsymbolic
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/platform/versions.map)
  set(library libyoke_opencl.so.${PROJECT_VERSION_MAJOR})
  target_compile_definitions(yoke_command PRIVATE PLATFORM_LIBRARY="${library}")
  file(CONFIGURE OUTPUT ${platform_folder}/yoke.icd CONTENT "${library}\n")
  foreach(name IN ITEMS ${library} libOpenCL.so.1 libOpenCL.so)
    file(CREATE_LINK ../${library} ${platform_folder}/${name} SYMBOLIC)
  endforeach()
endfunction()

# Linked into one object first, so that its internal names can be made local and never clash with a program's.
function(yoke_add_static_library)
  add_custom_command(
    OUTPUT yoke.o
    COMMAND ${CMAKE_LINKER} -r -o yoke.o $<TARGET_OBJECTS:yoke_objects> ${encoder_object}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden yoke.o
    DEPENDS yoke_objects $<TARGET_OBJECTS:yoke_objects> ${encoder_object}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(yoke_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/yoke.o)
  set_target_properties(yoke_static PROPERTIES OUTPUT_NAME yoke LINKER_LANGUAGE C)
  target_link_libraries(yoke_static INTERFACE ${system_libraries})
  target_include_directories(yoke_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  add_library(yoke::static ALIAS yoke_static)
endfunction()
