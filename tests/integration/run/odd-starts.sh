#!/usr/bin/env bash
# A bundle runs when started through PATH or a link, with closed streams, with a low limit on open files, or with a
# strict umask.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.B pass'
mkdir tests/data
touch tests/data/{1..200}
pack tests
(ulimit -n $((20 + 2 * $(nproc))) && umask 077 && passes 1)
mkdir bin
ln -s ../gpu-tests bin/linked
PATH=$PWD/bin:$PATH exits 0 linked
./gpu-tests --junit report.xml <&- >&- 2>&-
same "$(xpath 'string(/*/@tests)')" 1
