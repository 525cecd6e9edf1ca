#!/usr/bin/env bash
# What a wrapper writes is kept for each process, although every test passes.
# shellcheck disable=SC2016 # The wrapper's shell expands them.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
script tests/b_test true
script profiler 'sleep 0.03; basename "$1" >report.nsys-rep; sleep 0.03; exec "$@"'
pack tests
passes 2 --wrapper ./profiler
same "$(cat "$KPACK_CACHE_DIR"/v1/kept/*/{a,b}_test/report.nsys-rep | xargs)" 'a_test b_test'
