#!/usr/bin/env bash
# A wrapper runs each test process, and its exit code counts.
source "$(dirname "$0")/../../support/lib.sh"

need valgrind
program tests/overruns_test 'int main(void) { char* volatile bytes = malloc(4); bytes[5] = 1; free(bytes); }'
gtest tests/suite 'A.B pass'
pack tests
passes 2
exits 1 ./gpu-tests --wrapper 'valgrind -q --error-exitcode=9' overruns_test
prints 'Invalid write of size 1'

script wrap "echo \"\$1\" >>'$PWD/wrapped'; shift; \"\$@\"; exit 1"
exits 1 ./gpu-tests -v --wrapper "./wrap 'a \$b'" -k A.B
same "$(outcomes)" 'A.B=PASSED suite=FAILED'
same "$(cat wrapped)" "a \$b"
exits 1 ./gpu-tests --wrapper true suite
