#!/usr/bin/env bash
# dlopen finds a packed library by every name and path that worked in place, and by no other path.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libv.so.1.2.3 1 -Wl,-soname,libv.so.1
ln -s libv.so.1.2.3 lib/libv.so.1
ln -s libv.so.1 lib/libv.so
answering named/libnamed.so 1
answering data/libdata.so 1
n=0
for name in libv.so "$PWD/lib/libv.so.1.2.3" ../named/libnamed.so "\$ORIGIN/../named/libnamed.so" "$PWD/data/libdata.so"; do
  opening "tests/test_$((++n))" "$name" 1 -Llib -lv -Wl,-rpath,"$PWD/lib"
  (cd tests && "./test_$n")
done
program tests/test_missing 'int main(void) { return dlopen("/nowhere/libnamed.so", RTLD_NOW) != 0; }'
pack tests --lib named/libnamed.so --data data
rm -r lib named data
passes 6
