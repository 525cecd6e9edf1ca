#!/usr/bin/env bash
# The static kpack packs on an old glibc, and that bundle runs everywhere.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts
cp "$KPACK_BUILD/bin/kpack" .
# Built against the oldest glibc, without the start-up files of ours.
old=$KPACK_DEV_CACHE/hosts/glibc-2.12/lib64
answering lib/libanswer.so 3 -nostdlib
program tests/a_test 'int answer(void), __libc_start_main();
  static int run(void) { return answer() != 3 || !setlocale(LC_ALL, "") || getenv("LD_AUDIT"); }
  static void nothing(void) {}
  __attribute__((used)) static void begin(long* stack) {
    __libc_start_main(run, (int)stack[0], stack + 1, nothing, nothing, 0, stack);
  }
  __asm__(".text; .globl _start; _start: mov %rsp, %rdi; call begin");' \
  -nostdlib -std=gnu17 -Llib -lanswer "$old/libc.so.6" "-Wl,-rpath,\$ORIGIN/../lib,-rpath-link,$old"
for builder in glibc-2.17 glibc-2.28; do
  exits 0 on_host "$builder" ./kpack bundle --tests tests
  same "$(inspect '.programs[].glibc')" "${builder#glibc-}"
  for host in "${all_hosts[@]}"; do exits 0 on_host "$host" --tmpfs /w/lib -- ./gpu-tests; done
done
