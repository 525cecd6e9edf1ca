#!/usr/bin/env bash
# --debugger and --exec set up and clean up a test's CTest fixtures, in the order of a run.
source "$(dirname "$0")/../../support/project.sh"

need cmake ninja gdb
program src/step 'int main(int argc, char** argv) {
  fprintf(fopen(getenv("TRACE"), "a"), "%s\n", argv[1]);
  fclose(fopen(argv[1], "w"));
  return strcmp(argv[1], getenv("FAILING") ?: "") == 0 ? puts("no room"), 9 : 0;
}'
lists src <<'END'
foreach(name drop_table stop_server query make_table start_server unrelated)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/step ${name})
endforeach()
set_tests_properties(start_server PROPERTIES FIXTURES_SETUP server)
set_tests_properties(stop_server PROPERTIES FIXTURES_CLEANUP server DEPENDS drop_table)
set_tests_properties(make_table PROPERTIES FIXTURES_SETUP table FIXTURES_REQUIRED server)
set_tests_properties(drop_table PROPERTIES FIXTURES_CLEANUP table)
set_tests_properties(query PROPERTIES FIXTURES_REQUIRED table REQUIRED_FILES make_table)
END
build
pack build
hide_project

whole='start_server make_table query drop_table stop_server'
FAILING=query exits 9 ./gpu-tests --exec query
same "$(ran)" "$whole"
exits 0 ./gpu-tests --debugger query -- -nx -batch -ex run
same "$(ran)" "$whole"
FAILING=make_table exits 3 ./gpu-tests --exec query
same "$(ran)" 'start_server make_table drop_table stop_server'
prints 'no room'
