# Runs on the staged files. Debian wants man pages compressed, and CPack strips no static library.
file(GLOB_RECURSE pages "${CPACK_TEMPORARY_DIRECTORY}/yoke.1")
file(GLOB_RECURSE archives "${CPACK_TEMPORARY_DIRECTORY}/libyoke.a")
execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${CPACK_YOKE_STRIP}" --strip-debug ${archives} COMMAND_ERROR_IS_FATAL ANY)
