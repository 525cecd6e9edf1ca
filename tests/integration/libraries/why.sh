#!/usr/bin/env bash
# kpack why shows the chain that pulled a file in.
source "$(dirname "$0")/../../support/lib.sh"

library lib/libinner.so.3 'int x;'
answering lib/libanswer.so 1 lib/libinner.so.3 "-Wl,-rpath,\$ORIGIN"
answering lib/libcuda.so.1 1
asking tests/a_test 1 -Llib -lanswer lib/libcuda.so.1 -Wl,-rpath,"$PWD/lib"
pack tests
for name in libinner.so.3 libinner inner 'libin*.3'; do
  exits 0 kpack why gpu-tests "$name"
  same "$(cat "$out")" "system$PWD/lib/libinner.so.3
  needed by system$PWD/lib/libanswer.so
  needed by root/a_test
  which came with --tests"
done
exits 0 kpack why gpu-tests libcuda.so.1
prints 'not packed: the target supplies it, for a_test'
exits 1 kpack why gpu-tests libabsent
