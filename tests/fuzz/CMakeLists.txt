option(YOKE_FUZZ "Link the fuzz targets with libFuzzer, as tests/fuzz/run does" OFF)

# Without libFuzzer, a target replays the inputs that once broke it.
function(add_fuzz_target name)
  add_executable(fuzz_${name} ${name}.c ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE yoke_objects)
  if(YOKE_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    return()
  endif()
  target_sources(fuzz_${name} PRIVATE replay.c)
  add_test(NAME replay_${name} COMMAND fuzz_${name} ${CMAKE_CURRENT_SOURCE_DIR}/inputs/${name})
  set_tests_properties(replay_${name} PROPERTIES LABELS native TIMEOUT 600)
endfunction()

add_fuzz_target(source)
add_fuzz_target(built)
add_fuzz_target(selector)
add_fuzz_target(npy ../../cli/npy.c ../../cli/dtype.c ../../cli/array.c ../../cli/number.c)

add_library(fuzz_mutator OBJECT mutate.c)
target_link_libraries(fuzz_mutator PRIVATE yoke_objects)
if(YOKE_FUZZ)
  target_link_libraries(fuzz_source PRIVATE fuzz_mutator)
endif()

target_link_options(fuzz_source PRIVATE LINKER:--wrap=file_exists,--wrap=file_identity,--wrap=file_read)
target_link_options(fuzz_selector PRIVATE LINKER:--wrap=find_devices,--wrap=recall_catalog)
target_include_directories(fuzz_npy PRIVATE ../../cli)

add_executable(passes passes.c)
target_link_libraries(passes PRIVATE yoke_objects)
