#!/usr/bin/env bash
# A child that a test leaves behind, holding its pipe, neither holds up the run nor outlives it.
source "$(dirname "$0")/../../lib.sh"

script tests/a_test "sleep 900 & echo \$! >'$PWD/pid'"
pack tests
passes 1
wait_until is_gone "$(cat pid)"
