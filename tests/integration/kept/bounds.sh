#!/usr/bin/env bash
# Kept files are bounded in size and in age, and a warning names what a bound drops.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test 'head -c 950000 /dev/urandom >huge; head -c 600000 /dev/urandom >medium; echo 1 >small
  truncate -s 50G sparse; echo end >>sparse; exit 1'
pack tests
folders=$KPACK_CACHE_DIR/v1/kept

KPACK_KEEP_SIZE=1MB exits 1 ./gpu-tests
mentions warning huge 'not kept' KPACK_KEEP_SIZE
first=$(echo "$folders"/*)
same "$(cd "$first/a_test" && echo *)" 'medium small sparse'
same "$(tail -c 4 "$first/a_test/sparse")" end
(($(du -sk "$first" | cut -f 1) < 1000)) || fail 'the hole was filled'

KPACK_KEEP_SIZE=1MB exits 1 ./gpu-tests
mentions warning "${first##*/}" removed KPACK_KEEP_SIZE
absent "$first"

second=$(echo "$folders"/*)
touch -d '15 days ago' "$second"
KPACK_KEEP_DAYS=30 exits 0 kpack cache prune
exits 0 ./gpu-tests --cache list
mentions "$second" '15 days ago'
exits 1 ./gpu-tests
mentions warning "${second##*/}" 14-day KPACK_KEEP_DAYS
absent "$second"

touch -d '15 days ago' "$folders"/*
exits 0 kpack cache prune
silent ls -A "$folders"
exits 1 ./gpu-tests
exits 0 kpack cache clear
prints removed
silent ls -A "$folders"

KPACK_KEEP_SIZE=20 exits 4 ./gpu-tests
prints KPACK_KEEP_SIZE
KPACK_KEEP_DAYS=week exits 4 ./gpu-tests
prints KPACK_KEEP_DAYS
