#!/usr/bin/env bash
# Static and Go programs, which run under the watcher, have stacks too.
source "$(dirname "$0")/../../support/stacks.sh"

need go
bystander='pthread_barrier_t both;
  void* bystander(void* none) { pthread_barrier_wait(&both); for (;;) continue; }
  void start(void) { pthread_t thread; pthread_barrier_init(&both, 0, 2); pthread_create(&thread, 0, bystander, 0); pthread_barrier_wait(&both); }'
threaded tests/crash_test "$bystander"' int culprit(void) { return *(int*)8; } int main(void) { start(); culprit(); }' -static
threaded tests/hang_test "$bystander"' void culprit(void) { fputs("ready\n", stderr); pause(); } int main(void) { start(); culprit(); }' -static
threaded tests/handled_test 'void recover(int signal) { _exit(3); } int main(void) { signal(SIGSEGV, recover); return *(int*)8; }' -static
printf '%s\n' 'package main' 'func spin() { for {} }' 'func main() { println("ready"); spin() }' >main.go
GOCACHE=$PWD/go-cache go build -gcflags='-N -l' -o tests/go_test main.go
pack tests

exits 1 ./gpu-tests crash_test handled_test --json report.json
has_no_stacks handled_test
stacks_of crash_test
mentions Thread 'crashed on address 0x8'
same "$(top_frames 2)" 'culprit main'
prints ' bystander at '

hangs ./gpu-tests hang_test go_test
stacks_of hang_test
prints ' culprit at '
prints ' bystander at '
lacks 'may be missing'
stacks_of go_test
mentions main.spin main.go:2
