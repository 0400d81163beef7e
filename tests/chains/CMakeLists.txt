foreach(suite chains random_chains)
  add_executable(test_${suite} test_${suite}.c)
  target_link_libraries(test_${suite} PRIVATE test_support yoke)
endforeach()

add_executable(test_failing_chains test_failing_chains.c ../faults/faults.c)
target_link_libraries(test_failing_chains PRIVATE test_support yoke_objects)
target_link_options(test_failing_chains PRIVATE $<TARGET_PROPERTY:test_faults,LINK_OPTIONS>) # its allocator

foreach(suite chains random_chains failing_chains)
  add_test(NAME ${suite} COMMAND test_${suite})
  set_tests_properties(${suite} PROPERTIES LABELS native TIMEOUT 600 ENVIRONMENT
                       "YOKE_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endforeach()
