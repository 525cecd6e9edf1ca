#!/usr/bin/env bash
# A path that gives no test is refused.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
mkdir empty sources
echo 'int answer() { return 1; }' >sources/test_a.cpp
mkfifo pipe
refused 1 'missing: No such file' --tests missing
refused 1 "--tests '': No such file" --tests ''
refused 1 'no tests in empty' --tests empty
refused 1 'no tests in sources' --tests tests sources
refused 1 test_a.cpp --tests sources/test_a.cpp
mentions test_a.cpp 'main()' 'test cases'
refused 1 'pipe is neither' --tests pipe
for flag in --data --kernels --lib; do refused 1 "$flag missing" --tests tests "$flag" missing; done
