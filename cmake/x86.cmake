# The code generator's encoder, which is the library's only C++. It needs no C++ library, so its object is linked as a
# plain file: CMake would otherwise add one to whatever links Yoke.
enable_language(CXX)
find_path(XBYAK_HEADERS xbyak/xbyak.h)
if(NOT XBYAK_HEADERS)
  message(FATAL_ERROR "Yoke needs Xbyak's headers on x86-64. Install libxbyak-dev, or its like, and run CMake again.")
endif()
add_library(yoke_encoder OBJECT src/lang/x86/encode/encode.cpp)
set_target_properties(yoke_encoder PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CXX_STANDARD 17
                                              VISIBILITY_INLINES_HIDDEN ON INTERPROCEDURAL_OPTIMIZATION OFF)
target_include_directories(yoke_encoder SYSTEM PRIVATE ${XBYAK_HEADERS})
target_compile_options(yoke_encoder PRIVATE -fno-exceptions -fno-rtti -fno-threadsafe-statics)
# Or objcopy could not make Xbyak's statics local. clang-tidy does not know the flag, so it is not told.
target_compile_options(yoke_encoder PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
set_target_properties(yoke_encoder PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(yoke_encoder PRIVATE yoke_system yoke_warnings)
set(encoder_object $<TARGET_OBJECTS:yoke_encoder>)
add_dependencies(yoke_objects yoke_encoder)
target_link_libraries(yoke_objects INTERFACE ${encoder_object})
