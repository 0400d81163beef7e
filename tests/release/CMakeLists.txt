foreach(script abi docs install man subproject)
  add_test(NAME release_${script} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${script}.py)
  set_tests_properties(release_${script} PROPERTIES LABELS release TIMEOUT 600 ENVIRONMENT
    "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/gen;YOKE_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endforeach()
