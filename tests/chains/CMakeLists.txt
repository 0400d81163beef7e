foreach(suite chains random_chains)
  add_executable(test_${suite} test_${suite}.c)
  target_link_libraries(test_${suite} PRIVATE test_support yoke)
  add_test(NAME ${suite} COMMAND test_${suite})
  set_tests_properties(${suite} PROPERTIES LABELS native TIMEOUT 600 ENVIRONMENT
                       "YOKE_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endforeach()
