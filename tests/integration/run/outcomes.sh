#!/usr/bin/env bash
# A crash or an early exit costs one case, in the console and in JUnit alike.
source "$(dirname "$0")/../../lib.sh"

gtest tests/suite 'A.Passes pass' 'A.Fails say fail' 'A.Crashes say crash' 'A.Skips skip' 'B.Exits exit0' 'B.Last pass'
pack tests
exits 1 ./gpu-tests -v --junit report.xml
same "$(outcomes)" 'A.Crashes=CRASHED A.Fails=FAILED A.Passes=PASSED A.Skips=SKIPPED B.Exits=CRASHED B.Last=PASSED'
ends_with '2 passed, 3 failed, 1 skipped'
for text in 'said by A.Fails' 'said by A.Crashes' 'failed on purpose' SIGSEGV 'skipped on purpose' \
  'exited with code 0 during this test' 'repeat: ./gpu-tests suite::A.Fails'; do
  prints "$text"
done
same "$(xpath 'concat(/*/@tests, /*/@failures, /*/@skipped, count(//testcase))')" 6316
same "$(xpath 'string(//testcase[skipped]/@name)')" A.Skips
same "$(xpath 'normalize-space(//testcase[@name="A.Crashes"][failure]/system-out)')" 'said by A.Crashes'
