#!/usr/bin/env bash
# A path of the build machine works in every kind of variable, in a run and under --trace alike.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/project.sh"

for folder in tests/data src/data extra; do install -D <(echo 1) "$folder/in"; done
script tests/a_test 'test -s "$DATA/in"'
pack tests --env "DATA=$PWD/tests/data" -o by-flag

lists src <<END
foreach(name inside outside plain)
  add_test(NAME \${name} COMMAND sh -c "test -s \$DATA/in")
endforeach()
set_tests_properties(inside PROPERTIES ENVIRONMENT_MODIFICATION DATA=set:$PWD/src/data)
set_tests_properties(outside PROPERTIES ENVIRONMENT_MODIFICATION DATA=path_list_append:$PWD/extra)
set_tests_properties(plain PROPERTIES ENVIRONMENT DATA=$PWD/src/data)
END
build
pack build --data extra --trace
lacks 'under --trace'

script more/b_test 'test -s "$KERNEL" && test -d "$1"'
cat >settings.toml <<'END'
format = 1
[[suite]]
match = "b_test"
env = { KERNEL = "${KPACK_KERNEL_DIR}/in" }
arguments = ["${KPACK_OUTPUT_DIR}"]
END
pack more --kernels extra --config settings.toml --trace -o by-setting
lacks 'under --trace'

rm -r tests more extra src build
passes 3
exits 0 ./by-flag
exits 0 ./by-setting
