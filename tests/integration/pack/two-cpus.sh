#!/usr/bin/env bash
# A bundle is for one CPU.
source "$(dirname "$0")/../../support/lib.sh"

program tests/a_test 'int main(void) {}'
cp tests/a_test tests/b_test
printf '\xb7' | dd of=tests/b_test bs=1 seek=18 conv=notrunc status=none # e_machine
refused 1 'tests/b_test is for aarch64, and tests/a_test is for x86-64' --tests tests
version=$(kpack --version)
[[ $version == *aarch64* ]] || refused 1 'no cross compiler' --tests tests/b_test
printf '\xf3' | dd of=tests/b_test bs=1 seek=18 conv=notrunc status=none
refused 1 'is for RISC-V, and a bundle can only be for x86-64 or aarch64' --tests tests/b_test
pack tests --exclude b_test --data tests/b_test
passes 1
