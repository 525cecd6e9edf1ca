#!/usr/bin/env bash
# A cache folder that is mounted noexec is skipped, and the next candidate is used.
source "$(dirname "$0")/../../support/lib.sh"

need_sandbox
program tests/a_test 'int main(void) {}'
pack tests
mkdir noexec
KPACK_CACHE_DIR=noexec/cache XDG_CACHE_HOME=$PWD/next \
  exits 0 unshare -rm sh -c 'mount -t tmpfs -o noexec tmpfs noexec && ./gpu-tests'
prints 'mounted noexec'
test -d next/kpack/v1
