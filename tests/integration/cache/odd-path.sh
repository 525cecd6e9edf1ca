#!/usr/bin/env bash
# The cache's path may contain spaces, a colon and a dollar sign. A path with $LIB, which ld.so would expand, is
# skipped.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so 1
asking tests/a_test 1 lib/libanswer.so -Wl,-rpath,"$PWD/lib"
script tests/b_test ./a_test
gtest tests/suite 'A.Passes pass'
pack tests
rm -r lib
export KPACK_CACHE_DIR="$PWD/my cache: \$x;1" XDG_CACHE_HOME=$PWD/next
passes 3
lacks warning
passes 3 --no-cache
KPACK_CACHE_DIR=$PWD/\$LIB passes 3
mentions "\$LIB" ld.so expand
