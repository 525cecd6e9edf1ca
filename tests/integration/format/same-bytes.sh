#!/usr/bin/env bash
# The same inputs give the same bytes, whatever the time, place, order or number of cores.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/a/suite 'A.B pass'
script tests/b/b_test true
head -c 20000000 /dev/urandom >tests/a/large
pack tests/a tests/b
mkdir elsewhere
cp -r tests elsewhere/copy
touch -d 2001-02-03 elsewhere/copy/a/*
cpu=$(sed -nE 's/^Cpus_allowed_list:\s*([0-9]+).*/\1/p' /proc/self/status)
TZ=Asia/Tokyo LANG=C exits 0 taskset -c "$cpu" kpack bundle --tests elsewhere/copy/{b,a} -o again
cmp gpu-tests again

pack tests --level 1 -o quick
pack tests --level 9 -o small
(($(stat -c %s small) < $(stat -c %s quick))) || fail '--level had no effect'
