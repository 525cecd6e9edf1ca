#!/usr/bin/env bash
# gdb stops in the libraries of a packed program, and valgrind runs it.
source "$(dirname "$0")/../../support/lib.sh"

need gdb valgrind
answering lib/libanswer.so 1 -g
asking tests/helper 1 -Llib -lanswer -Wl,-rpath,"$PWD/lib"
script tests/gdb_test "gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break answer' -ex run ./helper |
  grep 'Breakpoint 1, answer'"
script tests/valgrind_test 'valgrind -q --tool=none ./helper'
pack tests
rm -r lib
passes 2
