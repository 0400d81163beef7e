# yoke_add_kernels(target files... [MATH strict|fast]) builds the kernels of .c and .cl files into the target, and adds the
# .c files to its sources. NAME.c gives the header "NAME.yoke.h". Call it in the directory that made the target, and
# link that to yoke::yoke or yoke::static.

function(yoke_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" MATH "")
  if(NOT given_MATH)
    set(given_MATH default)
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/yoke_kernels/${target}")
  get_property(has_configs GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_configs)
    string(APPEND folder "/$<CONFIG>")
  endif()

  foreach(path IN LISTS given_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    cmake_path(GET path STEM LAST_ONLY stem)
    set(start "${folder}/${stem}.yoke")
    _yoke_write_flags(${target} "${path}" "${start}.flags")
    add_custom_command(
      OUTPUT "${start}.h" "${start}.c" "${start}.o"
      COMMAND yoke::command gen "${path}" --into "${folder}" --math ${given_MATH} --flags "${start}.flags" -- "${CMAKE_C_COMPILER}"
      DEPENDS "${path}" "${start}.flags" yoke::command
      DEPFILE "${start}.d"
      COMMENT "Generating the kernels of ${stem}"
      VERBATIM)
    target_sources(${target} PRIVATE "${start}.h" "${start}.c" "${start}.o")
    if(path MATCHES "\\.c$")
      target_sources(${target} PRIVATE "${path}")
    endif()
  endforeach()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  # Not target_link_libraries(), which would force its keyword form on the caller.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES m)
endfunction()

# Devices must see the macros that the host does, so the preprocessor gets all of the file's flags.
function(_yoke_write_flags target path output)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND flags "--target=${CMAKE_C_COMPILER_TARGET}")
  endif()
  if(CMAKE_SYSROOT)
    list(APPEND flags "--sysroot=${CMAKE_SYSROOT}")
  endif()
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER "${config}" name)
    separate_arguments(own UNIX_COMMAND "${CMAKE_C_FLAGS_${name}}")
    list(TRANSFORM own REPLACE "(.+)" "$<$<CONFIG:${config}>:\\1>")
    list(APPEND flags ${own})
  endforeach()
  set(standard "$<TARGET_PROPERTY:${target},C_STANDARD>")
  set(is_plain "$<STREQUAL:$<TARGET_PROPERTY:${target},C_EXTENSIONS>,OFF>")
  list(APPEND flags "$<$<BOOL:${standard}>:-std=$<IF:${is_plain},c,gnu>$<IF:$<STREQUAL:${standard},23>,2x,${standard}>>")
  list(JOIN flags "\n" text)

  foreach(pair IN ITEMS "-D;COMPILE_DEFINITIONS" "-I;INCLUDE_DIRECTORIES" ";COMPILE_OPTIONS")
    string(REGEX MATCH "(.*);(.*)" pair "${pair}")
    set(flag "${CMAKE_MATCH_1}")
    set(values "$<TARGET_PROPERTY:${target},${CMAKE_MATCH_2}>")
    get_property(own SOURCE "${path}" PROPERTY ${CMAKE_MATCH_2})
    list(APPEND values ${own})
    foreach(value IN LISTS values)
      string(APPEND text "\n$<$<NOT:$<STREQUAL:$<JOIN:${value},>,>>:${flag}$<JOIN:${value},\n${flag}>>")
    endforeach()
  endforeach()
  file(GENERATE OUTPUT "${output}" CONTENT "${text}\n" CONDITION $<COMPILE_LANGUAGE:C> TARGET ${target})
endfunction()
