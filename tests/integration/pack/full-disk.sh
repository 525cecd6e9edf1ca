#!/usr/bin/env bash
# A pack that cannot be finished leaves nothing.
source "$(dirname "$0")/../../support/lib.sh"

need_sandbox
program tests/a_test 'int main(void) {}'
mkdir small
# shellcheck disable=SC2016 # The inner shell expands them.
exits 0 sandbox --size 3000000 --tmpfs "$PWD/small" \
  sh -c 'kpack bundle --tests tests -o small/bundle; echo "status $?, left: [$(ls -A small)]"'
prints 'No space left on device'
prints 'status 1, left: []'
