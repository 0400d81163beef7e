add_executable(test_faults test_faults.c faults.c work.c)
target_link_libraries(test_faults PRIVATE test_support yoke_objects)
foreach(name calloc aligned_alloc reallocarray vasprintf mmap pthread_create)
  target_link_options(test_faults PRIVATE LINKER:--wrap=${name})
endforeach()
add_test(NAME faults COMMAND test_faults -any_call*)
add_test(NAME faults_in_calls COMMAND test_faults any_call*)
set_tests_properties(faults faults_in_calls PROPERTIES COST 90) # they are long, so they start early

foreach(suite threads model)
  add_executable(test_${suite} test_${suite}.c)
  target_link_libraries(test_${suite} PRIVATE test_support yoke)
  add_test(NAME ${suite} COMMAND test_${suite})
endforeach()

set_tests_properties(faults faults_in_calls threads model PROPERTIES LABELS native TIMEOUT 900 ENVIRONMENT "YOKE_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
