#!/usr/bin/env bash
# --keep leaves the run's tree in place. Its programs still start, and later runs do not remove it.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so 42
asking tests/a_test 42 -Llib -lanswer -Wl,-rpath,"$PWD/lib"
script tests/b_test 'echo evidence >left.txt'
pack tests
rm -r lib
passes 2 --keep
kept=$(sed -n 's/.*until you remove //p' "$err")
passes 2
same "$(cat "$kept/root/left.txt")" evidence
"$kept/root/a_test"
