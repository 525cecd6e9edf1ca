#!/usr/bin/env bash
# Through a real sshd, a crashed test's files and its core come back, and kpack debug shows the crashing line.
source "$(dirname "$0")/../../support/fleet.sh"

[[ $(</proc/sys/kernel/core_pattern) == core && $(ulimit -Hc) == unlimited ]] || skip 'this machine writes no core files'
need gdb
ssh_hosts a
cat >crash.c <<'END'
#include <stdlib.h>
#include <sys/mman.h>
int main(void) {
  char* heap = mmap(NULL, 1L << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  heap[0] = (char)system("sleep 0.03; echo bad >mismatch.ppm; echo plot >$KPACK_OUTPUT_DIR/plot.txt");
  return *(volatile int*)0;
}
END
mkdir tests
gcc -g crash.c -o tests/crash_test
pack tests
rm -r tests

exits 1 lab --hosts a -- --cores
kept=kpack-results/hosts/a/output/files/crash_test
same "$(cat $kept/mismatch.ppm $kept/output/plot.txt $kept/../../plot.txt | xargs)" 'bad plot plot'
core=$(echo $kept/core*)
(($(stat -c %s "$core") > 1 << 30 && $(du -k "$core" | cut -f 1) < 20000)) || fail 'the core is not whole and sparse'
same "$(stat -c %a "$core")" 600
silent find "$scratch/a" -name 'core*' -o -name mismatch.ppm

same "$(merged '.runs[0].tests[0].files | sort[]')" "$core $kept/mismatch.ppm $kept/output/plot.txt"
exits 0 kpack debug gpu-tests "$core" -- -batch -ex bt
mentions main crash.c:6
