#!/usr/bin/env bash
# A long run is not disturbed when a short run ends, or when its bundle is replaced.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so 1
asking tests/helper 1 lib/libanswer.so -Wl,-rpath,"$PWD/lib"
# shellcheck disable=SC2016 # The test's shell expands it.
script tests/a_test 'touch "$GATE.reached"; until test -e "$GATE"; do sleep 0.05; done; ./helper'
script tests/b_test ./helper
pack tests
GATE=$PWD/gate ./gpu-tests >log &
wait_until test -e gate.reached
passes 1 b_test

answering lib/libanswer.so 2
pack tests
KPACK_CACHE_SIZE=0 exits 1 ./gpu-tests b_test
rm -r gpu-tests lib
touch gate
exits 0 wait $!
same "$(tail -n 1 log)" '2 passed, 0 failed, 0 skipped'
