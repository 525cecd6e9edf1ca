#!/usr/bin/env bash
# A project that is not configured is built first, with presets, targets, definitions and stages.
source "$(dirname "$0")/../../support/project.sh"

lists src C <<'END'
find_library(PART part)
add_executable(a_test a.c)
target_compile_definitions(a_test PRIVATE CODE=${CODE})
add_executable(broken broken.c)
add_test(NAME a COMMAND a_test)
add_subdirectory(tests)
END
mkdir src/tests
echo 'add_test(NAME inner COMMAND a_test)' >src/tests/CMakeLists.txt
echo 'int main(void) { return CODE; }' >src/a.c
echo 'int main(void) { return undeclared; }' >src/broken.c
exits 1 kpack bundle --tests src -D CODE=0
prints undeclared
prints 'cannot build src'
pack src/tests --target a_test
prints 'built in kpack-build/src.build'
same "$(./gpu-tests --list)" inner
pack src --target a_test -D CODE=1
exits 1 ./gpu-tests
exits 0 kpack clean
absent kpack-build

echo '{"version": 3, "configurePresets": [{"name": "zero", "binaryDir": "out/zero", "cacheVariables": {"CODE": "0"}}]}' >src/CMakePresets.json
pack src --preset zero --target a_test
prints 'built in src/out/zero'
passes 2
exits 1 kpack bundle --tests src --preset other
prints 'No such preset'
rm -r src/out

lists part C <<<$'add_library(part SHARED part.c)\ninstall(TARGETS part)'
echo 'int part(void) { return 0; }' >part/part.c
# shellcheck disable=SC2016 # It is CMake's.
echo 'target_link_libraries(a_test ${PART})' >>src/CMakeLists.txt
settings '[[stage]]' 'source = "part"' 'install = "prefix"' '[[stage]]' 'source = "src"' 'targets = ["a_test"]' 'defines = { CODE = 0 }'
echo 'int part(void); int main(void) { return part(); }' >src/a.c
exits 0 kpack bundle
rm -r prefix kpack-build
passes 2
