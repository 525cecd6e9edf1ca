#!/usr/bin/env bash
# --debugger runs just the case that is named, on the framework's own console, or else refuses the id.
source "$(dirname "$0")/../../support/lib.sh"

need gdb
frameworks=(gtest doctest catch2-v2 catch2-v3)
for framework in "${frameworks[@]}"; do
  scripted "$framework" "tests/$framework" 'A.One pass' 'A.OneMore pass' 'B.Crashes crash'
done
gtest tests/broken '@main crash' 'A.One pass'
pack tests
debug() { ./gpu-tests --debugger "$1" -- -nx -batch -ex run; }

for framework in "${frameworks[@]}"; do
  exits 0 debug "$framework::A.One"
  same "$(ran)" A.One
  prints 'exited normally'
  lacks '<?xml'
  exits 0 debug "$framework::B.Crashes"
  same "$(ran)" B.Crashes
  prints 'received signal'
  exits 4 debug "$framework::A.Onr"
  mentions 'hint: ' "$framework::A.One"
  exits 4 debug "$framework::A"
  mentions '2 tests' "$framework::A.OneMore"
  absent "$TRACE"
done

exits 0 debug gtest
same "$(ran)" 'A.One A.OneMore B.Crashes'
GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=1 GTEST_FILTER='B.*' exits 0 debug gtest::A.One
same "$(ran)" A.One
exits 4 debug gtets
mentions 'hint: ' gtest
exits 4 debug ''
exits 3 debug broken::A.One
mentions broken SIG list
