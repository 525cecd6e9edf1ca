#!/usr/bin/env bash
# A test that opens the terminal cannot hang the run.
source "$(dirname "$0")/../../support/lib.sh"

terminal=$(type -P script) || skip "util-linux's script is not installed"
script tests/a_test 'stty sane </dev/tty || true'
pack tests
exits 0 "$terminal" -qec './gpu-tests --json report.json' /dev/null
same "$(report '.tests[].outcome')" passed
