#!/usr/bin/env bash
# Files that patchelf and strip have changed still run, and libraries arrive byte for byte.
source "$(dirname "$0")/../../support/lib.sh"

need patchelf
answering lib/libanswer.so 1
asking tests/a_test 1 lib/libanswer.so
strip tests/a_test lib/libanswer.so
patchelf --set-soname libanswer-renamed.so.1 --output lib/libanswer-renamed.so.1 lib/libanswer.so
patchelf --replace-needed libanswer.so libanswer-renamed.so.1 tests/a_test
patchelf --set-rpath "$PWD/lib" tests/a_test
patchelf --set-interpreter "$(realpath "$(patchelf --print-interpreter tests/a_test)")" tests/a_test
tests/a_test
pack tests
mv lib elsewhere
passes 1
cmp elsewhere/libanswer-renamed.so.1 "$(find "$KPACK_CACHE_DIR" -name libanswer-renamed.so.1)"
