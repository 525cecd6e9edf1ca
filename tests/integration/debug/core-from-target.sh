#!/usr/bin/env bash
# `kpack debug` opens a target's core with the bundle's files, after the build machine's have changed.
source "$(dirname "$0")/../../support/cores.sh"

need_hosts glibc-2.17 empty
crashing_tests -O0
pack tests
take_core old.core on_host glibc-2.17 --setenv CORES /w/cores -- ./gpu-tests
take_core 'empty core' on_host empty --setenv CORES /w/cores --setenv KPACK_CACHE_DIR '/tmp/my cache/runs' -- ./gpu-tests

rm -r tests lib
mkdir tests temporary\ files
echo 'Another source.' >tests/plug.c
library libplug.so 'void impostor(void) {}' -g
echo 'print mine' >commands
unset KPACK_CACHE_DIR
for core in old.core 'empty core'; do
  TMPDIR="$PWD/temporary files" exits 0 kpack debug gpu-tests "$core" -- -nx -batch -ex bt -x commands
  shows_the_crash
  prints '= 42'
  lacks 'missing'
  silent ls -A temporary\ files
done
exits 5 kpack debug gpu-tests old.core -- -nx -batch -ex 'quit 5'

# The files go even if kpack is killed.
is_empty() { [[ $(find "$1" -maxdepth 0 -empty) == "$1" ]]; }
TMPDIR="$PWD/temporary files" kpack debug gpu-tests old.core -- -nx -batch -ex 'shell touch opened' \
  -ex 'shell while [ -e opened ]; do sleep 0.05; done' >"$out" 2>"$err" &
wait_until test -e opened
kill -KILL $!
exits 137 wait $!
rm opened
wait_until is_empty temporary\ files

# A static program and a program at a fixed address have no list of libraries, or need no relocation.
for flag in -static -no-pie; do
  program "more$flag/crash_test" 'int main(void) { return chdir(getenv("CORES")) + *(volatile int*)0; }' -g $flag
  pack "more$flag"
  take_core "core$flag" on_host empty --setenv CORES /w/cores -- ./gpu-tests
  exits 0 kpack debug gpu-tests "core$flag" -- -nx -batch -ex bt
  mentions '#0' 'main () at'
done
