#!/usr/bin/env bash
# Shards that run at the same time keep each other's reports, though they were given the same path.
source "$(dirname "$0")/../../support/lib.sh"

# Neither test ends until both have begun.
meet() { echo "touch '$PWD/begun/$1'; until test -e '$PWD/begun/$2'; do sleep 0.05; done"; }
script tests/a_test "$(meet a b); false"
script tests/b_test "$(meet b a)"
pack tests
run_both() {
  rm -rf begun
  mkdir begun
  ./gpu-tests --shard 2/2 "$@" >second.log 2>&1 &
  exits 1 ./gpu-tests --shard 1/2 "$@"
  wait $!
}
count() { cat "${@:2}" | grep -c "$1"; }

run_both --gtest_output=xml:folder/
same "$(echo folder/*)" 'folder/gpu-tests.xml folder/gpu-tests_1.xml'
same "$(count '<testcase' folder/*) $(count '<failure' folder/*)" '2 1'

echo stale >r.xml
run_both --junit r.xml --json r.json
same "$(count '<testcase' r.xml r_1.xml) $(count '<failure' r.xml r_1.xml)" '2 1'
cat second.log >>"$out"
mentions warning r_1.json '{shard}'
exits 1 kpack merge r.json r_1.json
ends_with '2 runs: 1 passed, 1 failed, 0 skipped'

# A shard that starts later cannot tell such a file from an earlier run's, so it says what it replaces.
exits 0 ./gpu-tests --shard 2/2 --junit r.xml
mentions warning r.xml '{shard}'

# No empty report is there while the tests run, so a run that is killed leaves none.
rm begun/*
./gpu-tests b_test --gtest_output=xml:later/ >/dev/null &
wait_until test -e begun/b
silent ls -A later
touch begun/a
wait $!
test -s later/gpu-tests.xml
