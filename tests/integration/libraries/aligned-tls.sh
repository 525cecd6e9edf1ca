#!/usr/bin/env bash
# A library whose initial-exec TLS is aligned beyond a cache line, as liburcu's is, still loads.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.17 glibc-2.41
variable='__thread _Alignas(256) char block[300] = {7};'
library lib/libanswer.so "$variable"'
  int answer(void) { char* volatile at = block; return *at + (unsigned long)at % 256; }' -ftls-model=initial-exec
asking tests/own_test 7 -Llib -lanswer -Wl,-rpath,"$PWD/lib"

# Here only the program's code needs the variable in static storage, and a second thread has it too.
library lib/libblock.so "$variable"
cat >user.c <<'END'
#include <pthread.h>
extern __thread char block[];
void* check(void* unused) { char* volatile at = block; return (void*)(*at - 7 + (unsigned long)at % 256); }
int main(void) {
  pthread_t thread;
  void* result;
  return check(0) || pthread_create(&thread, 0, check, 0) || pthread_join(thread, &result) || result;
}
END
for kind in -pie -no-pie; do cc user.c "$kind" -pthread -Llib -lblock -Wl,-rpath,"$PWD/lib" -o "tests/user${kind}_test"; done
pack tests
rm -r lib
passes 3
for host in glibc-2.17 glibc-2.41; do
  exits 0 on_host "$host" -- ./gpu-tests
  ends_with '3 passed, 0 failed, 0 skipped'
done
