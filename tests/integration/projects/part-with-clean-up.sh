#!/usr/bin/env bash
# A clean-up waits for its fixture's users, and that makes none of them a fixture.
source "$(dirname "$0")/../../support/project.sh"

lists src C <<'END'
add_executable(prog main.c)
foreach(name unit start stop good begin end report)
  add_test(NAME ${name} COMMAND prog)
endforeach()
add_test(NAME bad COMMAND prog fail)
add_test(NAME worse COMMAND prog fail)
set_tests_properties(start PROPERTIES FIXTURES_SETUP db)
set_tests_properties(stop PROPERTIES FIXTURES_CLEANUP db)
set_tests_properties(good bad PROPERTIES FIXTURES_REQUIRED db)
# Only their own clean-up leads to these tests.
set_tests_properties(begin PROPERTIES FIXTURES_SETUP log)
set_tests_properties(worse PROPERTIES FIXTURES_REQUIRED log)
set_tests_properties(report PROPERTIES DEPENDS worse)
set_tests_properties(end PROPERTIES FIXTURES_CLEANUP log DEPENDS report)
END
echo 'int main(int count, char** words) { return count > 1; }' >src/main.c
build
pack build -k good
same "$(./gpu-tests --list | sort | xargs)" 'good start stop'
pack build --target prog
exits 1 ./gpu-tests
ends_with '7 passed, 2 failed, 0 skipped'
same "$(for shard in 1 2 3; do ./gpu-tests --list --shard $shard/3; done | grep -vx 'start\|stop' | sort | xargs)" \
  'bad begin end good report unit worse'
