#!/usr/bin/env bash
# A full or failing disk at any write gives a clear error or does no harm, and the next run is clean.
source "$(dirname "$0")/../support/lib.sh"

source "$root/tests/support/stress.sh"

need strace
need_sandbox
calls=(write pwrite64 fallocate ftruncate fsync rename renameat2 link linkat symlink mkdir)
declare -A words=([ENOSPC]='No space left on device' [EDQUOT]='Disk quota exceeded' [EIO]='Input/output error')
core=$(taskset -pc $$ | grep -oE '[0-9]+$')
# strace counts for each thread, so there is one core. No place but ours can be written to.
traced() {
  bwrap --unshare-user --ro-bind / / --dev /dev --remount-ro /dev --proc /proc --bind "$scratch" "$scratch" \
    taskset -c "$core" strace -o "$scratch/calls" "$@"
}

cold() { rm -rf "$KPACK_CACHE_DIR"; }
# Files that replace others are synced. It starts cold, as a failed link leaves a copy that would stay good.
spoilt() { cold && ./gpu-tests >/dev/null && touch "$KPACK_CACHE_DIR"/v1/objects/*; }
after_run() {
  if grep -q '^write(1, .*INJECTED' "$scratch/calls"; then
    grep -qF "cannot write standard output: ${words[$errno]}" "$err" || fail "$fault: the console was lost in silence"
  elif ((status == 0)); then
    grep -qxF "$all_pass" "$out" || fail "$fault: it passed without saying so"
  fi
  exits 0 ./gpu-tests
  ends_with "$all_pass"
  silent ls -A "$KPACK_CACHE_DIR/v1/runs"
}

mkdir packed
pack tests -o new
pack tests -o old --level 1
with_old() { cp old packed/bundle; }
after_pack() {
  cmp -s new packed/bundle || { ((status != 0)) && cmp old packed/bundle; }
  same "$(ls -A packed)" bundle
}

# inject PREPARE CHECK COMMAND...
inject() {
  local call count number errno status fault errors=0 harmless=0
  for call in "${calls[@]}"; do
    $1
    exits 0 traced -e "trace=$call" "${@:3}"
    count=$(grep -c "^$call(" "$scratch/calls" || true)
    for ((number = 1; number <= count; number += $(amount "$count" 1))); do
      for errno in ENOSPC EDQUOT EIO; do
        fault="$errno at $call $number" status=0
        $1
        traced -e "trace=$call" -e "inject=$call:error=$errno:when=$number" "${@:3}" >"$out" 2>"$err" || status=$?
        grep -q INJECTED "$scratch/calls" || fail "$fault was not injected"
        if ((status == 0)); then ((++harmless)); else
          ((status == 1 || status == 3)) || fail "$fault: exit $status"
          prints "${words[$errno]}"
          ((++errors))
        fi
        $2
      done
    done
  done
  echo "$1: $((errors + harmless)) faults; $errors gave an error that named it, and $harmless did no harm"
}
inject cold after_run ./gpu-tests
inject spoilt after_run ./gpu-tests
inject with_old after_pack kpack bundle --tests tests -o packed/bundle

cold
exits 3 traced -e trace=none bash -c 'ulimit -f 100; exec ./gpu-tests'
prints 'File too large'
