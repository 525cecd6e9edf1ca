#!/usr/bin/env bash
# GoogleTest's own variables are applied once.
source "$(dirname "$0")/../../lib.sh"

gtest tests/suite A.{1,2,3,4,5,6}\ pass
gtest tests/other 'B.Only pass'
pack tests
GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=1 passes 3
GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=1 passes 3 -k A.
GTEST_FILTER=A.1 passes 1
