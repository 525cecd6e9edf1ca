#!/usr/bin/env bash
# --exec of a test's id runs the test as a run does, and --exec of a program's path runs the bare program.
source "$(dirname "$0")/../../support/project.sh"

need cmake ninja strace gdb
program src/solve 'int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) printf("<%s> ", argv[i]);
  printf("%s %s\n", getenv("MODE") ?: "unset", basename(getcwd(NULL, 0)));
  return argc;
}'
gtest src/suite 'A.One pass' 'A.Two pass' 'A.DISABLED_Three pass'
mkdir src/data
touch src/data/input
lists src <<'END'
add_test(NAME solver.large COMMAND ${PROJECT_SOURCE_DIR}/solve --size "40 96" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/data)
set_tests_properties(solver.large PROPERTIES ENVIRONMENT MODE=fast)
add_test(NAME run COMMAND env MODE=indirect ${PROJECT_SOURCE_DIR}/solve)
include(GoogleTest)
add_executable(suite IMPORTED)
set_property(TARGET suite PROPERTY IMPORTED_LOCATION ${PROJECT_SOURCE_DIR}/suite)
gtest_discover_tests(suite DISCOVERY_MODE PRE_TEST TEST_PREFIX unit. PROPERTIES ENVIRONMENT GTEST_REPEAT=2)
END
build
pack build
hide_project

exits 3 ./gpu-tests --exec solver.large
ends_with '<--size> <40 96> fast data'
exits 4 ./gpu-tests --exec strace -f -o "$PWD/calls" solver.large run
ends_with '<--size> <40 96> <run> fast data'
grep -q 'exited with 4' calls
exits 0 ./gpu-tests --exec gdb -nx -batch -ex run --args solver.large
prints '<--size> <40 96> fast data'
exits 1 ./gpu-tests --exec run
ends_with 'indirect build'
exits 2 ./gpu-tests --exec src/solve x
ends_with '<x> unset src'
exits 4 ./gpu-tests --exec solver.lrage
mentions 'hint: ' solver.large

exits 0 ./gpu-tests --exec unit.A.Two
same "$(ran)" 'A.Two A.Two'
exits 0 ./gpu-tests --debugger unit.A.One -- -nx -batch -ex run
same "$(ran)" 'A.One A.One'
exits 0 ./gpu-tests --exec suite
same "$(ran)" 'A.One A.Two A.One A.Two'

# A suite's settings in kpack.toml apply to its id, which ./ turns into a path.
install -D src.gone/solve tests/solve_test
settings '[[suite]]' 'match = "solve_test"' 'arguments = ["a"]' 'wrapper = "env MODE=wrapped"'
pack tests
exits 3 ./gpu-tests --exec solve_test b
ends_with '<a> <b> wrapped tests'
exits 2 ./gpu-tests --exec ./solve_test b
ends_with '<b> unset tests'
