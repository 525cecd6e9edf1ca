#!/usr/bin/env bash
# What the program of --exec writes is kept, and its exit code stands.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
pack tests
exits 0 ./gpu-tests --exec a_test
absent "$KPACK_CACHE_DIR/v1/kept"
exits 7 ./gpu-tests --exec sh -c 'echo 1 >profile; exit 7'
mentions kept '1 file' "$KPACK_CACHE_DIR/v1/kept/"
same "$(cat "$KPACK_CACHE_DIR"/v1/kept/*/sh/profile)" 1
exits 0 ./gpu-tests --output-dir out --exec sh -c 'echo 2 >profile'
same "$(cat out/files/sh/profile)" 2
