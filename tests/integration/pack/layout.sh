#!/usr/bin/env bash
# Several paths keep their layout, and each suite starts in its own folder.
source "$(dirname "$0")/../../support/lib.sh"

script build/a/one_test 'grep -q data ../b/deep/input; test -d empty'
script build/b/deep/two_test 'grep -q data input'
script build/c/three 'test ! -e unpacked'
mkdir build/a/empty
echo data | tee build/b/deep/input >build/c/unpacked
pack build/b/ ./build/a build/c/three
rm -r build
exits 0 ./gpu-tests --list
same "$(xargs <"$out")" 'a/one_test b/deep/two_test c/three'
passes 3
