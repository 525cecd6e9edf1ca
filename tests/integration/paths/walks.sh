#!/usr/bin/env bash
# A walk through a deep tree finds every file, whether it starts at KPACK_ROOT or above the packed folders.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.41 musl
for top in project/a project/b; do
  for side in left right; do install -D /dev/null "$top/$side/1/2/3/4/5/6/input"; done
  script "$top/walk_test" 'for start in "$KPACK_ROOT" .. "$(dirname "$PWD")"; do test "$(find "$start" -name input | wc -l)" = 4; done'
done
pack project/a project/b
passes 2
for host in glibc-2.41 musl; do exits 0 on_host "$host" ./gpu-tests; done
