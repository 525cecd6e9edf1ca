#!/usr/bin/env bash
# The cases of a program in a folder share one process and run once, as in place, whatever fails among them.
source "$(dirname "$0")/../../support/lib.sh"

for framework in gtest old-gtest catch2-v2 catch2-v3 doctest; do
  echo "$framework"
  scripted $framework tests/suite 'A.Prepares poison make-folder' 'A.Fails fail' 'A.Depends fail-unless-poisoned' \
    'A.Crashes crash' 'A.After fail-unless-poisoned'
  pack tests
  for flag in -j1 -j2; do
    exits 1 ./gpu-tests -v $flag
    same "$(outcomes)" 'A.After=FAILED A.Crashes=CRASHED A.Depends=PASSED A.Fails=FAILED A.Prepares=PASSED'
    same "$(ran)" 'A.Prepares A.Fails A.Depends A.Crashes A.After'
    prints 'without what earlier tests had set up'
  done
done

# A retry must see the exit code of the cases before the crash, and their second run cannot fail them.
gtest tests/suite 'A.Once make-folder' 'A.Flaky crash-once'
pack tests
exits 1 ./gpu-tests -v --retries 1
same "$(outcomes)" 'A.Flaky=FLAKY A.Once=PASSED suite=FAILED'
mentions A.Once 'ran again'
