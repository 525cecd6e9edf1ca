#!/usr/bin/env bash
# A plain program passes with 0, skips with 77, and fails with anything else.
source "$(dirname "$0")/../../support/lib.sh"

script tests/passes_test 'read -r line && exit 1; true'
script tests/fails_test 'echo to stdout; echo to stderr >&2; exit 2'
script tests/skips_test 'echo no device here; exit 77'
program tests/crashes_test 'int main(void) { abort(); }'
printf '#!./missing\n' | install /dev/stdin tests/unstartable_test
pack tests
exits 1 ./gpu-tests -v <<<'not for the tests'
same "$(outcomes)" 'crashes_test=CRASHED fails_test=FAILED passes_test=PASSED skips_test=SKIPPED unstartable_test=NOT STARTED'
for text in 'to stdout' 'to stderr' 'exited with code 2' SIGABRT 'skipped, no device here'; do prints "$text"; done
ends_with '1 passed, 3 failed, 1 skipped'
