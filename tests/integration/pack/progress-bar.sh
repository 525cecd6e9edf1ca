#!/usr/bin/env bash
# There is a progress bar on a terminal, and none in a pipe.
source "$(dirname "$0")/../../support/lib.sh"

program tests/a_test 'int main(void) {}'
terminal=$(type -P script) || skip "util-linux's script is not installed"
TERM=xterm exits 0 "$terminal" -qec 'kpack bundle --tests tests' /dev/null
prints 'packing ['
pack tests
lacks 'packing ['
lacks $'\e'
