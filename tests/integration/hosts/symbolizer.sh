#!/usr/bin/env bash
# clang's sanitizers match suppressions by name on a host without a symbolizer.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.28
need clang
compiler=clang program tests/a_test 'void* volatile kept;
  void vendor_init(void) { kept = malloc(77); kept = 0; }
  void wipe_stack(void) { volatile char pad[4096]; for (int i = 0; i < 4096; i++) pad[i] = 0; }
  int main(void) { vendor_init(); wipe_stack(); }' -g -fsanitize=address
echo leak:vendor_init >tests/known
pack tests --env "LSAN_OPTIONS=suppressions=$PWD/tests/known"
exits 0 on_host glibc-2.28 ./gpu-tests -s
prints 'Suppressions used'
