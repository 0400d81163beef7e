add_executable(test_mpi test_mpi.c)
target_link_libraries(test_mpi PRIVATE yoke::mpi yoke_warnings)
add_test(NAME cluster COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_ranks.py)
set_tests_properties(cluster PROPERTIES TIMEOUT 600 ENVIRONMENT
  "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench:${PROJECT_SOURCE_DIR}/tests/backends;YOKE_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
