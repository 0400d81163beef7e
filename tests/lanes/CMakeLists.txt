# Other seeds for each instruction set: compiling is the cost, and most of the lowering is the same for all.
set(first 0)
foreach(build avx512 avx2 portable native:clang)
  string(REPLACE ":" "_" name lanes_${build})
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
                                --builds ${build} --first ${first} --count 4)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
  math(EXPR first "${first} + 4")
endforeach()

foreach(build avx512 avx2 portable)
  add_test(NAME moves_${build} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/moves.py
                                       --build ${build} --first ${first} --count 8)
  set_tests_properties(moves_${build} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
  math(EXPR first "${first} + 8")
endforeach()

foreach(topic atomics retries generic halves)
  add_test(NAME language_${topic} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set_tests_properties(language_${topic} PROPERTIES
    ENVIRONMENT "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench;YOKE_CACHE=off")
endforeach()
