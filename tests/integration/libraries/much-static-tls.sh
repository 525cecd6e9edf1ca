#!/usr/bin/env bash
# A library with a large initial-exec TLS block, as jemalloc has, still loads.
source "$(dirname "$0")/../../support/lib.sh"

library lib/libanswer.so '__thread char block[200000];
  int answer(void) { return ++block[199999]; }' -ftls-model=initial-exec
asking tests/a_test 1 -Llib -lanswer -Wl,-rpath,"$PWD/lib"
pack tests
passes 1
