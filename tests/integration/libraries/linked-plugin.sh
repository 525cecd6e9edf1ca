#!/usr/bin/env bash
# A plugin's $ORIGIN is the folder of the link by which it is opened.
source "$(dirname "$0")/../../support/lib.sh"

library lib/libinner.so 'int inner(void) { return 2; }'
library store/deep/libplugin.so 'int inner(void); int answer(void) { return inner(); }' \
  -Llib -linner "-Wl,-rpath,\$ORIGIN/../lib"
opening tests/a_test ./libplugin.so 2
ln -s ../store/deep/libplugin.so tests/
pack tests
lacks warning

script tests/b_test true
pack tests --exclude a_test -o scripts-only
mentions warning target libinner.so
rm -r lib store
passes 1
