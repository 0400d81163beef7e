find_package(PNG REQUIRED)

foreach(example hello saxpy primes mandelbrot subdivision heat nbody frames pool)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE yoke yoke_warnings)
endforeach()
target_link_libraries(nbody PRIVATE m)
target_link_libraries(mandelbrot PRIVATE PNG::PNG)

if(can_generate)
  foreach(example single_source vector_add)
    add_executable(${example})
    yoke_add_kernels(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE yoke::yoke yoke_warnings)
  endforeach()
endif()

# Windows looks for a DLL beside the program.
if(WIN32)
  add_custom_command(OUTPUT yoke.dll COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:yoke> . DEPENDS yoke VERBATIM)
  add_custom_target(examples_dll ALL DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/yoke.dll)
endif()

if(TARGET yoke::mpi)
  add_executable(cluster cluster.c)
  target_link_libraries(cluster PRIVATE yoke::mpi yoke_warnings)
endif()
