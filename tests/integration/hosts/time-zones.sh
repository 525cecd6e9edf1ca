#!/usr/bin/env bash
# A test that names a time zone gets it on a host that has none, and no other bundle carries the zones.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.28
program tests/a_test '#include <time.h>
  int main(void) { time_t start = 0; setenv("TZ", "Asia/Tokyo", 1); tzset(); return localtime(&start)->tm_hour != 9; }'
script tests/b_test 'test "$(TZ=Asia/Kolkata date -d @0 +%H:%M)" = 05:30'
pack tests
exits 0 on_host glibc-2.28 ./gpu-tests
program more/c_test 'int main(void) {}'
pack more
silent inspect '.files[].path | select(test("zoneinfo"))'
