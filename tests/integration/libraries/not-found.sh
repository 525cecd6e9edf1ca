#!/usr/bin/env bash
# The error for a missing library says what needs it and where kpack looked, and gives two remedies that work.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so.2 1
asking tests/a_test 1 lib/libanswer.so.2 -Wl,-rpath,/opt/nowhere
refused 1 'not found' --tests tests
mentions 'tests/a_test needs libanswer.so.2' 'not found'
prints 'looked in: /opt/nowhere, '
prints "--host-lib 'libanswer.so*'"

pack tests --lib lib
passes 1

pack tests --host-lib 'libanswer.so*' --host-lib libtypo
mentions warning '--host-lib libtypo' 'no library'
lacks 'libanswer.so*'
same "$(host_need libanswer.so.2)" 'library a_test'
exits 1 ./gpu-tests
prints 'libanswer.so.2: cannot open shared object file'
LD_LIBRARY_PATH=$PWD/lib passes 1
