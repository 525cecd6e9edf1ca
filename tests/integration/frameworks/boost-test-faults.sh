#!/usr/bin/env bash
# Boost.Test catches signals, and reports the cases that never began as passed. Each fault must still
# be laid to the right case, with the shared library and with the newest header-only variant.
source "$(dirname "$0")/../../support/lib.sh"

boost=$KPACK_DEV_CACHE/packages/libboost-headers-1.91.0/include
[[ -d $boost ]] || skip 'the newest Boost is not installed'
fixture boost-test_features shared/suite
mkdir header-only
g++ -s -isystem "$boost" -DBOOST_TEST_NO_MAIN -DBOOST_TEST_ALTERNATIVE_INIT_API -include boost/test/included/unit_test.hpp \
  "$root/tests/fixtures/boost_test_features.cpp" -o header-only/suite

# fails MISHAP TALLY FAILURES [ARGUMENT...]
fails() {
  MISHAP=$1 exits 1 ./gpu-tests --json report.json "${@:4}"
  ends_with "$2"
  same "$(report '.tests[] | select(.outcome | IN("passed", "skipped", "not_run") | not) | "\(.name[:17])=\(.outcome)"')" "$3"
}

one='9 passed, 1 failed, 5 skipped'
for variant in shared header-only; do
  pack $variant
  for flag in -j1 --isolate; do
    fails middle:throw "$one" middle=failed $flag
    prints 'thrown <on> purpose'
    for mishap in crash abort kill; do fails middle:$mishap "$one" middle=crashed $flag; done
    fails expects:check "$one" expects=failed $flag
    fails 'init:quiet middle:crash' "$one" middle=failed $flag
    MISHAP=middle:exit exits 1 ./gpu-tests $flag
    ends_with "$one"
    for mishap in global:late global:exit init:throw init:exit 'init:quiet middle:exit'; do
      MISHAP=$mishap exits 1 ./gpu-tests $flag
    done
    MISHAP=global:skip exits 5 ./gpu-tests $flag
    ends_with '0 passed, 0 failed, 15 skipped'
    MISHAP=init:quiet exits 0 ./gpu-tests $flag
    ends_with '10 passed, 0 failed, 5 skipped'
  done
  fails base:check '8 passed, 1 failed, 6 skipped' outer/base=failed
  fails base:crash '8 passed, 1 failed, 4 skipped, 2 not run' outer/base=crashed
  fails shared:throw '7 passed, 4 failed, 5 skipped' 'outer/base=failed outer/inner/typed=failed outer/inner/typed=failed =failed'
  fails global:late '0 passed, 1 failed, 0 skipped' first=failed --isolate suite::first
  MISHAP=global:throw exits 1 ./gpu-tests
  ends_with '0 passed, 15 failed, 0 skipped'
done
fails limited:hang "$one" limited=timed_out

hangs() {
  MISHAP=middle:hang exits 1 ./gpu-tests -v --timeout "$timeout"
  timed_out_only middle || too_slow
  [[ $was_too_slow ]] || ends_with "$one"
}
with_growing_timeout hangs
