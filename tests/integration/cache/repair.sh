#!/usr/bin/env bash
# A cached file that has been removed, truncated or changed is repaired.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so.1.0 1 -Wl,-soname,libanswer.so.1
ln -s libanswer.so.1.0 lib/libanswer.so.1
asking tests/a_test 1 lib/libanswer.so.1 -Wl,-rpath,"$PWD/lib"
pack tests
rm -r lib
passes 1
cached=$(find "$KPACK_CACHE_DIR" -name libanswer.so.1.0)

rm -f "$cached"
passes 1
rm "${cached%.0}"
passes 1
chmod u+w "$cached"
truncate -s 100 "$cached"
passes 1
chmod u+w "$cached"
flip_bit "$cached" 0
chmod u-w "$cached"
passes 1
rm -rf "$KPACK_CACHE_DIR/v1/objects"
passes 1
rm -rf "$KPACK_CACHE_DIR/v1/trees"
passes 1
