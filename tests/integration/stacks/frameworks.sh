#!/usr/bin/env bash
# The stack goes to the case that crashed or hung, even where the framework catches the signal and raises it again.
source "$(dirname "$0")/../../support/stacks.sh"

for framework in gtest catch2-v3 doctest; do
  rm -rf tests
  scripted "$framework" tests/a_test 'A.Passes pass' 'A.Crashes crash'
  pack tests
  exits 1 ./gpu-tests --json report.json
  has_no_stacks a_test::A.Passes
  stacks_of a_test::A.Crashes
  mentions Process a_test SIGSEGV
  mentions raise libc.so.6
done
