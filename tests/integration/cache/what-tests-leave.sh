#!/usr/bin/env bash
# Files that a test leaves among the cached libraries do not reach the next run, and cleaning up never enters a test's
# mounts.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so 1
asking tests/helper 1 lib/libanswer.so -Wl,-rpath,"$PWD/lib"
# shellcheck disable=SC2016 # The test's shell expands them.
script tests/a_test './helper; folder=$(dirname "$(find "$KPACK_CACHE_DIR" -name libanswer.so)"); eval "$DO"'
pack tests
rm -r lib
mkdir mine && touch mine/work
export MINE=$PWD/mine
# shellcheck disable=SC2016 # The test's shell expands them.
for DO in 'mkdir "$folder/made"' 'rm -r "$folder"; touch "$folder"' 'rm -r "$folder"; ln -s "$MINE" "$folder"'; do
  for _ in 1 2; do DO=$DO passes 1; done
done
same "$(ls mine)" work

need_sandbox
# shellcheck disable=SC2016 # The test's shell expands it.
DO='mkdir data && mount --bind "$MINE" data' exits 0 unshare -rm ./gpu-tests
same "$(ls mine)" work
DO=true passes 1
silent ls -A "$KPACK_CACHE_DIR/v1/runs"
