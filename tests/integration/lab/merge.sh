#!/usr/bin/env bash
# A merge fails if a report is missing or truncated, or if the shards come from different bundles or selections.
source "$(dirname "$0")/../../support/gpu.sh"

gtest tests/suite A.Case{1..30}' pass'
pack tests
for n in 1 2 3; do exits 0 ./gpu-tests --shard $n/3 --json '{shard}.json'; done
exits 0 kpack merge 1.json 2.json 3.json 1.json --json all.json --junit report.xml --markdown report.md
ends_with '3 runs: 30 passed, 0 failed, 0 skipped'
same "$(xpath 'count(//testcase[@classname="suite"])')" 30
grep -q '^## Passed: 30 passed' report.md
jq -S . all.json >sorted.json
exits 0 kpack merge sorted.json 2.json
ends_with '3 runs: 30 passed, 0 failed, 0 skipped'
exits 0 kpack merge sorted.json --json again.json
same "$(jq -S . again.json)" "$(cat sorted.json)"

# Two reports to one stream come whole, one after the other.
kpack merge all.json --junit /dev/stdout --markdown /dev/stdout | cat >both.txt
cat report.xml report.md >expected.txt
cmp -n "$(wc -c <expected.txt)" both.txt expected.txt

exits 1 kpack merge 1.json 3.json --junit report.xml --json report.json
mentions 'no report' 2/3
same "$(report .never_ran)" "$(query '.tests | length' 2.json)"
same "$(xpath 'string(/*/@errors)')" 2
head -c 900 2.json >cut.json
{ cat 2.json && printf '\0' && cat 1.json; } >joined.json
sed '$s/}/,"exit_code":1}/' 2.json >twice.json
jq '.runs[1] = null' all.json >hole.json
jq '.runs[1] = {}' all.json >blank.json
for bad in cut.json missing.json gpu-tests joined.json twice.json hole.json blank.json; do
  exits 1 kpack merge 1.json 2.json 3.json "$bad"
  mentions "$bad" incomplete
done
exits 4 kpack merge 1.json 2.json --json 2.json
test -s 2.json
ln -s . here
for other in one ./one here/one; do
  exits 4 kpack merge all.json --json one --html "$other"
  mentions --json --html both
  exits 4 ./gpu-tests --junit one --json "$other"
  mentions --junit --json both
done
exits 4 ./gpu-tests --junit new/one --json new/./one
exits 4 ./gpu-tests --output-dir new/ --json new
absent new
exits 0 kpack merge all.json --json /dev/null --html /dev/null

# A field that a later kpack adds, and a BOM from each of two editors.
{ printf '\xEF\xBB\xBF\xEF\xBB\xBF' && jq '.runs = [{}]' 2.json; } >later.json
exits 0 kpack merge 1.json later.json 3.json --json again.json
exits 0 kpack merge again.json
ends_with '3 runs: 30 passed, 0 failed, 0 skipped'

exits 0 ./gpu-tests --shard 2/3 -k Case1 --json other.json
exits 1 kpack merge 1.json other.json 3.json
mentions flags select
GTEST_FILTER='*Case1*' exits 0 ./gpu-tests --shard 2/3 --json other.json
exits 1 kpack merge 1.json other.json 3.json
mentions ' not ' 'same tests'

gtest tests/suite 'A.One skip' 'A.Two skip'
pack tests
exits 0 ./gpu-tests --shard 2/3 --json other.json
exits 1 kpack merge 1.json other.json 3.json
prints 'different bundles'
for n in 1 2; do exits 0 ./gpu-tests --shard $n/2 --json 'skipped-{shard}.json'; done
exits 5 kpack merge skipped-?.json
exits 1 kpack merge skipped-?.json all.json
prints 'different bundles'
exits 4 kpack merge --html skipped-?.json
jq -e .tests skipped-1.json >/dev/null

# Two hosts that have as many tests for each shard, but not the same ones.
gtest tests/suite {A,B}.{One,Two}' pass'
pack tests
for n in 0 1; do
  for group in A B; do
    GTEST_FILTER="$group.*" GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=$n exits 0 ./gpu-tests --json "$group$n.json"
  done
done
exits 1 kpack merge A0.json B1.json
mentions ' not ' 'same tests'
exits 0 kpack merge A?.json B?.json
for group in A B; do GTEST_FILTER="$group.*" exits 0 ./gpu-tests --json "$group.json"; done
exits 0 kpack merge A.json B.json
mentions warning 'other tests'
exits 5 ./gpu-tests -k Nothing --json idle.json
exits 5 kpack merge A.json idle.json
