function(add_lanes_test name script)
  string(REPLACE ":" "_" name ${name})
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}.py ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
endfunction()

# Other seeds for each build: the driver's compiling is the cost, and most of the lowering is the same for all.
set(first 0)
foreach(build avx512 avx2 portable native:clang)
  add_lanes_test(lanes_${build} run --builds ${build} --first ${first} --count 4)
  math(EXPR first "${first} + 4")
endforeach()

foreach(build avx512 avx2 portable)
  add_lanes_test(moves_${build} moves --build ${build} --first ${first} --count 8)
  math(EXPR first "${first} + 8")
endforeach()

# With no compiler to wait for, each target gets many kernels. The C route gets a few on each instruction set.
add_lanes_test(generators_targets generators --builds portable,native,avx2,avx512_gathers,avx2_gathers --count 25)
# These have a loop where lanes part ways, and then one with a barrier.
foreach(seed 5107 5268 5321)
  add_lanes_test(generators_${seed} generators --builds portable,native,avx2 --kinds lanes --first ${seed} --count 1)
endforeach()
foreach(build avx512 avx2 portable)
  add_lanes_test(generators_${build} generators --builds ${build}:cc,${build} --first ${first} --count 3)
  math(EXPR first "${first} + 3")
endforeach()

foreach(topic atomics retries generic halves)
  add_test(NAME language_${topic} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set_tests_properties(language_${topic} PROPERTIES
    ENVIRONMENT "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench;YOKE_CACHE=off")
endforeach()
