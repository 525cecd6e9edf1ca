#!/usr/bin/env bash
# The HIP sample loads the ROCm runtime on a host that has none, and skips its GPU cases.
source "$(dirname "$0")/../../support/lib.sh"

[[ -d $KPACK_BUILD/samples/tests/hip ]] || skip 'hipcc was not found'
need_hosts glibc-2.17
pack "$KPACK_BUILD/samples/tests/hip"
same "$(inspect '.host_needs[] | select(.kind == "driver").name')" /dev/kfd
same "$(inspect '.gpu.libraries[].name | select(. == "hip" or . == "comgr")')" 'comgr hip'
exits 3 on_host glibc-2.17 ./gpu-tests
prints 'no AMD driver'
exits 5 on_host glibc-2.17 ./gpu-tests --allow-no-gpu
prints 'skipped, no HIP device can be used'
ends_with '0 passed, 0 failed, 2 skipped'
