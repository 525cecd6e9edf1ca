#!/usr/bin/env bash
# The user's loader variables take effect, and reach children unchanged.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so 1
answering lib/libpreloaded.so 2
# shellcheck disable=SC2016 # The shell of system() expands it.
program tests/a_test 'int answer(void);
  int main(void) { setlocale(LC_ALL, ""); return answer() != 2 || system("env >$SEEN"); }' \
  -Llib -lanswer -Wl,-rpath,"$PWD/lib"
pack tests
given=(GLIBC_TUNABLES=glibc.malloc.perturb=1 LD_LIBRARY_PATH=/mine "LD_PRELOAD=$PWD/lib/libpreloaded.so")
exits 0 env -i "${given[@]}" SEEN="$PWD/seen" KPACK_CACHE_DIR="$KPACK_CACHE_DIR" ./gpu-tests
same "$(grep -vE '^(KPACK_(ROOT|\w+_DIR)|PWD|SEEN|SHLVL|_)=' seen | LC_ALL=C sort | xargs)" "${given[*]}"
