#!/usr/bin/env bash
# Each program gets the library that ld.so gives it in place.
source "$(dirname "$0")/../../support/lib.sh"

answering rpath/libanswer.so 1
answering variable/libanswer.so 2
answering runpath/libanswer.so 3
link=(-Lrpath -lanswer)
asking tests/rpath_test 1 "${link[@]}" -Wl,--disable-new-dtags,-rpath,"$PWD/rpath"
asking tests/runpath_test 2 "${link[@]}" -Wl,--enable-new-dtags,-rpath,"$PWD/runpath"
asking other/origin_test 3 "${link[@]}" "-Wl,--enable-new-dtags,-rpath,/nowhere:\${ORIGIN}/../runpath"

# ld.so passes over a library for another CPU.
install -D rpath/libanswer.so foreign/libanswer.so
printf '\xb7' | dd of=foreign/libanswer.so bs=1 seek=18 conv=notrunc status=none

for test in tests/*; do LD_LIBRARY_PATH=foreign:variable "$test"; done
other/origin_test
LD_LIBRARY_PATH=foreign:variable pack tests
pack other -o second
rm -r rpath variable runpath
passes 2
exits 0 ./second
