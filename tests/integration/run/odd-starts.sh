#!/usr/bin/env bash
# A bundle runs through PATH, a link, closed streams, few files and a strict umask.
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
