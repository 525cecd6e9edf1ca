#!/usr/bin/env bash
# A test's own LD_LIBRARY_PATH works as in place: it beats RUNPATH, and not RPATH.
source "$(dirname "$0")/../../support/lib.sh"

answering tests/real/libanswer.so 1
answering tests/mock/libanswer.so 2
asking tests/runpath 2 -Ltests/real -lanswer -Wl,--enable-new-dtags,-rpath,"$PWD/tests/real"
asking tests/rpath 1 -Ltests/real -lanswer -Wl,--disable-new-dtags,-rpath,"$PWD/tests/real"
# shellcheck disable=SC2016 # The script expands them.
script tests/a_test 'for path in "$PWD/mock" mock; do
    LD_LIBRARY_PATH=$path ./runpath
    LD_LIBRARY_PATH=$path ./rpath
  done'
(cd tests && ./a_test)
pack tests

asking tests/bare_test 2 -Ltests/real -lanswer
pack tests --env "LD_LIBRARY_PATH=\${KPACK_ROOT}/mock" -o second
rm -r tests
passes 1
exits 0 ./second bare_test
