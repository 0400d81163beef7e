add_executable(test_library test_library.c)
target_include_directories(test_library PRIVATE ..)
target_link_libraries(test_library PRIVATE test_support yoke_objects)
add_test(NAME library COMMAND test_library)
set_tests_properties(library PROPERTIES LABELS native)

add_test(NAME builtins COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py)
set_tests_properties(builtins PROPERTIES
  ENVIRONMENT "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench;YOKE_CACHE=off")
