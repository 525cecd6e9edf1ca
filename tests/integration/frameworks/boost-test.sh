#!/usr/bin/env bash
# Boost.Test's kinds of case keep their results under any selection, and its own flags still work.
source "$(dirname "$0")/../../support/lib.sh"

fixture boost-test_features tests/suite
pack tests
same "$(inspect '.suites[].framework')" boost-test
for flags in -j1 --isolate --shuffle '--batch -j3' -x '-- --log_level=nothing -r no -o XML'; do
  # shellcheck disable=SC2086
  exits 0 ./gpu-tests --json report.json $flags
  ends_with '10 passed, 0 failed, 5 skipped'
  same "$(report '[.tests[] | select(.outcome == "skipped") | .name] | sort[]')" 'absent/one absent/two needs_off off unmet'
  same "$(result suite::absent/two)" 'skipped: precondition failed: no device'
done
same "$(report '.tests[] | select(.name == "first") | .file | endswith("boost_test_features.cpp")')" true

passes 1 'suite::odd_ a_b_c_|(1) "q" <&>'
passes 1 'suite::size 2'
passes 1 'suite::outer/inner/typed<std__pair<int_ char_>>'
passes 3 -m gpu
passes 3 -- --run_test=@gpu
passes 2 -- -t 'outer/inner/ty*'
passes 1 -k base -- '--run_test=outer:!outer/inner'
BOOST_TEST_RUN_FILTERS=first,middle passes 2
exits 1 ./gpu-tests suite::off --gtest_also_run_disabled_tests
prints 'it ran'
exits 1 ./gpu-tests -- --run_test=off
prints 'it ran'
MISHAP=middle:check exits 1 ./gpu-tests -- --result_code=no
mentions 1 + 1 '2 != 3'
exits 0 ./gpu-tests -- "--logger=JUNIT,error,$PWD/own.xml"
grep -q '<testcase.* name="middle"' own.xml
exits 1 ./gpu-tests -- --help
exits 1 ./gpu-tests -- --no-such-flag

# A case brings what it depends on, and so a failure there fails the run, as in place.
passes 1 suite::needs_base
MISHAP=base:check exits 1 ./gpu-tests suite::needs_base
prints '2 != 3'
for shard in 1 2 3 4; do
  ./gpu-tests --list --shard $shard/4 | { grep -c 'base$' || true; }
done | sort | xargs >together
same "$(cat together)" '0 0 0 2'

exits 0 ./gpu-tests --wrapper env --exec 'suite::size 2' --log_level=test_suite
same "$(grep -c 'Entering test case' "$out")" 1
