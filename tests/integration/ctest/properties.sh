#!/usr/bin/env bash
# Each of CTest's properties gives the outcome that ctest does.
source "$(dirname "$0")/../../support/project.sh"

lists src <<'END'
function(sh name script)
  add_test(NAME ${name} COMMAND sh -c "${script}")
  if(ARGN)
    set_tests_properties(${name} PROPERTIES ${ARGN})
  endif()
endfunction()
add_test(NAME arguments COMMAND sh -c [[test "$1|$2|$3" = 'a b||$HOME']] sh "a b" "" [[$HOME]])
sh(exit-77 "exit 77")
sh(will-fail "exit 3" WILL_FAIL ON)
sh(will-fail-passes "true" WILL_FAIL ON)
sh(will-fail-crashes "kill -SEGV $$" WILL_FAIL ON)
sh(disabled "false" DISABLED ON)
sh(pass-matches "echo one && echo two && exit 1" PASS_REGULAR_EXPRESSION "^one.two")
sh(pass-anchored "echo one && echo two" PASS_REGULAR_EXPRESSION "^two|one$")
sh(pass-literal "echo 'd{2}'" PASS_REGULAR_EXPRESSION [[\d{2}]])
sh(pass-path "pwd" PASS_REGULAR_EXPRESSION "^${PROJECT_BINARY_DIR}\n")
sh(fail-matches "echo ERROR >&2" FAIL_REGULAR_EXPRESSION "[A-Z]RR")
sh(fail-inverted "echo ERROR" FAIL_REGULAR_EXPRESSION ERROR WILL_FAIL ON)
sh(skip-matches "echo HIP_SKIP_THIS_TEST && exit 1" SKIP_REGULAR_EXPRESSION HIP_SKIP)
sh(skip-code "exit 2" SKIP_RETURN_CODE 2)
sh(timeout "sleep 900" TIMEOUT 0.5)
sh(folder "test -f input" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/data)
sh(requires "true" REQUIRED_FILES ${PROJECT_SOURCE_DIR}/data/input)
sh(requires-missing "true" REQUIRED_FILES ${PROJECT_SOURCE_DIR}/data/missing)
sh(variables [[test "$A $B $C ${D-none} $E" = 'x:1:y 2z 3 none 5' -a -f "$F"]] LABELS Quick)
set_property(TEST variables PROPERTY TIMEOUT_AFTER_MATCH 900 never)
set_tests_properties(variables PROPERTIES ENVIRONMENT "A=1;B=2;D=4;E=5;F=${PROJECT_SOURCE_DIR}/data/input"
  ENVIRONMENT_MODIFICATION "A=path_list_prepend:x;A=path_list_append:y;B=string_append:z;C=set:3;D=unset:;E=set:6;E=reset:")
END
install -Dm644 /dev/null src/data/input
build
pack build
prints 'CMake build tree'
mentions warning TIMEOUT_AFTER_MATCH variables
same "$(inspect '.suites | length')" 19
absent build/Testing
expected=$(ctest_outcomes)
same "$(grep -o PASSED <<<"$expected" | wc -l)" 9
hide_project
for flag in -j1 -j4; do
  exits 1 ./gpu-tests -v $flag
  same "$(plain_outcomes)" "$expected"
done
passes 1 -m quick
