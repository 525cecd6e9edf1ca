#!/usr/bin/env bash
# doctest's kinds of case keep their results, and any name can be selected.
source "$(dirname "$0")/../../support/lib.sh"

fixture doctest_features tests/suite
pack tests
for flag in -j1 --isolate --shuffle; do
  exits 1 ./gpu-tests $flag --json report.json
  ends_with '6 passed, 5 failed, 1 skipped'
  same "$(report '.tests[] | select(.outcome != "passed") | "\(.name)=\(.outcome),"')" \
    'may fail and then crashes=crashed, fails more than expected=failed, throws=failed, disabled=skipped, twin=crashed, fails in a subcase=failed,'
done
mentions 'CHECK(1 + 1 == 3)' '2 == 3' 'the context' inner
prints 'thrown <on> purpose'

passes 1 'suite::twin (2)'
passes 1 'suite::odd, "quoted" a\b <&>'
passes 1 -m quick
passes 1 -- --test-suite=quick
passes 2 -j2 -- '-tc=typed*'
exits 1 ./gpu-tests suite::disabled --gtest_also_run_disabled_tests
prints 'it ran'
