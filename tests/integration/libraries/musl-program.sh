#!/usr/bin/env bash
# A program built for musl is refused, since the shim works only with glibc.
source "$(dirname "$0")/../../support/lib.sh"

program tests/a_test 'int main(void) {}' -Wl,--dynamic-linker,/lib/ld-musl-x86_64.so.1
refused 1 glibc --tests tests
mentions tests/a_test ' not ' glibc
