#!/usr/bin/env bash
# What a test finds by listing a folder, or by a glob, is packed: without it the test would pass.
source "$(dirname "$0")/../../support/project.sh"

lists src C <<'END'
add_executable(t_one fails.c)
add_executable(lister lister.c)
target_compile_definitions(lister PRIVATE TOP="${PROJECT_SOURCE_DIR}")
add_test(NAME lists COMMAND lister)
add_test(NAME globs COMMAND sh -c "for t in ./t_*; do test ! -x $t || $t || exit; done")
add_test(NAME nested COMMAND sh -c "! grep -r bad */*.cpp" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/programs)
add_test(NAME hidden COMMAND sh ${PROJECT_SOURCE_DIR}/runner)
END
echo 'int main(void) { return 1; }' >src/fails.c
printf '%s\n' '#include <dirent.h>' 'int main(void) { DIR* d = opendir(TOP "/programs"); int n = 0; while (readdir(d)) n++; return n > 2; }' >src/lister.c
echo "test -f $PWD/src/.settings/a" >src/runner
install -D -m 644 /dev/null src/programs/bad.cu
install -D -m 644 <(echo bad) src/programs/basic/input.cpp
install -D -m 644 /dev/null src/.settings/a
build
pack build
expected=$(ctest_outcomes)
same "$expected" 'globs=FAILED hidden=PASSED lists=FAILED nested=FAILED'
hide_project
exits 1 ./gpu-tests -v
same "$(plain_outcomes)" "$expected"
