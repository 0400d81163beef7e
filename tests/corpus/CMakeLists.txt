add_executable(front_end front_end.c)
target_link_libraries(front_end PRIVATE yoke_objects)

find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  return()
endif()

function(add_script name labels script)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    LABELS "${labels}"
    ENVIRONMENT "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench;YOKE_CACHE=off")
  if(labels)
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED packages)
  endif()
endfunction()

add_script(fetch_packages "" packages.py)
set_tests_properties(fetch_packages PROPERTIES LABELS corpus FIXTURES_SETUP packages)

add_script(preprocessor "" preprocessor.py)
add_script(acceptance "" acceptance.py)
add_script(expression_types "" expression_types.py)
add_script(kernel_printf "" kernel_printf.py)
add_script(results "" results.py)
add_script(preprocessor_corpus corpus preprocessor.py --corpus)
add_script(acceptance_corpus corpus acceptance.py --corpus)
add_script(piglit_slice corpus piglit.py --match "execute/(get-|global-offset|local-memory|switch-case)|atomic_add-global")
add_script(piglit_on_cpu corpus piglit.py --alone --devices cpu --chunks 1
           --match "execute/(calls-large-struct|gegl-|local-memory|i32-stack-array|switch-case)|float-modf|mad-mix|store-hi16-generic")
