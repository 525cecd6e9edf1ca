#!/usr/bin/env bash
# The error names who needs the library, where we looked, and two remedies that work.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so.2 1
asking tests/a_test 1 lib/libanswer.so.2 -Wl,-rpath,/opt/nowhere
refused 1 'tests/a_test needs libanswer.so.2, which was not found' --tests tests
prints 'looked in: /opt/nowhere, '
prints "--host-lib 'libanswer.so*'"

pack tests --lib lib
passes 1

pack tests --host-lib 'libanswer.so*' --host-lib libtypo
prints '--host-lib libtypo matches no library'
lacks "'libanswer.so*' matches"
prints 'libanswer.so.2, for a_test'
exits 1 ./gpu-tests
prints 'libanswer.so.2: cannot open shared object file'
LD_LIBRARY_PATH=$PWD/lib passes 1
