# yoke_embed(target symbol files...) gives the target `const char symbol[]`: the files' text, joined, with a NUL after it.
# Call it in the directory that made the target.

if(CMAKE_SCRIPT_MODE_FILE)
  set(bytes "")
  foreach(path IN LISTS files)
    file(READ "${path}" digits HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
    string(APPEND bytes "${characters}\n")
  endforeach()
  file(WRITE "${output}" "#pragma GCC visibility push(hidden)\nconst char ${symbol}[] = {\n${bytes}0};\n")
  return()
endif()

function(yoke_embed target symbol)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.c")
  set(files "")
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path)
    list(APPEND files "${path}")
  endforeach()
  add_custom_command(
    OUTPUT "${output}"
    COMMAND ${CMAKE_COMMAND} "-Dsymbol=${symbol}" "-Dfiles=${files}" "-Doutput=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
