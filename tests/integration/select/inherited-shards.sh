#!/usr/bin/env bash
# GoogleTest's own variables are applied once, and give the cases that they give in place.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite A.{1,2,DISABLED_3,4,5,6,7}\ pass
# shellcheck disable=SC2016
script tests/a_test 'test -z "$GTEST_TOTAL_SHARDS$GTEST_SHARD_INDEX"'
pack tests
export GTEST_TOTAL_SHARDS=2
for index in 0 1; do
  export GTEST_SHARD_INDEX=$index
  tests/suite >/dev/null
  in_place=$(ran)
  GTEST_SHARD_STATUS_FILE=$PWD/knows-$index exits 0 ./gpu-tests --json report.json
  same "$(ran)" "$in_place"
  same "$(report '.shard.index, .summary.passed')" "$((index + 1)) $((4 - index))"
  test -e knows-$index
done
passes 3 -k A.
exits 0 ./gpu-tests --shard 1/1
ends_with '7 passed, 0 failed, 1 skipped'
GTEST_SHARD_INDEX=2 exits 4 ./gpu-tests
prints GTEST_SHARD_INDEX

unset GTEST_TOTAL_SHARDS GTEST_SHARD_INDEX
GTEST_FILTER=A.1 passes 2
GTEST_FILTER=A.1 passes 2 -j2
GTEST_FILTER=A.1 passes 1 --gtest_filter=A.2
