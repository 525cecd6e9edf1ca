#!/usr/bin/env bash
# Packing and running work where each system call newer than Linux 3.10 is refused. Seccomp stands in for that kernel, and for old Docker.
source "$(dirname "$0")/../../support/lib.sh"

fixture refusing refusing
gtest tests/suite 'A.Passes pass' 'A.Crashes crash'
head -c 9000000 /dev/urandom >tests/large
program tests/threads_test '#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
void* idle(void* p) { return p; }
int main(void) {
  pthread_t thread;
  struct statx status;
  return pthread_create(&thread, 0, idle, 0) || system("true") || faccessat(AT_FDCWD, ".", R_OK, AT_EACCESS) ||
         statx(AT_FDCWD, ".", 0, STATX_SIZE, &status);
}'
pack tests -o usual
exits 1 ./refusing EPERM newer tests/threads_test

for answer in ENOSYS EPERM; do
  rm -rf "$KPACK_CACHE_DIR"
  exits 0 ./refusing "$answer" newer "$(command -v kpack)" bundle --tests tests
  cmp usual gpu-tests
  for flag in -j2 --no-cache; do
    exits 1 ./refusing "$answer" newer ./gpu-tests "$flag"
    ends_with '2 passed, 1 failed, 0 skipped'
  done
done
