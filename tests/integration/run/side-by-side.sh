#!/usr/bin/env bash
# With --batch, -j shares one program's cases among workers. It starts with what took longest before.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.One meet' 'A.Two meet'
pack tests
passes 2 -j2 --batch --timeout 60
passes 2 -n 2 --batch --timeout 60
passes 2 --jobs 500 --batch --timeout 60
(ulimit -n 40 && passes 2 -j500 --batch --timeout 60)

rm -r tests
for name in a b c; do script tests/${name}_test true; done
first() { report '.tests | min_by(.attempts[0].process).id'; }

# The first run, with no history, has to see slow_test take the longest.
run_without_history() {
  rm -rf "$KPACK_CACHE_DIR"
  script tests/slow_test "sleep $timeout"
  pack tests
  passes 4 -j2 --json report.json
  [[ $(report '.tests | max_by(.seconds).id') == slow_test ]] || too_slow
}
with_growing_timeout run_without_history
same "$(first)" a_test
passes 4 -j2 --json report.json
same "$(first)" slow_test
same "$(report '[.tests[].attempts[].worker] | unique[]')" '1 2'
passes 3 -j auto -k 'not slow'
