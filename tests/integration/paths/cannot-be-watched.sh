#!/usr/bin/env bash
# A program that the watcher cannot follow fails its test, and never gets to change the real files at the old paths.
source "$(dirname "$0")/../../support/lib.sh"

need strace gdb bwrap
old=$PWD/home/alice/tests
mkdir -p "$old"
echo text >"$old/input"
# stopped WORD COMMAND...: the command fails with a message that has WORD, and the real input is still there.
stopped() {
  exits 1 "${@:2}"
  mentions "$1" ptrace
  [[ -e $old/input ]] || fail "the real input was removed by: ${*:2}"
}

program "$old/static_test" "int main(void) { unlink(\"$old/input\"); }" -static
program "$old/hiding_test" "#include <sys/prctl.h>
  int main(void) { prctl(PR_SET_DUMPABLE, 0); unlink(\"$old/input\"); }" -static
pack "$old"
passes 1 static_test

# A process can have only one tracer.
stopped static_test strace -f -o /dev/null ./gpu-tests static_test
stopped static_test ./gpu-tests static_test --wrapper 'gdb -nx -q -batch -ex run --args'
# Only root may read the memory of a process that is not dumpable.
stopped 'hides its memory' sandbox --uid 1000 --gid 1000 ./gpu-tests hiding_test

# A 32-bit program of the host is stopped whether or not its parent is watched, and even if the parent ignores the failure.
if [[ $(uname -m) == x86_64 ]]; then
  export NARROW=$scratch/narrow
  gcc -m32 -static -nostdlib -x c -o "$NARROW" - <<<"void _start(void) {
    __asm__ volatile(\"int \$0x80; mov \$1, %%eax; xor %%ebx, %%ebx; int \$0x80\" : : \"a\"(10), \"b\"(\"$old/input\"));
  }"
  parent='#include <sys/wait.h>
    int main(void) { if (!fork()) execl(getenv("NARROW"), "narrow", NULL); wait(NULL); }'
  program "$old/dynamic_parent_test" "$parent"
  program "$old/static_parent_test" "$parent" -static
  pack "$old"
  stopped "$NARROW" ./gpu-tests dynamic_parent_test
  stopped "$NARROW" ./gpu-tests static_parent_test
fi

# With KPACK_UNWATCHED, an old path leads to the host's own file.
KPACK_UNWATCHED=1 exits 0 strace -f -o /dev/null ./gpu-tests static_test
absent "$old/input"
