#!/usr/bin/env bash
# A merge refuses a report that contradicts itself, and takes every report that a run writes.
source "$(dirname "$0")/../../support/gpu.sh"

gtest tests/suite A.Case{1..8}' pass'
pack tests
passes 8 --json green.json
exits 0 ./gpu-tests --shard 1/2 --json shard.json
exits 0 kpack merge green.json --json merged.json

# refuses FILE EDIT WORDS...
refuses() {
  jq "$2" "$1" >edited.json
  exits 1 kpack merge edited.json
  mentions edited.json 'contradicts itself' "${@:3}"
}
refuses green.json '.summary.failed = 1' summary '1 failed'
refuses green.json 'del(.tests[0])' summary '7 passed'
refuses green.json '.tests[1] = .tests[0]' 'two results' suite::A.Case1
refuses green.json '.exit_code = 1' 'exit code is 1'
refuses green.json '.exit_code = 5' 'exit code is 5'
refuses green.json '.stopped_by = "SIGTERM"' 'exit code is 0' SIGTERM
refuses green.json '.tests = [] | .summary.passed = 0' 'exit code is 0'
refuses green.json '.tests[0].outcome = "failed"' suite::A.Case1 'no attempt failed'
refuses green.json '.tests[0].attempts[0].outcome = "crashed"' suite::A.Case1 attempt
refuses green.json '.tests[0].attempts[0].outcome = "skipped"' suite::A.Case1 'no attempt passed'
refuses green.json '.tests[0].flaky = true' suite::A.Case1 flaky
refuses green.json '.tests[0] |= (.flaky = true | .attempts += [.attempts[0] | .outcome = "failed"])' 'last attempt'
refuses green.json '(.tests[0] | ., .attempts[0]).outcome = "failed" | .summary += {passed: 7, failed: 1}' 'exit code is 0'
refuses shard.json 'del(.tests[0]) | .summary.passed -= 1' 'its shard has'
refuses shard.json '.shard.sizes += [1]' '2 shards' 'sizes of 3'
refuses merged.json '.summary.passed = 9' summary '9 passed'
refuses merged.json '.exit_code = 1' 'exit code is 1'
refuses merged.json '.problems = ["b is incomplete"]' 'exit code is 0'
refuses merged.json '.runs[0].summary.passed = 9' summary '9 passed'
exits 4 kpack merge green.json --baseline edited.json
prints 'contradicts itself'

# A run gives this id to both results of an item that pytest collects twice.
jq '.tests[0].id = "suite::A.Case1 (2)" | .tests[1] = .tests[0]' green.json >numbered.json
exits 0 kpack merge numbered.json

# accepts CODE FLAG...: the run's report merges, and so does the merged report, with the run's tally.
accepts() {
  local tally file
  rm -f "$TRACE"*
  # shellcheck disable=SC2016 # That shell expands them.
  exits "$1" sh -c 'echo $$ >pid; exec "$@"' sh ./gpu-tests --json run.json "${@:2}"
  tally=$(query '.summary | tojson' run.json)
  cp run.json report.json
  for file in first.json second.json; do
    mv report.json "$file"
    exits $(($1 > 128 ? 1 : $1)) kpack merge "$file" --json report.json
    lacks contradicts
    same "$(report '.summary | tojson')" "$tally"
  done
}
gtest tests/suite 'A.Passes pass' 'A.Flaky fail-once' 'A.Fails fail' 'A.Crashes crash' 'A.Skips skip' 'A.Last pass'
gtest tests/leaks 'B.Passes pass' '@exit exit23'
gtest tests/unlisted 'C.Passes pass' '@main crash'
# shellcheck disable=SC2016 # The test's shell expands it.
script tests/z_test 'test -z "$STOP" || { kill -TERM "$(cat "$STOP")"; sleep 100; }'
settings '[[suite]]' 'match = "suite"' 'gpus = 1'
pack tests
nvidia 80 90
accepts 1
accepts 1 --retries 2 --repeat 2 -j2
accepts 0 suite::A.Flaky --retries 1
accepts 1 -x
accepts 1 --each-gpu
accepts 5 suite::A.Skips
STOP=$PWD/pid accepts 143 z_test --repeat 2
exits 1 kpack merge "$root/tests/compatibility/1/report.json"
ends_with '1 run: 1 passed, 1 failed, 1 skipped'
