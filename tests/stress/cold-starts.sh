#!/usr/bin/env bash
# Many cold starts at once all pass, while the cache is pruned to nothing beside them.
source "$(dirname "$0")/../support/lib.sh"

source "$root/tests/support/stress.sh"

starts=$(amount 16 64) rounds=$(amount 1 10)
prune() { until [[ -e stop ]]; do KPACK_CACHE_SIZE=0 kpack cache prune; done; }
for ((round = 0; round < rounds; round++)); do
  rm -rf "$KPACK_CACHE_DIR" stop
  prune >pruned 2>&1 &
  pruner=$! runs=()
  for ((i = 0; i < starts; i++)); do
    ./gpu-tests >"log-$i" 2>&1 &
    runs+=($!)
  done
  for i in "${!runs[@]}"; do
    wait "${runs[i]}" || fail "$(cat "log-$i")"
    exits 1 grep warning "log-$i"
    same "$(tail -n 1 "log-$i")" "$all_pass"
  done
  touch stop
  wait "$pruner" || fail "$(tail pruned)"
  prunes=$((${prunes:-0} + $(grep -c removed pruned)))
done
echo "$((starts * rounds)) cold starts passed, $starts at once, beside $prunes prunes"
