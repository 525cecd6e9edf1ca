#!/usr/bin/env bash
# A stand-in driver loads from an old host's /usr/lib64, although it needs parts of glibc that no test links.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.17
host=$KPACK_DEV_CACHE/hosts/glibc-2.17
library driver/libnvidia-part.so.1 'int part(void) { return 17; }'
library driver/libcuda.so.1 'int part(void); int answer(void) { return part(); }' \
  driver/libnvidia-part.so.1 -nostdlib "$host"/lib64/{libdl.so.2,libpthread.so.0,librt.so.1,libm.so.6,libc.so.6}
opening tests/opened_test libcuda.so.1 17
asking tests/linked_test 17 driver/libcuda.so.1 -Wl,--allow-shlib-undefined,-rpath-link,driver
pack tests
rm -r tests

exits 1 on_host glibc-2.17 ./gpu-tests --allow-no-gpu
ends_with '0 passed, 2 failed, 0 skipped'
exits 0 on_host glibc-2.17 --ro-bind "$PWD/driver" /usr/lib64 -- ./gpu-tests --allow-no-gpu
ends_with '2 passed, 0 failed, 0 skipped'
