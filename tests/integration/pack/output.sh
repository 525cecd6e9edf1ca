#!/usr/bin/env bash
# An earlier bundle is replaced whole. Any other file needs --force.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
echo precious >gpu-tests
refused 1 --force --tests tests
same "$(cat gpu-tests)" precious
pack tests --force

ln gpu-tests earlier
script tests/b_test true
pack tests
passes 2
exits 0 ./earlier
ends_with '1 passed, 0 failed, 0 skipped'

refused 1 missing --tests tests missing
passes 2
refused 1 'not a file' --tests tests -o tests --force
refused 1 'files to pack' --tests tests -o tests/a_test --force
pack tests -o new/folder/bundle
exits 0 new/folder/bundle
