#!/usr/bin/env bash
# A write through mmap does not reach the next run, although on tmpfs it does not change the file's time.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts musl
program tests/a_test '#include <fcntl.h>
  #include <sys/mman.h>
  int main(void) {
    volatile char* bytes = mmap(0, 1, PROT_READ | PROT_WRITE, MAP_SHARED, open("large", O_RDWR), 0);
    if (*bytes != 0) return 1;
    *bytes = 1;
  }'
head -c 3000000 /dev/zero >tests/large
pack tests
exits 0 on_host musl sh -c './gpu-tests && ./gpu-tests'
