#!/usr/bin/env bash
# A library without a SONAME is needed by its path.
source "$(dirname "$0")/../../support/lib.sh"

program lib/absolute.so 'int answer(void) { return 1; }' -shared -fPIC
asking tests/absolute_test 1 "$PWD/lib/absolute.so"
program lib/origin.so 'int answer(void) { return 2; }' -shared -fPIC "-Wl,-soname,\$ORIGIN/../lib/origin.so"
asking tests/origin_test 2 lib/origin.so
pack tests
rm -r lib
passes 2
