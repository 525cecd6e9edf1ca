#!/usr/bin/env bash
# --lib packs what a test opens by a computed name.
source "$(dirname "$0")/../../support/lib.sh"

library lib/libinner.so 'int inner(void) { return 9; }'
library lib/libplugin.so.1 'int inner(void); int answer(void) { return inner(); }' -Llib -linner "-Wl,-rpath,\$ORIGIN"
ln -s libplugin.so.1 lib/libplugin.so
opening tests/name_test libplugin.so 9
opening tests/soname_test libplugin.so.1 9
opening tests/path_test "$PWD/lib/libplugin.so" 9
refused 1 'shared library' --tests tests --lib tests/name_test

program more/idle_test 'int main(void) {}'
pack more --lib lib
mentions warning 'no library' '--lib lib'
LD_LIBRARY_PATH=lib pack tests/soname_test --lib libplugin.so.1 -o by-name
pack tests --lib lib/libplugin.so
rm -r lib
passes 3
exits 0 ./by-name
