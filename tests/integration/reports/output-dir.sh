#!/usr/bin/env bash
# --output-dir keeps whole logs and the tests' files, and replaces no log.
source "$(dirname "$0")/../../support/lib.sh"

# shellcheck disable=SC2016
script tests/math/a_test 'seq 100000; echo made >"$KPACK_OUTPUT_DIR/plot.txt"; exit 1'
scripted catch2-v3 tests/suite 'A.Says say printf'
pack tests
exits 1 ./gpu-tests --output-dir kept/new --json report.json
prints 'log: kept/new/logs/math/a_test.1.log'
same "$(cat kept/new/plot.txt)" made
same "$(cat "$(report '.tests[0].attempts[0].log')")" "$(seq 100000)"
same "$(sort kept/new/logs/suite.1.log | xargs)" 'printed by A.Says said by A.Says'
exits 1 ./gpu-tests --output-dir kept/new math
same "$(cd kept/new/logs/math && echo *)" 'a_test.1.log a_test.2.log'
