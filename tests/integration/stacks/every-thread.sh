#!/usr/bin/env bash
# The thread that crashed comes first, threads with one stack are folded, and the text has a bounded size.
source "$(dirname "$0")/../../support/stacks.sh"

# shellcheck disable=SC2016 # The shell that popen starts expands it.
threaded tests/pool_test 'pthread_barrier_t all;
  void* culprit(void* none) { pthread_setname_np(pthread_self(), "worker"); abort(); }
  void* idle(void* none) { pthread_barrier_wait(&all); }
  int sleepers(void) { int count = -1; FILE* out = popen("grep -l \"^State:.S\" /proc/$PPID/task/*/status | wc -l", "r");
    fscanf(out, "%d", &count); pclose(out); return count; }
  int main(void) {
    pthread_t thread;
    pthread_barrier_init(&all, 0, 99);
    for (int i = 0; i < 20; ++i) pthread_create(&thread, 0, idle, 0);
    while (sleepers() < 21) continue;
    pthread_create(&thread, 0, culprit, 0);
    pause();
  }'
threaded tests/crowd_test 'pthread_barrier_t all;
  void pong(long depth);
  void* ping(void* depth) { depth ? pong((long)depth) : (pthread_barrier_wait(&all), pause()); }
  void pong(long depth) { ping((void*)(depth - 1)); }
  int main(void) {
    pthread_t thread;
    pthread_barrier_init(&all, 0, 101);
    for (long i = 0; i < 100; ++i) pthread_create(&thread, 0, ping, (void*)i);
    pthread_barrier_wait(&all);
    abort();
  }' -w
pack tests
exits 1 ./gpu-tests --json report.json

stacks_of pool_test
[[ $(sed -n 2p "$out") == Thread*'(worker), which crashed:' ]] || fail 'the thread that crashed is not first'
prints '20 threads, '
same "$(grep -c ' idle at ' "$out")" 1
prints ' main at '

stacks_of crowd_test
prints ' main at '
prints 'did not fit'
same "$(report '.tests[] | select(.id == "crowd_test") | .stacks | length | . > 60000 and . <= 65536')" true
