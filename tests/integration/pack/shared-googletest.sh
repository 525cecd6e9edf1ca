#!/usr/bin/env bash
# A program is recognised when GoogleTest is a shared library, and it has no section headers.
source "$(dirname "$0")/../../support/lib.sh"

mkdir lib tests
g++ -shared -fPIC -o lib/libframework.so -I/usr/src/googletest/googletest \
  /usr/src/googletest/googletest/src/gtest{-all,_main}.cc
printf '#include <gtest/gtest.h>\nTEST(A, B) { EXPECT_EQ(1 + 1, 2); }\n' |
  g++ -x c++ - -o tests/suite -Llib -lframework -Wl,-rpath,"$PWD/lib"
# e_shoff, and then e_shnum and e_shstrndx.
head -c 8 /dev/zero | dd of=tests/suite bs=1 seek=40 conv=notrunc status=none
head -c 4 /dev/zero | dd of=tests/suite bs=1 seek=60 conv=notrunc status=none

# This one has nothing but its libraries.
printf '#include <gtest/gtest.h>\nTEST(C, D) { EXPECT_EQ(2 + 2, 4); }\n' |
  g++ -x c++ - -shared -fPIC -o lib/libcases.so
program tests/shell '' -Llib -lcases -lframework -Wl,-rpath,"$PWD/lib"
pack tests
rm -r lib
passes 2 suite::A.B shell::C.D
