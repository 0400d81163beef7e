# What the build does for Windows alone, with mingw-w64. posix.cmake has the same names.
find_library(JANSSON_LIBRARY jansson REQUIRED)
set(system_libraries ${JANSSON_LIBRARY} ntdll advapi32 shell32)
find_library(ZLIB_ARCHIVE libz.a REQUIRED)
set(zip_needs ${ZLIB_ARCHIVE})
set(system_support src/base/windows/libc.c src/base/windows/locks.c src/base/windows/pin.c)
set(package_kind zip)
set(YOKE_MPI OFF)

target_compile_definitions(yoke_system INTERFACE _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOGDI ZIP_STATIC)
# Structs are laid out as on Linux. The binaries need only Windows' own DLLs.
target_compile_options(yoke_system INTERFACE -mno-ms-bitfields)
target_link_options(yoke_system INTERFACE LINKER:--wrap=localeconv)
add_link_options(-static)
set(CMAKE_SHARED_LIBRARY_PREFIX "")
set(CMAKE_SHARED_MODULE_PREFIX "")

function(yoke_finish_library target)
endfunction()

# With yoke.dll beside it, which a program elsewhere would not find.
function(yoke_finish_platform)
  set_target_properties(yoke_opencl PROPERTIES OUTPUT_NAME OpenCL RUNTIME_OUTPUT_DIRECTORY ${platform_folder})
  add_custom_command(TARGET yoke_opencl POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:yoke> ${platform_folder} VERBATIM)
endfunction()

# There is none: MSVC could not link mingw's objects, and COFF cannot hide their internal names.
function(yoke_add_static_library)
endfunction()
