#!/usr/bin/env bash
# verify rejects every flipped bit and every truncation. A run does too, unless it never reads the damaged bytes.
source "$(dirname "$0")/../support/lib.sh"

source "$root/tests/support/stress.sh"

size=$(stat -c %s gpu-tests)
payload=$(kpack inspect --json gpu-tests | jq .payload_offset)
refused=0 untouched=0
for ((count = 0; count < $(amount 20 2000); count++)); do
  # Every third falls among the tables and the trailer.
  span=$((count % 3 ? size - payload : 6000))
  at=$((size - 1 - (RANDOM * 32768 + RANDOM) % span))
  rm -rf bad "$KPACK_CACHE_DIR"
  cp gpu-tests bad
  if ((count % 4)); then flip_bit bad "$at" $((RANDOM % 8)); else truncate -s "$at" bad; fi
  exits 3 timeout 60 kpack verify bad
  prints 'is damaged'
  if timeout 60 ./bad >"$out" 2>"$err"; then
    ends_with "$all_pass"
    # Each file that it unpacked is one that the whole bundle gives.
    [[ -e whole ]] || { KPACK_CACHE_DIR=$PWD/whole exits 0 ./gpu-tests; }
    diff -r --no-dereference {whole,"$KPACK_CACHE_DIR"}/v1/trees
    ((++untouched))
  else
    same "$? at $at" "3 at $at"
    prints 'is damaged'
    ((++refused))
  fi
done
echo "$count damaged bundles: verify refused all; $refused runs refused, and $untouched passed without those bytes"
