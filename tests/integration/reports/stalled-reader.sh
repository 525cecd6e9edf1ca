#!/usr/bin/env bash
# When nothing reads the run's output, the report is still written and SIGTERM is still obeyed.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite A.{1,2}\ flood\ fail
pack tests
mkfifo pipe
exec 9<>pipe
./gpu-tests --junit report.xml >pipe &
wait_until test -s report.xml
kill -TERM $!
exits 143 wait $!
