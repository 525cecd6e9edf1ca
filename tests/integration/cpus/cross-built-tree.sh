#!/usr/bin/env bash
# A CTest tree that was built for aarch64 is packed without its emulator, and its paths are redirected.
source "$(dirname "$0")/../../support/aarch64.sh"

lists src C <<'END'
add_executable(reads reads.c)
target_compile_definitions(reads PRIVATE INPUT="${CMAKE_SOURCE_DIR}/input.txt")
add_test(NAME passes COMMAND reads 0)
add_test(NAME fails COMMAND reads 1)
add_test(NAME tool COMMAND ${CMAKE_COMMAND} -E true)
END
echo input >src/input.txt
cat >src/reads.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int main(int count, char** words) { return !fopen(INPUT, "r") || !getenv("A") || !getenv("B") || count != 2 || words[1][0] != '0'; }
END
build -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$compiler" \
  '-DCMAKE_CROSSCOMPILING_EMULATOR=env;A=1;qemu-aarch64-static;-E;B=1;-L;/usr/aarch64-linux-gnu'
expected=$(ctest_outcomes -E tool)
same "$expected" 'fails=FAILED passes=PASSED'
pack build
same "$(inspect '.host_needs[].name')" cmake
hide_project
exits 1 on_aarch64 empty ./gpu-tests -v -m 'not cmake'
same "$(outcomes)" "$expected"

lists src C <<'END'
add_executable(reads ../src.gone/reads.c)
target_compile_definitions(reads PRIVATE INPUT="")
add_test(NAME wrapped COMMAND sh -c "$<TARGET_FILE:reads> 0")
END
build -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$compiler"
pack build
same "$(inspect .machine)" aarch64
