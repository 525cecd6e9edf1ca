#!/usr/bin/env bash
# A program runs on the newer of the packed glibc and the host's.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts
program tests/a_test '#include <gnu/libc-version.h>
  int main(void) { printf("on glibc %s.\n", gnu_get_libc_version()); return 77; }'
pack tests
ours=$(getconf GNU_LIBC_VERSION | cut -d ' ' -f 2)
for host in "${all_hosts[@]}"; do
  theirs=0
  [[ $host != glibc-* ]] || theirs=${host#glibc-}
  exits 5 on_host "$host" ./gpu-tests
  prints "on glibc $(printf '%s\n' "$ours" "$theirs" | sort -V | tail -n 1)."
done
