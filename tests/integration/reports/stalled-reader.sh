#!/usr/bin/env bash
# A reader that has stalled keeps neither the report nor a signal waiting.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite A.{1,2}\ flood\ fail
pack tests
mkfifo pipe
exec 9<>pipe
./gpu-tests --junit report.xml >pipe &
wait_until test -s report.xml
kill -TERM $!
exits 143 wait $!
