#!/usr/bin/env bash
# A terminal gets colour and a status line, and a pipe gets neither.
source "$(dirname "$0")/../../support/lib.sh"

terminal=$(type -P script) || skip "util-linux's script is not installed"
gtest tests/suite 'A.Waits meet' 'A.Fails fail'
pack tests
export TERM=xterm

# A.Waits waits for a folder named `second`, which is made once the status line has shown the case.
"$terminal" -qec ./gpu-tests /dev/null >"$out" 2>"$err" </dev/null &
wait_until grep -q 'running suite::A.Waits' "$out"
mkdir "$(echo "$KPACK_CACHE_DIR"/v1/runs/*/root)/second"
status=0
wait $! || status=$?
same $status 1
prints $'\e[31m1 passed, 1 failed, 0 skipped\e[0m'
prints '0 done, 0 failed; running suite::A.Waits'
NO_COLOR=1 exits 1 "$terminal" -qec './gpu-tests -k fails' /dev/null
lacks $'\e[3'
gtest tests/suite 'A.Naps nap nap nap nap nap nap nap nap nap nap' 'A.Fails fail'
pack tests
exits 1 ./gpu-tests
lacks $'\e'
exits 1 ./gpu-tests -k fails --color=yes
prints $'\e[31mFAILED'
