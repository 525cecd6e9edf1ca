#!/usr/bin/env bash
# A library that only ld.so.cache knows is found, in each format of that file.
source "$(dirname "$0")/../../support/lib.sh"

need_sandbox
answering lib/libanswer.so.1 6
asking tests/a_test 6 lib/libanswer.so.1
echo "$PWD/lib" >conf
for format in new compat; do
  /sbin/ldconfig -X -c "$format" -f conf -C "$PWD/$format"
  exits 0 sandbox --ro-bind "$format" /etc/ld.so.cache kpack bundle --tests tests
  passes 1
done
