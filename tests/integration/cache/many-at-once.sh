#!/usr/bin/env bash
# Thirty-two cold starts at once all pass.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.B pass'
pack tests
runs=()
for n in {1..32}; do
  ./gpu-tests >"log$n" 2>&1 &
  runs+=($!)
done
for run in "${runs[@]}"; do wait "$run" || fail "$(cat log*)"; done
same "$(tail -qn 1 log* | uniq -c | xargs)" '32 1 passed, 0 failed, 0 skipped'
exits 1 grep warning log*

# While one start is unpacking, another unpacks nothing.
cache=$KPACK_CACHE_DIR/v1
rm -f "$cache"/objects/*
lock=("$cache"/trees/*.unpack)
exec 9<"${lock[0]}"
flock 9
./gpu-tests >log 9<&- &
waits() { grep -q "^230 " /proc/$!/syscall; } # In clock_nanosleep, between two tries of the lock.
wait_until waits
silent ls "$cache/objects"
exec 9<&-
wait $!
