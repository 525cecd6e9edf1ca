#!/usr/bin/env bash
# A program runs on the packed glibc, unless a library that the host supplies needs a newer one.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts
program tests/a_test '#include <gnu/libc-version.h>
  int main(void) { printf("on glibc %s.\n", gnu_get_libc_version()); return !dlopen("./libstack.so", RTLD_NOW); }'
answering tests/libstack.so 0 -Wl,-z,execstack
pack tests
ours=$(getconf GNU_LIBC_VERSION | cut -d ' ' -f 2)
for host in "${all_hosts[@]}"; do
  exits 0 on_host "$host" ./gpu-tests -s
  prints "on glibc $ours."
done

# strlcpy came with glibc 2.38. From 2.41 on, glibc refuses a library with an executable stack.
theirs=$KPACK_DEV_CACHE/hosts/glibc-2.41/usr/lib/x86_64-linux-gnu
library libnew.so 'size_t strlcpy(char*, const char*, size_t); void* keep = strlcpy;' -nostdlib "$theirs/libc.so.6"
answering libold.so 0
exits 0 on_host glibc-2.41 --setenv LD_PRELOAD /w/libold.so -- ./gpu-tests -s
prints "on glibc $ours."
exits 0 on_host glibc-2.41 --setenv LD_PRELOAD /w/libnew.so -- ./gpu-tests -s --json report.json
prints 'on glibc 2.41.'
mentions "host's glibc 2.41" /w/libnew.so
same "$(report '.libc[] | test("libnew.so")')" true
