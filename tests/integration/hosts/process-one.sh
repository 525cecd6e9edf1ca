#!/usr/bin/env bash
# As process 1 of a container, a bundle runs, reaps orphans, and obeys SIGTERM even before the first test starts.
source "$(dirname "$0")/../../support/lib.sh"

need_sandbox
gtest tests/suite 'A.Passes pass' 'A.Hangs announce hang'
script tests/orphan_test '(sleep 100 &)'
pack tests
as_init() { exec unshare -r --pid --kill-child --mount-proc ./gpu-tests "$@"; }
init_of() { xargs <"/proc/$1/task/$1/children"; }
(as_init -k 'not Hangs') >"$out"
ends_with '2 passed, 0 failed, 0 skipped'

ANNOUNCE=$PWD/pid as_init --junit report.xml >log &
wait_until test -s pid
kill -TERM "$(init_of $!)"
exits 143 wait $!
test -s report.xml

rm "$KPACK_CACHE_DIR"/v1/objects/*
exec {held}<"$(echo "$KPACK_CACHE_DIR"/v1/trees/*.unpack)"
flock "$held"
as_init >log &
is_waiting() { [[ $(ls "$KPACK_CACHE_DIR/v1/runs") ]]; }
wait_until is_waiting
kill -TERM "$(init_of $!)"
exits 143 wait $!
