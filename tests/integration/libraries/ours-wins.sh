#!/usr/bin/env bash
# The packed library is loaded, even if another file is at its old path or on LD_LIBRARY_PATH.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so 1
asking tests/rpath_test 1 -Llib -lanswer -Wl,--disable-new-dtags,-rpath,"$PWD/lib"
asking tests/runpath_test 1 -Llib -lanswer -Wl,--enable-new-dtags,-rpath,"$PWD/lib"
opening tests/dlopen_test "$PWD/lib/libanswer.so" 1 -Llib -lanswer -Wl,-rpath,"$PWD/lib"
pack tests
answering lib/libanswer.so 2
exits 1 tests/rpath_test
LD_LIBRARY_PATH=$PWD/lib passes 3
