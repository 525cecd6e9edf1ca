#!/usr/bin/env bash
# Shards are disjoint and complete, even where hosts list different cases.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite A.{1..40}\ pass
scripted doctest tests/other B.{1..10}\ pass
for name in a b c; do script tests/${name}_test true; done
pack tests
./gpu-tests --list | sort >all
for index in 1 2 3; do
  exits 0 ./gpu-tests --shard $index/3 --json report.json
  jq -r '.tests[].id' report.json >shard-$index
  same "$(grep -c _test shard-$index)" 1
  same "$(./gpu-tests --list --shard $index/3 | sort)" "$(sort shard-$index)"
done
same "$(sort shard-?)" "$(cat all)"

gtest tests/suite 'A.OnlyHere pass' A.{1..40}\ pass
pack tests
same "$(./gpu-tests --list --shard 2/3 | grep -v OnlyHere | sort)" "$(sort shard-2)"

# An empty shard is no failure, but an empty selection is.
exits 0 ./gpu-tests --shard 2/2 a_test
ends_with '0 passed, 0 failed, 0 skipped'
exits 5 ./gpu-tests --shard 2/2 -k nothing
