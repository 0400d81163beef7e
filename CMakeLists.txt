cmake_minimum_required(VERSION 3.21)
project(yoke VERSION 0.1.0 LANGUAGES C DESCRIPTION "Runs one OpenCL C kernel launch on all GPUs and the CPU at once")

option(YOKE_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(YOKE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(YOKE_MPI "Build libyoke_mpi if MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(YOKE_INSTALL "Make the rules that install Yoke" ${PROJECT_IS_TOP_LEVEL})
option(YOKE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
  endif()
elseif(NOT YOKE_INSTALL AND NOT YOKE_TESTS AND NOT YOKE_EXAMPLES)
  # Another project builds only what it uses.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
find_path(XXHASH_HEADERS xxhash.h REQUIRED)
find_path(JANSSON_HEADERS jansson.h REQUIRED)
set(system_libraries Threads::Threads ${CMAKE_DL_LIBS} m)

add_library(yoke_warnings INTERFACE)
target_compile_options(yoke_warnings INTERFACE -Wall -Wextra $<$<BOOL:${YOKE_WERROR}>:-Werror>)

# The command and the unit tests link these objects directly, because they use more than yoke.h.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/(gen|mpi|platform)/[^/]*$")
add_library(yoke_objects OBJECT ${library_sources})
set_target_properties(yoke_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                              INTERPROCEDURAL_OPTIMIZATION OFF) # objcopy needs machine code
target_include_directories(yoke_objects PUBLIC include src)
target_include_directories(yoke_objects SYSTEM PRIVATE ${OPENCL_HEADERS} ${XXHASH_HEADERS} ${JANSSON_HEADERS})
target_compile_definitions(yoke_objects PUBLIC _GNU_SOURCE PRIVATE YOKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(yoke_objects PUBLIC ${system_libraries} yoke_warnings)

include(cmake/embed.cmake)
file(GLOB builtin_topics CONFIGURE_DEPENDS src/lang/library/*.cl)
foreach(path IN LISTS builtin_topics)
  cmake_path(GET path STEM topic)
  yoke_embed(yoke_objects library_${topic}_text ${path})
endforeach()

set(lanes_files vectors.h x86.h avx512.h avx2.h portable.h lanes.h exponential.h)
list(TRANSFORM lanes_files PREPEND src/lang/emit/prelude/)
yoke_embed(yoke_objects c_prelude src/base/native.h src/lang/emit/prelude/scalar.h)
yoke_embed(yoke_objects lanes_prelude ${lanes_files})
yoke_embed(yoke_objects cuda_prelude src/base/grid.h src/lang/emit/prelude/cuda.h)
yoke_embed(yoke_objects measuring_kernels src/measure/kernels.cl)
yoke_embed(yoke_objects c_entry src/lang/emit/prelude/entry.h)

# Never unloaded: its threads outlive dlclose().
add_library(yoke SHARED $<TARGET_OBJECTS:yoke_objects>)
set_target_properties(yoke PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(yoke PRIVATE LINKER:-z,nodelete)
target_link_libraries(yoke PRIVATE ${system_libraries})
target_include_directories(yoke PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
add_library(yoke::yoke ALIAS yoke)

# Linked into one object first, so that its internal names can be made local and never clash with a program's.
add_custom_command(
  OUTPUT yoke.o
  COMMAND ${CMAKE_LINKER} -r -o yoke.o $<TARGET_OBJECTS:yoke_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden yoke.o
  DEPENDS yoke_objects $<TARGET_OBJECTS:yoke_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(yoke_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/yoke.o)
set_target_properties(yoke_static PROPERTIES OUTPUT_NAME yoke LINKER_LANGUAGE C)
target_link_libraries(yoke_static INTERFACE ${system_libraries})
target_include_directories(yoke_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
add_library(yoke::static ALIAS yoke_static)

if(YOKE_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(YOKE_MPI AND MPI_FOUND)
  add_library(yoke_mpi SHARED src/mpi/mpi.c)
  set_target_properties(yoke_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} C_VISIBILITY_PRESET hidden)
  target_include_directories(yoke_mpi PRIVATE src)
  target_link_libraries(yoke_mpi PUBLIC yoke MPI::MPI_C PRIVATE $<BUILD_INTERFACE:yoke_warnings>)
  add_library(yoke::mpi ALIAS yoke_mpi)
endif()

include(cmake/platform.cmake)

find_library(JANSSON_LIBRARY jansson REQUIRED)
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c src/gen/*.c)
add_executable(yoke_command ${command_sources})
yoke_embed(yoke_command gen_maths src/gen/maths.cl)
yoke_embed(yoke_command gen_tgmath src/gen/tgmath.inc)
set_target_properties(yoke_command PROPERTIES OUTPUT_NAME yoke BUILD_RPATH $ORIGIN)
target_include_directories(yoke_command SYSTEM PRIVATE ${JANSSON_HEADERS})
target_link_libraries(yoke_command PRIVATE yoke_objects ${JANSSON_LIBRARY})
target_compile_definitions(yoke_command PRIVATE PLATFORM_LIBRARY="${platform_library}")
add_executable(yoke::command ALIAS yoke_command)

include(cmake/yoke_add_kernels.cmake)
if(YOKE_INSTALL)
  include(cmake/install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/deb.cmake)
  endif()
endif()

if(YOKE_EXAMPLES)
  add_subdirectory(examples)
  foreach(name IN ITEMS flow kept c_kernels)
    add_executable(bench_${name} bench/${name}.c)
    target_link_libraries(bench_${name} PRIVATE yoke yoke_warnings m)
  endforeach()
  yoke_add_kernels(bench_c_kernels bench/c_kernels.c)
  file(GLOB programs_sources CONFIGURE_DEPENDS bench/programs/*.c)
  add_executable(bench_programs ${programs_sources})
  yoke_embed(bench_programs programs_kernels bench/programs/kernels.cl)
  target_compile_definitions(bench_programs PRIVATE _GNU_SOURCE)
  target_link_libraries(bench_programs PRIVATE yoke yoke_warnings ${system_libraries})
  target_link_options(bench_programs PRIVATE LINKER:--enable-new-dtags) # so LD_LIBRARY_PATH can pick another Yoke
  find_library(OPENCL_LOADER OpenCL)
  if(OPENCL_LOADER)
    add_executable(bench_opencl bench/opencl/main.c bench/opencl/programs.c)
    yoke_embed(bench_opencl opencl_kernels bench/opencl/kernels.cl)
    target_link_libraries(bench_opencl PRIVATE ${OPENCL_LOADER} yoke_warnings)
  endif()
  add_executable(bench_cluster bench/cluster.c)
  target_link_libraries(bench_cluster PRIVATE yoke_objects)
  add_library(bench_from_dotnet MODULE bench/from_dotnet.c)
  target_link_libraries(bench_from_dotnet PRIVATE yoke yoke_warnings)
endif()

if(YOKE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
