#!/usr/bin/env bash
# --dry-run shows the plan and writes nothing. No pack runs a test.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so 1
program tests/a_test "__attribute__((constructor)) void f(void) { fopen(\"$PWD/ran\", \"w\"); }
  int main(void) {}" -Llib -lanswer -Wl,-rpath,"$PWD/lib"
pack tests --dry-run
prints 'a_test (plain)'
prints "$PWD/lib/libanswer.so"
prints 'target needs'
absent gpu-tests
pack tests
absent ran
