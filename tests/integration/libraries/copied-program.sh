#!/usr/bin/env bash
# A packed program still runs after a test has copied it elsewhere.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so 1
asking tests/helper 1 -Llib -lanswer -Wl,-rpath,"$PWD/lib"
script tests/a_test "cp helper '$PWD/copy'; env -i '$PWD/copy'"
pack tests
rm -r lib
passes 1
