# The suites that suit Windows, and its own, under Wine. scripts/test-windows runs them.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_library(CMOCKA_LIBRARY cmocka-static REQUIRED)
cmake_path(GET YOKE_HOST_COMMAND PARENT_PATH linux_build)
set(wine ${CMAKE_CURRENT_SOURCE_DIR}/wine)

add_library(test_support STATIC ../support/support.c posix/posix.c ../../src/base/windows/libc.c)
target_compile_definitions(test_support PUBLIC _GNU_SOURCE _WIN32_WINNT=0x0A00)
target_compile_options(test_support PUBLIC $<$<COMPILE_LANGUAGE:C>:-include$<SEMICOLON>posix.h>)
target_include_directories(test_support PUBLIC posix ../support ../../include ../../src/base/windows)
target_include_directories(test_support SYSTEM PUBLIC ${OPENCL_HEADERS})
target_link_libraries(test_support PUBLIC ${CMOCKA_LIBRARY} yoke_warnings winpthread)

function(add_suite name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_support yoke)
  add_test(NAME ${name} COMMAND ${wine} $<TARGET_FILE:test_${name}>)
endfunction()

foreach(suite ranges classes declared launches programs source cpu kept spread transfers queue flow pitfalls sizes images
              algorithms)
  add_suite(${suite} ../test_${suite}.c)
endforeach()
add_suite(random_chains ../chains/test_random_chains.c)
add_suite(platform ../platform/test_platform.c ../platform/programs.c ../platform/images.c)
target_link_libraries(test_platform PRIVATE yoke_opencl)
set_target_properties(test_platform PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${platform_folder})

set_source_files_properties(../gen/corners.c PROPERTIES COMPILE_OPTIONS -funsigned-char)
foreach(debug 0 1)
  add_suite(c_kernels_${debug} ../gen/test_c_kernels.c)
  yoke_add_kernels(test_c_kernels_${debug} ../gen/kernels.c ../gen/corners.c ../gen/vectors.cl)
  target_compile_definitions(test_c_kernels_${debug} PRIVATE YOKE_KERNEL_DEBUG=${debug})
endforeach()

add_suite(longs)
yoke_add_kernels(test_longs longs.c)

add_executable(host host.c)
target_include_directories(host PRIVATE ../../include)
target_link_libraries(host PRIVATE yoke_warnings)
add_executable(client client.c)
target_include_directories(client SYSTEM PRIVATE ${OPENCL_HEADERS})
target_link_libraries(client PRIVATE yoke_opencl yoke_warnings -municode)

add_library(nvcuda MODULE ../backends/mock_driver.c ../backends/mock_rest.c ../../src/base/windows/libc.c)
target_compile_definitions(nvcuda PRIVATE malloc_usable_size=_msize)
target_include_directories(nvcuda PRIVATE ../../include)
target_link_libraries(nvcuda PRIVATE yoke_system winpthread)
target_link_options(nvcuda PRIVATE LINKER:--allow-multiple-definition)
foreach(program whole_flows awkward spread halos)
  add_executable(${program} ../backends/${program}.c)
  target_link_libraries(${program} PRIVATE test_support yoke)
endforeach()

# Scripts in the places of Linux's programs, so that the suites in Python run as they are.
function(stand_in place target)
  file(GENERATE OUTPUT stand-ins/${place} CONTENT "#!/bin/sh\nexec '${wine}' '$<TARGET_FILE:${target}>' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()
stand_in(yoke yoke_command)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand-ins)
file(CREATE_LINK ${linux_build}/libyoke.so ${CMAKE_CURRENT_BINARY_DIR}/stand-ins/libyoke.so SYMBOLIC) # bench/library.py loads it
foreach(example hello saxpy primes mandelbrot subdivision heat nbody frames pool single_source vector_add)
  stand_in(examples/${example} ${example})
endforeach()
foreach(program whole_flows awkward spread halos)
  stand_in(tests/backends/${program} ${program})
endforeach()

set(python ${Python3_EXECUTABLE} -B)
# YOKE_CC=none leaves the CPU, and so each sim, to the OpenCL driver.
foreach(suite ranges classes declared launches programs transfers images)
  add_test(NAME ${suite}_on_pocl COMMAND ${CMAKE_COMMAND} -E env YOKE_CC=none ${wine} $<TARGET_FILE:test_${suite}>)
endforeach()
foreach(suite command files mocked)
  add_test(NAME ${suite} COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_shared.py test_${suite})
endforeach()
add_test(NAME examples_on_pocl COMMAND ${CMAKE_COMMAND} -E env YOKE_CC=none
         ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_shared.py test_command.Examples)
foreach(suite windows zip)
  add_test(NAME ${suite} COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
endforeach()
set_tests_properties(mocked PROPERTIES RUN_SERIAL ON) # its driver lies in System32

# With no driver: PoCL's LLVM takes the signal with which Wine ends .NET's threads.
# Under Wine, .NET 10.0.0 with W^X crashes as it frees a dynamic method, also in a program without Yoke.
add_test(NAME dotnet COMMAND ${CMAKE_COMMAND} -E env WINEDLLOVERRIDES=opencl=d YOKE_BUILD=${linux_build}
         DOTNET_EnableWriteXorExecute=0
         ${PROJECT_SOURCE_DIR}/bindings/dotnet/test with ${wine} ${PROJECT_BINARY_DIR}/dotnet/dotnet/dotnet.exe)
set_tests_properties(dotnet PROPERTIES COST 100 SKIP_RETURN_CODE 77)

set(paths tests tests/backends tests/corpus bench)
list(TRANSFORM paths PREPEND ${PROJECT_SOURCE_DIR}/)
list(JOIN paths : paths)
set(variables YOKE_WINDOWS_BUILD=${PROJECT_BINARY_DIR} YOKE_LINUX=${YOKE_HOST_COMMAND} PYTHONPATH=${paths}
              YOKE_BUILD=${CMAKE_CURRENT_BINARY_DIR}/stand-ins YOKE_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache
              YOKE_TEST_REQUIRE=nvrtc)
get_directory_property(all_tests TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 150 ENVIRONMENT "${variables}")
set_tests_properties(dotnet PROPERTIES TIMEOUT 600)
set_property(TEST mocked APPEND PROPERTY ENVIRONMENT YOKE_CACHE=off
             WINEPATH=Z:${PROJECT_BINARY_DIR}/nvrtc/nvidia/cu13/bin/x86_64)
