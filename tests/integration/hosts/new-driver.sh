#!/usr/bin/env bash
# A stand-in driver that needs glibc 2.38, and the host's libstdc++, loads on the new host.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.41
theirs=$KPACK_DEV_CACHE/hosts/glibc-2.41/usr/lib/x86_64-linux-gnu
# strlcpy came with glibc 2.38, and __cxa_call_terminate with GCC 14.
library driver/libcuda.so.1 'size_t strlcpy(char*, const char*, size_t);
  extern char __cxa_call_terminate[];
  void* keep = __cxa_call_terminate;
  int answer(void) { char text[9]; return strlcpy(text, "four", 9); }' -nostdlib "$theirs"/{libc.so.6,libstdc++.so.6}
exits 0 readelf -V driver/libcuda.so.1
prints GLIBC_2.38
prints CXXABI_1.3.15
opening tests/a_test libcuda.so.1 4 -lstdc++
pack tests

exits 0 on_host glibc-2.41 --setenv LD_LIBRARY_PATH /w/driver -- ./gpu-tests --allow-no-gpu
ends_with '1 passed, 0 failed, 0 skipped'
