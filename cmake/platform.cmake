# Yoke as an OpenCL platform. `yoke exec` points a program at the folder yoke-opencl, which lies beside the library.
file(GLOB platform_sources CONFIGURE_DEPENDS src/platform/*.c)
add_library(yoke_opencl SHARED ${platform_sources})
set_target_properties(yoke_opencl PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR} C_VISIBILITY_PRESET hidden
                                             INSTALL_RPATH "$ORIGIN;$ORIGIN/.." BUILD_RPATH "$ORIGIN;$ORIGIN/..")
target_include_directories(yoke_opencl PRIVATE src)
target_include_directories(yoke_opencl SYSTEM PRIVATE ${OPENCL_HEADERS} ${XXHASH_HEADERS})
target_compile_definitions(yoke_opencl PRIVATE _GNU_SOURCE YOKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(yoke_opencl PRIVATE yoke Threads::Threads m yoke_warnings)
# A loader has functions of the same names, which this library's table and calls must not reach.
target_link_options(yoke_opencl PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/platform/versions.map)

set(platform_library libyoke_opencl.so.${PROJECT_VERSION_MAJOR})
set(platform_folder ${PROJECT_BINARY_DIR}/yoke-opencl)
file(CONFIGURE OUTPUT ${platform_folder}/yoke.icd CONTENT "${platform_library}\n")
foreach(name IN ITEMS ${platform_library} libOpenCL.so.1 libOpenCL.so)
  file(CREATE_LINK ../${platform_library} ${platform_folder}/${name} SYMBOLIC)
endforeach()
