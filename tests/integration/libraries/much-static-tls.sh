#!/usr/bin/env bash
# A library with a large initial-exec TLS block, as jemalloc has, still loads.
source "$(dirname "$0")/../../support/lib.sh"

library lib/libanswer.so '__thread char block[200000];
  int answer(void) { return ++block[199999]; }' -ftls-model=initial-exec
asking tests/a_test 1 -Llib -lanswer -Wl,-rpath,"$PWD/lib"
pack tests
passes 1

# So does a library that the caller preloads, even into the packed shell.
library libstorage.so '__thread char room[9000] __attribute__((tls_model("initial-exec"))); char* use(void) { return room; }'
script more/a_test true
pack more
LD_PRELOAD=$PWD/libstorage.so passes 1
