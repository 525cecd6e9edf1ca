#!/usr/bin/env bash
# A fixture has a result in each shard that needs it, and a pass in one shard hides no failure in another.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
script tests/b_test true
# shellcheck disable=SC2016 # The test's shell expands it.
script tests/setup_test 'test -z "$BREAK"'
pack tests
passes 2 a_test setup_test --json first.json
BREAK=yes exits 1 ./gpu-tests b_test setup_test --json second.json
as_shard() { jq ".shard = {index: $1, count: 2, sizes: [1, 1]}" "$2" >"$1.json"; }
as_shard 1 first.json
as_shard 2 second.json

exits 1 kpack merge 1.json 2.json --baseline 2.json --json report.json --junit report.xml
ends_with '2 runs: 3 passed, 1 failed, 0 skipped'
same "$(report '.failed[].id, .never_ran, (.problems + .fixed | length)')" 'setup_test 0 0'
same "$(xpath 'count(//testsuite[@name="a_test"])') $(xpath 'count(//testsuite[starts-with(@name, "setup_test on ")])')" '1 2'
exits 1 kpack merge report.json
ends_with '2 runs: 3 passed, 1 failed, 0 skipped'
