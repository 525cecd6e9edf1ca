#!/usr/bin/env bash
# Programs for two different CPUs cannot be tests of the same bundle.
source "$(dirname "$0")/../../support/lib.sh"

program tests/a_test 'int main(void) {}'
cp tests/a_test tests/b_test
printf '\xb7' | dd of=tests/b_test bs=1 seek=18 conv=notrunc status=none # e_machine
refused 1 aarch64 --tests tests
grep -q 'b_test.*aarch64.*a_test.*x86-64' "$err"
version=$(kpack --version)
[[ $version == *aarch64* ]] || refused 1 'no cross compiler' --tests tests/b_test
printf '\xf3' | dd of=tests/b_test bs=1 seek=18 conv=notrunc status=none
refused 1 RISC-V --tests tests/b_test
mentions RISC-V x86-64 aarch64
pack tests --exclude b_test --data tests/b_test
passes 1
