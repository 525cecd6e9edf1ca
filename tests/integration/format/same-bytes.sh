#!/usr/bin/env bash
# The same inputs give the same bytes, whatever the order or the number of cores. With SOURCE_DATE_EPOCH,
# so does a later checkout.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/a/suite 'A.B pass'
script tests/b/b_test true
head -c 20000000 /dev/urandom >tests/a/large
export SOURCE_DATE_EPOCH=1700000000
pack tests/a tests/b
mv tests first
cp -r first tests
cpu=$(sed -nE 's/^Cpus_allowed_list:\s*([0-9]+).*/\1/p' /proc/self/status)
TZ=Asia/Tokyo LANG=C exits 0 taskset -c "$cpu" kpack bundle --tests tests/{b,a} -o again
cmp gpu-tests again
touch -d 2001-02-03 tests/a/large
pack tests/a tests/b -o again
exits 1 cmp gpu-tests again
SOURCE_DATE_EPOCH=yesterday refused 4 SOURCE_DATE_EPOCH --tests tests

pack tests --level 1 -o quick
pack tests --level 9 -o small
(($(stat -c %s small) < $(stat -c %s quick))) || fail '--level had no effect'
