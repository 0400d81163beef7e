find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME generated COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py --regressions --count 100)
  set_tests_properties(generated PROPERTIES
    ENVIRONMENT "YOKE_BUILD=$<TARGET_FILE_DIR:yoke>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
endif()
