#!/usr/bin/env bash
# A test that runs as root can overwrite packed files without changing their size. The next run still gets the
# originals.
source "$(dirname "$0")/../../support/lib.sh"

need_sandbox
mkdir tests
head -c 2000000 /dev/zero >tests/zeros
head -c 2000000 /dev/urandom >tests/noise
chmod a-w tests/*
answering lib/libanswer.so 1
asking tests/helper 1 lib/libanswer.so -Wl,-rpath,"$PWD/lib"
# shellcheck disable=SC2016 # The test's shell expands it.
script tests/a_test '
  ./helper; head -c 2000000 /dev/zero | cmp - zeros
  cp -p noise zeros
  echo changed | dd of="$(find "$KPACK_CACHE_DIR" -name libanswer.so)" conv=notrunc'
pack tests
rm -r lib
for _ in 1 2 3; do exits 0 unshare -r ./gpu-tests; done

# Nor does it reach a run that overlaps with its own.
# shellcheck disable=SC2016 # The test's shell expands them.
script overlap/a_test 'head -c 2000000 /dev/zero | cmp - zeros; if test "$INNER"; then echo changed >>zeros; else INNER=1 "$BUNDLE"; test "$(wc -c <zeros)" = 2000000; fi'
cp -p tests/zeros overlap
pack overlap
INNER='' BUNDLE=$PWD/gpu-tests exits 0 unshare -r ./gpu-tests
