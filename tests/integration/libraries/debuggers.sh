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

# Memcheck finds nothing in a clean program, and gdb can start a static one.
program clean/a_test 'int main(void) { puts("clean"); }'
program clean/static_test 'int main(void) {}' -static -g
pack clean
passes 1 a_test --wrapper 'valgrind -q --error-exitcode=1'
KPACK_UNWATCHED=1 exits 0 ./gpu-tests --exec gdb -q -batch -ex 'break main' -ex run static_test
prints 'Breakpoint 1, main'
