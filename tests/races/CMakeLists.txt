foreach(suite jumps races sparse)
  add_executable(test_${suite} test_${suite}.c)
  target_link_libraries(test_${suite} PRIVATE test_support yoke)
  add_test(NAME ${suite} COMMAND test_${suite})
  set_tests_properties(${suite} PROPERTIES LABELS native TIMEOUT 600 ENVIRONMENT
                       "YOKE_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endforeach()

add_test(NAME races_corpus COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/real_code.py)
set_tests_properties(races_corpus PROPERTIES LABELS corpus FIXTURES_REQUIRED packages ENVIRONMENT
  "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/corpus:${PROJECT_SOURCE_DIR}/bench;YOKE_CACHE=off")
