#!/usr/bin/env bash
# Files keep their times, whether they are unpacked for each run or linked from the cache.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/lib.sh"

program tests/tool 'int main(void) {}'
echo small >tests/small
head -c 2000000 /dev/urandom >tests/large
head -c 2000000 /dev/urandom >tests/twin
touch -d '2020-01-01 00:00:00.25 UTC' tests/small
touch -d '2021-01-01 00:00:00.5 UTC' tests/large tests/twin
touch -d '2022-01-01 00:00:00.75 UTC' tests/tool
script tests/a_test 'stat -c %.2Y small large tool | xargs >"$TRACE"; if cmp -s large twin; then exit 1; fi; cp -p large twin'
pack tests
for _ in cold warm; do
  passes 1
  same "$(cat "$TRACE")" '1577836800.25 1609459200.50 1640995200.75'
done
exits 0 kpack extract gpu-tests files
same "$(stat -c %.2Y files/root/small)" 1577836800.25
SOURCE_DATE_EPOCH=1600000000 pack tests
passes 1
same "$(cat "$TRACE")" '1577836800.25 1600000000.00 1600000000.00'

# A write does not reach the next run even if the test puts the time back.
rm tests/twin
script tests/a_test 'cmp large "$ORIGINAL"; touch -r large time; echo changed | dd of=large conv=notrunc; touch -r time large'
cp tests/large original
pack tests
for _ in cold warm; do ORIGINAL=$PWD/original passes 1; done
