#!/usr/bin/env bash
# cmake and the other tools that commands name are packed, with CMake's modules.
source "$(dirname "$0")/../../support/project.sh"

need_hosts glibc-2.17
lists src <<'END'
configure_file(check.cmake.in check.cmake @ONLY)
add_test(NAME compare COMMAND ${CMAKE_COMMAND} -E compare_files ${PROJECT_SOURCE_DIR}/a.txt ${PROJECT_SOURCE_DIR}/b.txt)
add_test(NAME script COMMAND ${CMAKE_COMMAND} -P ${PROJECT_BINARY_DIR}/check.cmake)
add_test(NAME differ COMMAND diff --brief ${PROJECT_SOURCE_DIR}/a.txt ../src/b.txt)
add_test(NAME python COMMAND python3 -c pass)
add_test(NAME rebuild COMMAND ${CMAKE_COMMAND} --build .)
add_test(NAME outside COMMAND sh -c true ${PROJECT_SOURCE_DIR}/../outside.txt)
END
cat >src/check.cmake.in <<'END'
include(CMakePrintHelpers)
execute_process(COMMAND @CMAKE_COMMAND@ -E cat @PROJECT_SOURCE_DIR@/a.txt OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
if(NOT text MATCHES same)
  message(FATAL_ERROR wrong)
endif()
END
echo same | tee src/{a,b}.txt >outside.txt
build
pack build --python host
mentions 'cannot relocate rebuild' builds
mentions 'cannot relocate outside' outside.txt
exits 0 on_host glibc-2.17 ./gpu-tests compare script differ
ends_with '3 passed, 0 failed, 0 skipped'
exits 3 on_host glibc-2.17 ./gpu-tests python
mentions 'test python' 'needs python3'
# The cache's path is no concern of a script's.
exits 0 on_host glibc-2.17 --setenv KPACK_CACHE_DIR "/tmp/it's a:cache" -- ./gpu-tests compare script differ
