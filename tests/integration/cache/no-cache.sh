#!/usr/bin/env bash
# --no-cache leaves nothing behind, however the run ends.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.Hangs announce hang' 'A.Passes pass'
pack tests
mkdir tmp home
unset KPACK_CACHE_DIR XDG_CACHE_HOME
export TMPDIR=$PWD/tmp HOME=$PWD/home
is_clean() {
  local files
  files=$(find tmp home -mindepth 1) && [[ ! $files ]]
}
has_files() { [[ $(find tmp home -mindepth 1) ]]; }
start() {
  rm -f pid
  ANNOUNCE=$PWD/pid ./gpu-tests --no-cache >log &
  wait_until test -s pid
  has_files || fail 'it is unpacked somewhere else'
}

passes 1 --no-cache -k Passes
is_clean
exits 0 ./gpu-tests --no-cache --doctor
is_clean
exits 4 ./gpu-tests --no-cache --keep

start
passes 1 --no-cache -k Passes
has_files || fail "it removed a living run's files"
kill -KILL $!
exits 137 wait $!
wait_until is_clean

# A batch system kills every process.
kill_all() {
  start
  read -ra children <<<"$(<"/proc/$!/task/$!/children")"
  kill -KILL "${children[0]}"
  kill -KILL $!
  exits 137 wait $!
  wait_until is_gone "$(cat pid)"
  has_files || fail 'there was nothing to sweep'
}
kill_all
passes 1 --no-cache -k Passes
is_clean
kill_all
KPACK_CACHE_DIR=$TMPDIR exits 0 kpack cache prune
is_clean
