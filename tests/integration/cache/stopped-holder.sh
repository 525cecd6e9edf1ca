#!/usr/bin/env bash
# A run does not wait for ever for another run that was suspended while it held the unpacking lock.
source "$(dirname "$0")/../../support/lib.sh"

program tests/a_test 'int main(void) {}'
pack tests
passes 1
rm "$KPACK_CACHE_DIR"/v1/objects/*
XDG_CACHE_HOME=$PWD/next exits 0 flock "$KPACK_CACHE_DIR"/v1/trees/*.unpack ./gpu-tests
mentions warning stopped
test -d next/kpack/v1
