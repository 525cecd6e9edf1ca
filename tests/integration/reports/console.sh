#!/usr/bin/env bash
# A terminal gets colour and a status line, and a pipe gets neither.
source "$(dirname "$0")/../../support/lib.sh"

terminal=$(type -P script) || skip "util-linux's script is not installed"
gtest tests/suite 'A.Naps nap nap nap nap nap nap nap nap nap nap' 'A.Fails fail'
pack tests
export TERM=xterm
exits 1 "$terminal" -qec ./gpu-tests /dev/null
prints $'\e[31m1 passed, 1 failed, 0 skipped\e[0m'
prints '0 done, 0 failed; running suite::A.Naps'
NO_COLOR=1 exits 1 "$terminal" -qec './gpu-tests -k fails' /dev/null
lacks $'\e[3'
exits 1 ./gpu-tests
lacks $'\e'
exits 1 ./gpu-tests -k fails --color=yes
prints $'\e[31mFAILED'
