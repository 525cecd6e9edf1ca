#!/usr/bin/env bash
# A CTest tree that was built for aarch64 is packed without its emulator, and its paths are redirected.
source "$(dirname "$0")/../../aarch64.sh"

lists src C <<'END'
add_executable(reads reads.c)
target_compile_definitions(reads PRIVATE INPUT="${CMAKE_SOURCE_DIR}/input.txt")
add_test(NAME passes COMMAND reads 0)
add_test(NAME fails COMMAND reads 1)
END
echo input >src/input.txt
cat >src/reads.c <<'END'
#include <stdio.h>
int main(int count, char** words) { return !fopen(INPUT, "r") || count != 2 || words[1][0] != '0'; }
END
build -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$compiler" \
  '-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64-static;-L;/usr/aarch64-linux-gnu'
expected=$(ctest_outcomes)
same "$expected" 'fails=FAILED passes=PASSED'
pack build
hide_project
exits 1 on_aarch64 empty ./gpu-tests -v
same "$(outcomes)" "$expected"
