#!/usr/bin/env bash
# A program's RPATH serves its libraries too. Its RUNPATH does not.
source "$(dirname "$0")/../../support/lib.sh"

library lib/libinner.so 'int inner(void) { return 4; }'
library lib/libanswer.so 'int inner(void); int answer(void) { return inner(); }' -Llib -linner
asking old/a_test 4 -Llib -lanswer -Wl,--disable-new-dtags,-rpath,"$PWD/lib"
asking new/a_test 4 -Llib -lanswer -Wl,--enable-new-dtags,-rpath,"$PWD/lib"
exits 127 new/a_test
refused 1 'not found' --tests new
mentions 'lib/libanswer.so needs libinner.so' 'not found'
prints 'loaded by: new/a_test'
pack old
rm -r lib
passes 1
