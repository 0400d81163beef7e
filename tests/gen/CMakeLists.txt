set_source_files_properties(corners.c PROPERTIES COMPILE_OPTIONS -funsigned-char) # as on Arm
foreach(debug 0 1)
  add_library(c_kernels_${debug} STATIC)
  yoke_add_kernels(c_kernels_${debug} kernels.c corners.c vectors.cl)
  target_compile_definitions(c_kernels_${debug} PRIVATE YOKE_KERNEL_DEBUG=${debug})
  target_link_libraries(c_kernels_${debug} PUBLIC yoke yoke_warnings m)
  add_executable(test_c_kernels_${debug} test_c_kernels.c)
  target_link_libraries(test_c_kernels_${debug} PRIVATE test_support c_kernels_${debug})
endforeach()
add_executable(c_kernels_from_cpp from_cpp.cpp)
target_link_libraries(c_kernels_from_cpp PRIVATE c_kernels_0)

add_test(NAME c_kernels COMMAND test_c_kernels_0)
add_test(NAME c_kernels_debug COMMAND test_c_kernels_1)
add_test(NAME c_kernels_from_cpp COMMAND c_kernels_from_cpp)
add_test(NAME gen_errors COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_errors.py)
add_test(NAME gen_check COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_check.py)
get_directory_property(native_tests TESTS)
set_tests_properties(${native_tests} PROPERTIES LABELS native)

add_test(NAME gen_projects COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_projects.py)
set_tests_properties(${native_tests} gen_projects PROPERTIES TIMEOUT 600 ENVIRONMENT
                     "YOKE_BUILD=${PROJECT_BINARY_DIR};YOKE_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
