enable_language(CXX)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC support/support.c support/threads.c)
target_compile_definitions(test_support PUBLIC _GNU_SOURCE)
target_include_directories(test_support PUBLIC ../include)
target_link_libraries(test_support PUBLIC PkgConfig::CMOCKA yoke_warnings Threads::Threads m)

# These see only what a user's program sees.
foreach(suite ranges classes declared launches programs source guest cpu kept spread transfers queue flow pitfalls measure sizes images
              algorithms)
  add_executable(test_${suite} test_${suite}.c)
  target_link_libraries(test_${suite} PRIVATE test_support yoke)
  add_test(NAME ${suite} COMMAND test_${suite})
endforeach()

foreach(suite schedule partition limits standby outlook analysis random_analyses host)
  add_executable(test_${suite} test_${suite}.c)
  target_link_libraries(test_${suite} PRIVATE test_support yoke_objects)
  add_test(NAME ${suite} COMMAND test_${suite})
endforeach()

# Without FMA or wide lanes, as on an old x86-64.
if(YOKE_IS_X86_64)
  foreach(suite kept transfers images)
    add_test(NAME ${suite}_on_sse2 COMMAND ${CMAKE_COMMAND} -E env YOKE_MARCH=x86-64 $<TARGET_FILE:test_${suite}>)
  endforeach()
  add_test(NAME cpu_on_avx2 COMMAND ${CMAKE_COMMAND} -E env YOKE_MARCH=haswell $<TARGET_FILE:test_cpu>)
  add_test(NAME cpu_by_compiler COMMAND ${CMAKE_COMMAND} -E env YOKE_CC=cc $<TARGET_FILE:test_cpu>)
  add_executable(test_machine_code test_machine_code.c)
  target_link_libraries(test_machine_code PRIVATE test_support yoke_objects)
  add_test(NAME machine_code COMMAND test_machine_code)
endif()

add_executable(from_cpp from_cpp.cpp)
target_link_libraries(from_cpp PRIVATE yoke_static yoke_warnings)
add_test(NAME from_cpp COMMAND from_cpp)

add_test(NAME command COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_command.py)
add_test(NAME files COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_files.py)
add_test(NAME terminal COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_terminal.py)

set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${locales})
add_test(NAME german_locale COMMAND localedef -i de_DE -f UTF-8 ${locales}/de_DE.UTF-8)
set_tests_properties(german_locale PROPERTIES FIXTURES_SETUP german)
set_tests_properties(guest PROPERTIES FIXTURES_REQUIRED german)

get_directory_property(all_tests TESTS)
set_tests_properties(${all_tests} PROPERTIES LABELS native TIMEOUT 900 ENVIRONMENT
                     "YOKE_BUILD=${PROJECT_BINARY_DIR};YOKE_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache;LOCPATH=${locales}")

add_subdirectory(builtins)
add_subdirectory(chains)
add_subdirectory(corpus)
add_subdirectory(generated)
add_subdirectory(lanes)
add_subdirectory(races)
add_subdirectory(backends)
add_subdirectory(gen)
add_subdirectory(faults)
add_subdirectory(platform)
if(TARGET yoke::mpi)
  add_subdirectory(cluster)
endif()
add_subdirectory(fuzz)
add_subdirectory(release)

add_test(NAME dotnet COMMAND ${PROJECT_SOURCE_DIR}/bindings/dotnet/test)
add_test(NAME dotnet_kernels COMMAND ${PROJECT_SOURCE_DIR}/bindings/dotnet/test kernels)
# Both pack in one folder, and stop the SDK's build servers when they end.
set_tests_properties(dotnet dotnet_kernels PROPERTIES RESOURCE_LOCK dotnet SKIP_RETURN_CODE 77 TIMEOUT 900 COST 100 ENVIRONMENT
                     "YOKE_BUILD=${PROJECT_BINARY_DIR};YOKE_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")

foreach(suite algorithms random binding recipes card)
  add_test(NAME python_${suite} COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/bindings/python/tests/test_${suite}.py)
  set_tests_properties(python_${suite} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "YOKE_LIBRARY=$<TARGET_FILE:yoke>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bindings/python;YOKE_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
