add_executable(test_indices test_indices.c)
target_link_libraries(test_indices PRIVATE test_support yoke_objects)
add_test(NAME indices COMMAND test_indices)

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME generated COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py --regressions --count 100)
  set_tests_properties(generated PROPERTIES
    ENVIRONMENT "YOKE_BUILD=$<TARGET_FILE_DIR:yoke>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
endif()
