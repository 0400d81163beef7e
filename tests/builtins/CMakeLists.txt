add_executable(test_library test_library.c)
target_include_directories(test_library PRIVATE ..)
target_link_libraries(test_library PRIVATE test_support yoke_objects)
add_test(NAME library COMMAND test_library)
set_tests_properties(library PROPERTIES LABELS native)

add_test(NAME builtins COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py)
set_tests_properties(builtins PROPERTIES
  ENVIRONMENT "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench;YOKE_CACHE=off")

# The maths of reals differs most between instruction sets.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(model haswell x86-64)
    add_test(NAME builtins_on_${model} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py)
    set_tests_properties(builtins_on_${model} PROPERTIES ENVIRONMENT
      "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench;YOKE_CACHE=off;YOKE_MARCH=${model}")
  endforeach()
  foreach(without avx512f avx)
    add_test(NAME builtins_without_${without} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
                                                      --only "^r = [a-z0-9]+[(]a(, b)?[)] for (float|double)$" --vectors 0)
    set_tests_properties(builtins_without_${without} PROPERTIES ENVIRONMENT
      "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench;YOKE_CACHE=off;YOKE_CFLAGS=-mno-${without}")
  endforeach()
endif()
