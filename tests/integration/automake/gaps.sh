#!/usr/bin/env bash
# What `make check` would run, or build again, never goes missing in silence.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/automake.sh"

am src <<'END'
check_SCRIPTS = made.sh
TESTS = made.sh sub/writes.sh
made.sh: made.in ; cp $(srcdir)/made.in $@
check: regress
regress: ; false
END
script src/made.in true
script src/sub/writes.sh 'echo text >sub/out'
generate src
configure
refused 1 'the recipe regress' --tests build --build
pack build -m 'not recipe'
lacks warning
absent build/sub
passes 2

sleep 0.1
script src/made.in false
echo 'def test_it(): assert False' >build/test_it.py
pack build -m 'not recipe'
mentions warning 'out of date' made.in
mentions warning pytest --plain
