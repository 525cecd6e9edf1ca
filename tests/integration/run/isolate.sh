#!/usr/bin/env bash
# --isolate gives each case its own process, so a bad exit code is charged to the right case.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite '@exit exit23-if-poisoned' 'A.One pass' 'A.Leaks poison' 'A.Three pass'
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes) $(processes)" 'A.Leaks=PASSED A.One=PASSED A.Three=PASSED suite=FAILED 1'
exits 1 ./gpu-tests -v --isolate --json report.json
same "$(outcomes) $(processes)" 'A.Leaks=FAILED A.One=PASSED A.Three=PASSED 3'
same "$(report '.tests[] | select(.outcome == "failed").repeat')" './gpu-tests suite::A.Leaks --isolate'
