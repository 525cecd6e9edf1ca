#!/usr/bin/env bash
# --dry-run runs no test, even with --trace.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test 'echo overwritten >results'
echo precious >tests/results
pack tests --dry-run --trace
prints 'what --trace would add is not shown'
same "$(<tests/results)" precious
