add_library(mock_cuda SHARED mock_driver.c mock_rest.c)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
add_library(mock_layer MODULE mock_layer.c)
add_library(mock_clock MODULE mock_clock.c)
foreach(mock mock_cuda mock_layer mock_clock)
  target_compile_definitions(${mock} PRIVATE _GNU_SOURCE)
  target_include_directories(${mock} PRIVATE ../../src ../../include)
endforeach()

add_executable(whole_flows whole_flows.c)
target_link_libraries(whole_flows PRIVATE test_support yoke)
add_executable(halos halos.c)
target_link_libraries(halos PRIVATE yoke yoke_warnings)

foreach(script mocked card opencl names trace)
  add_test(NAME backend_${script} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${script}.py)
  set_tests_properties(backend_${script} PROPERTIES ENVIRONMENT
    "YOKE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench:${PROJECT_SOURCE_DIR}/tests/corpus;YOKE_CACHE=off")
endforeach()
