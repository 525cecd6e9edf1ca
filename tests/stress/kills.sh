#!/usr/bin/env bash
# After a SIGKILL at any moment of packing, unpacking or running, the next run passes, and no remains pile up.
source "$(dirname "$0")/../support/lib.sh"

source "$root/tests/support/stress.sh"

remains() { find . "$KPACK_CACHE_DIR/v1/runs" -mindepth 1 -maxdepth 1 | sort; }
# kill_within MICROSECONDS COMMAND... fails if the command had ended.
kill_within() {
  local status=0
  "${@:2}" >/dev/null 2>&1 &
  sleep "$((RANDOM * $1 / 32768))e-6"
  kill -KILL $! || true
  wait $! || status=$?
  ((status == 137))
} 2>/dev/null
time_of() {
  local start=${EPOCHREALTIME/[.,]/}
  "$@" >/dev/null
  echo $((${EPOCHREALTIME/[.,]/} - start))
}
packing=$(time_of kpack bundle --tests tests) unpacking=$(time_of ./gpu-tests) running=$(time_of ./gpu-tests)
before=$(remains)
objects=$(ls "$KPACK_CACHE_DIR/v1/objects")

for ((kills = 0; kills < $(amount 15 500); )); do
  case $((kills % 3)) in
    0) kill_within "$packing" kpack bundle --tests tests || continue ;;
    1)
      rm -rf "$KPACK_CACHE_DIR"/v1/{objects,trees}
      kill_within "$unpacking" ./gpu-tests || continue
      ;;
    2) kill_within "$running" ./gpu-tests || continue ;;
  esac
  ((++kills))
  exits 0 ./gpu-tests
  ends_with "$all_pass"
  same "$(ls "$KPACK_CACHE_DIR/v1/objects")" "$objects"
  # A child that has just been forked holds the run's lock for a moment, and puts the sweep off.
  (($(remains | wc -l) <= $(wc -l <<<"$before") + 3)) || fail "these remain: $(remains)"
done
pack tests
exits 0 ./gpu-tests
same "$(remains)" "$before"
echo "$kills kills: each next run passed, and nothing remained"
