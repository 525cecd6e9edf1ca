#!/usr/bin/env bash
# A plugin among the tests opens by any name that worked in place, with all that it needs.
source "$(dirname "$0")/../../support/lib.sh"

library lib/libinner.so 'int inner(void) { return 8; }'
library tests/plugins/libplugin.so 'int inner(void); int answer(void) { return inner(); }' \
  -Llib -linner -Wl,-rpath,"$PWD/lib"
opening tests/relative_test ./plugins/libplugin.so 8
opening tests/absolute_test "$PWD/tests/plugins/libplugin.so" 8
opening tests/origin_test libplugin.so 8 "-Wl,-rpath,\$ORIGIN/plugins"
opening tests/runpath_test libplugin.so 8 -Wl,-rpath,"$PWD/tests/plugins"
library unused/libgone.so 'int x;'
library tests/libunused.so 'int y;' -Lunused -lgone
pack tests
mentions warning 'tests/libunused.so needs libgone.so' 'not found'
rm -r lib tests
passes 4
