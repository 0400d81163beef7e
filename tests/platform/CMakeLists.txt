# It links the platform in place of a loader, so that the sanitizers see both.
add_executable(test_platform test_platform.c programs.c images.c)
target_link_libraries(test_platform PRIVATE test_support yoke_opencl yoke)
set_target_properties(test_platform PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(devices cpu sim,sim,cpu)
  add_test(NAME platform_${devices} COMMAND test_platform)
  set_tests_properties(platform_${devices} PROPERTIES LABELS native TIMEOUT 300 ENVIRONMENT
                       "YOKE_DEVICES=${devices};YOKE_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endforeach()

add_test(NAME exec COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_exec.py)
set_tests_properties(exec PROPERTIES TIMEOUT 300 ENVIRONMENT
                     "YOKE_BUILD=${PROJECT_BINARY_DIR};YOKE_CACHE=${PROJECT_BINARY_DIR}/tests/cache;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/gen")
