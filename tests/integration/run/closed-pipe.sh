#!/usr/bin/env bash
# When its reader has gone, as with `| head`, a run stops its tests and does not exit 0.
source "$(dirname "$0")/../../support/lib.sh"

# shellcheck disable=SC2016 # The test's shell expands it.
script tests/a_test 'echo $$ >"$PID_FILE"; while :; do echo more; sleep 0.01; done'
pack tests
export PID_FILE=$PWD/pid
exits 141 bash -o pipefail -c './gpu-tests -s | head -n 5'
is_gone "$(cat pid)"
silent ls -A "$KPACK_CACHE_DIR/v1/runs"
