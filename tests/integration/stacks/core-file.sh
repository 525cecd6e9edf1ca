#!/usr/bin/env bash
# After its stack is taken, a process leaves a core file that shows the line and the address of the crash.
source "$(dirname "$0")/../../support/stacks.sh"

need gdb
pattern=$(</proc/sys/kernel/core_pattern)
[[ $pattern != [/\|]* ]] || skip "core files do not go to a process's folder here"
ulimit -c unlimited || skip 'core files are not allowed here'
mkdir cores
threaded tests/a_test 'int culprit(void) { return *(int*)24; } int main(void) { chdir(getenv("CORES")); culprit(); }' -no-pie -w
pack tests
CORES=$PWD/cores exits 1 ./gpu-tests
prints '#0 culprit at '
# shellcheck disable=SC2016 # This is a variable of gdb's.
exits 0 gdb -nx -batch -ex 'p $_siginfo._sifields._sigfault.si_addr' tests/a_test cores/*
mentions '#0 ' 'culprit ()'
prints '(void *) 0x18'
