#!/usr/bin/env bash
# A sanitizer still reports the crashes that it handles, and kpack shows the stack of an abort.
source "$(dirname "$0")/../../support/stacks.sh"

code='void* culprit(void* how) { if (how) abort(); return *(void**)8; }
  void* idle(void* none) { return none; }
  int main(int count, char** words) {
    pthread_t thread;
    pthread_create(&thread, 0, idle, 0), pthread_join(thread, 0);
    pthread_create(&thread, 0, culprit, words[1]), pthread_join(thread, 0);
  }'
for sanitizer in Address Thread; do
  threaded tests/a_test "$code" "-fsanitize=${sanitizer,}"
  pack tests
  exits 1 ./gpu-tests --json report.json
  prints "${sanitizer}Sanitizer: SEGV"
  has_no_stacks a_test
  exits 1 ./gpu-tests --json report.json -- abort
  stacks_of a_test
  mentions ' culprit at ' a_test
done
