#!/usr/bin/env bash
# Six ways to end give six outcomes, alike in the console, JUnit and JSON, at -j1 and -j4.
source "$(dirname "$0")/../../support/lib.sh"

due='A.Crashes=CRASHED A.Exits=EXITED A.Fails=FAILED A.Hangs=TIMED OUT A.Passes=PASSED A.Skips=SKIPPED'
as_console() { tr 'a-z_' 'A-Z ' <<<"$1"; }

run_all() {
  exits 1 ./gpu-tests -v "-j$1" --timeout "$timeout" --junit report.xml --json report.json
  { timed_out_only A.Hangs && grep -q 'printed by A.Hangs' "$out"; } || too_slow
}
for framework in gtest catch2-v3; do
  scripted $framework tests/suite 'A.Passes pass' 'A.Fails say fail' 'A.Crashes printf crash' \
    'A.Hangs printf hang' 'A.Exits exit0' 'A.Skips skip'
  pack tests
  for jobs in 1 4; do
    with_growing_timeout run_all $jobs
    same "$(outcomes)" "$due"
    ends_with '1 passed, 4 failed, 1 skipped'
    for text in 'said by A.Fails' 'printed by A.Crashes' 'printed by A.Hangs' 'failed on purpose' SIGSEGV \
      'skipped on purpose' 'code 0' "timeout of $timeout s" \
      "repeat: ./gpu-tests suite::A.Fails --timeout $timeout"; do
      prints "$text"
    done

    same "$(report '.tests | sort_by(.name)[] | "\(.name)=\(.outcome | ascii_upcase | sub("_"; " "))"')" "$due"
    same "$(report '.summary | .passed, .failed, .skipped, .not_run')" '1 4 1 0'

    same "$(xpath 'concat(/*/@tests, /*/@failures, //testsuite/@skipped, count(//testcase))')" 6416
    for name in Crashes Exits Fails Hangs; do
      prints "A.$name $(as_console "$(xpath "string(//testcase[@name='A.$name']/failure/@type)")") ("
    done
    same "$(xpath 'concat(//testcase[skipped]/@name, " ", //testcase[not(*)]/@name)')" 'A.Skips A.Passes'
    same "$(xpath 'contains(//testcase[@name="A.Crashes"]/system-out, "printed by A.Crashes")')" true
  done
done
